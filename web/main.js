// Starts the playground. After each change of the state it starts the work that follows, draws, and saves.

import { drawActivity } from "./activity.js";
import { followAddress, writeAddress } from "./address.js";
import { callForJson } from "./api.js";
import { byId, setText } from "./dom.js";
import { drawEditor } from "./editor.js";
import { keepingFocus } from "./focus.js";
import { drawNotices } from "./notices.js";
import { drawResults } from "./results.js";
import { hasUnsaved, restoreInput, restoreToken, save } from "./saved.js";
import { drawShare } from "./share.js";
import { drawShelf } from "./shelf.js";
import { changed, onChange, state } from "./state.js";
import { storeChanges } from "./stored.js";
import { drawTokenForm } from "./token.js";
import { sentence } from "./words.js";
import { Workspace } from "./workspace.js";

function update() {
  state.current?.advance();
  keepingFocus(draw);
  save();
  writeAddress();
}

function draw() {
  const workspace = state.current;
  byId("loading").hidden = Boolean(workspace || state.tokenPrompt);
  byId("playground").hidden = !workspace;
  if (workspace) {
    drawEditor(workspace);
    drawShelf(workspace);
    drawResults(workspace);
    drawShare(workspace);
  }
  drawTokenForm();
  drawNotices();
  drawActivity();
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
  addEventListener("popstate", followAddress);
  addEventListener("resize", changed);
  addEventListener("beforeunload", beforeLeaving);
  // Others may have stored or deleted instances while the user was away.
  addEventListener("focus", () => state.current?.refreshStored());
  storeChanges.onmessage = () => state.current?.refreshStored();
}

start().catch((error) =>
  setText(byId("loading"), `The playground could not start. ${sentence(error.message)}`),
);
