// Shows what has happened, in the dock.

import { button, byId, html, lastingRows } from "../base/dom.js";
import { changed, state } from "../base/state.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../model/workspace.js").Notice} Notice */

const drawRows = lastingRows(byId("notices"), rowFor);

export function drawNotices() {
  /** @type {Map<Notice, string>} */
  const texts = new Map();
  for (const workspace of state.workspaces) {
    const where = workspace === state.current ? "" : `${workspace.problem.title}: `;
    for (const notice of workspace.notices) texts.set(notice, where + notice.text);
  }
  drawRows(texts);
}

/** @param {Notice} notice */
function rowFor(notice) {
  const [workspace] = state.workspaces.filter(({ notices }) => notices.includes(notice));
  const text = html("p", {}, html("span"));
  /** @param {string} label @param {() => void} onClick */
  const offer = (label, onClick) => text.append(" ", button({ class: "link" }, label, onClick));
  const { replaced } = notice;
  if (replaced) offer("Bring it back", () => workspace.open(replaced));
  if (notice.retry) offer("Use another token", offerToken);
  const dismiss = button({ class: "link", "aria-label": "Dismiss" }, "×", () => {
    workspace.notices = workspace.notices.filter((other) => other !== notice);
    changed();
  });
  return html("div", { class: notice.isError ? "notice error" : "notice" }, text, dismiss);
}

function offerToken() {
  state.tokenPrompt = { isNeeded: false };
  changed();
}
