// Shows what has happened, in the dock.

import { button, byId, html, setText } from "../base/dom.js";
import { changed, state } from "../base/state.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../model/workspace.js").Notice} Notice */

/** An element lasts as long as its notice, so that it is announced once. @type {Map<Notice, HTMLElement>} */
const elements = new Map();

export function drawNotices() {
  const notices = state.workspaces.flatMap((workspace) => workspace.notices);
  for (const [notice, element] of elements) {
    if (notices.includes(notice)) continue;
    element.remove();
    elements.delete(notice);
  }
  for (const workspace of state.workspaces) {
    const where = workspace === state.current ? "" : `${workspace.problem.title}: `;
    for (const notice of workspace.notices) {
      const element = elements.get(notice) ?? addElement(workspace, notice);
      setText(element.getElementsByTagName("span")[0], where + notice.text);
    }
  }
}

/** @param {Workspace} workspace @param {Notice} notice */
function addElement(workspace, notice) {
  const text = html("p", {}, html("span"));
  /** @param {string} label @param {() => void} onClick */
  const offer = (label, onClick) => text.append(" ", button({ class: "link" }, label, onClick));
  const draft = workspace.history.latestOf(notice.offersDraft);
  if (draft) offer("Bring it back", () => workspace.open(draft));
  if (notice.retry && state.token) offer("Use another token", offerToken);
  const dismiss = button({ class: "link", "aria-label": "Dismiss" }, "×", () => {
    workspace.notices = workspace.notices.filter((other) => other !== notice);
    changed();
  });
  const element = html("div", { class: notice.isError ? "notice error" : "notice" }, text, dismiss);
  byId("notices").append(element);
  elements.set(notice, element);
  return element;
}

function offerToken() {
  state.tokenPrompt = { isNeeded: false };
  changed();
}
