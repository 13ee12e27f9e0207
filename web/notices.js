// Shows what became of a job, until it is dismissed or the next one starts.

import { memoize } from "./derived.js";
import { button, byId, html } from "./dom.js";
import { changed, state } from "./state.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */
/** @typedef {import("./workspace.js").Notice} Notice */

/** Makes the function that draws the notices of one area. @param {Notice["area"]} area */
export const noticesIn = (area) =>
  memoize((/** @type {Workspace} */ workspace, /** @type {Notice[]} */ notices) => {
    const own = notices.filter((notice) => notice.area === area);
    const element = byId(`${area}-notices`);
    element.replaceChildren(...own.map((notice) => elementFor(workspace, notice)));
    const newest = notices.at(-1);
    if (newest?.isError && newest.area === area) element.scrollIntoView({ block: "nearest" });
  });

/** @param {Workspace} workspace @param {Notice} notice */
function elementFor(workspace, notice) {
  const text = html("p", {}, notice.text);
  if (notice.offersToken && state.token)
    text.append(" ", button({ class: "link" }, "Use another token", offerToken));
  const dismiss = button({ class: "link", "aria-label": "Dismiss" }, "×", () => {
    workspace.notices = workspace.notices.filter((other) => other !== notice);
    changed();
  });
  return html("div", { class: notice.isError ? "notice error" : "notice" }, text, dismiss);
}

function offerToken() {
  state.tokenPrompt = "offered";
  changed();
}
