// Starts the playground. After each change of the state it starts the work that follows, saves, and draws.

import { drawActivity } from "./activity.js";
import { callForJson } from "./api.js";
import { byId } from "./dom.js";
import { drawEditor } from "./editor.js";
import { followAddress } from "./link.js";
import { drawResults } from "./results.js";
import { hasUnsaved, restoreInput, restoreToken, save } from "./saved.js";
import { drawShare } from "./share.js";
import { drawShelf } from "./shelf.js";
import { changed, onChange, state } from "./state.js";
import { drawTokenForm } from "./token.js";
import { sentence } from "./words.js";
import { Workspace } from "./workspace.js";

function update() {
  const workspace = state.current;
  byId("playground").hidden = !workspace;
  if (workspace) {
    workspace.advance();
    drawEditor(workspace);
    drawShelf(workspace);
    drawResults(workspace);
    drawShare(workspace);
  }
  drawTokenForm();
  drawActivity();
  save();
}

/** Has the browser ask before it leaves work unfinished. @param {BeforeUnloadEvent} event */
function beforeLeaving(event) {
  if (hasUnsaved() || state.workspaces.some(({ jobs }) => jobs.length > 0)) event.preventDefault();
}

async function start() {
  restoreToken();
  onChange(update);
  /** @type {{problems: import("./api.js").Problem[]}} */
  const { problems } = await callForJson("problems");
  state.workspaces = problems.map((problem) => new Workspace(problem));
  await restoreInput();
  followAddress();
  addEventListener("hashchange", followAddress);
  addEventListener("resize", changed);
  addEventListener("beforeunload", beforeLeaving);
  // Others may have stored or deleted instances while the user was away.
  addEventListener("focus", () => state.current?.listing.refresh());
}

start().catch((error) => (byId("start-error").textContent = sentence(error.message)));
