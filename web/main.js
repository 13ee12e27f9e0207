// Starts the playground. After each change of the state it starts the work that follows, draws, and saves.

import { storeChanges } from "./actions/instances.js";
import { callForJson } from "./api/client.js";
import { byId, setText } from "./base/dom.js";
import { changed, onChange, state } from "./base/state.js";
import { sentence } from "./base/words.js";
import { Workspace } from "./model/workspace.js";
import { followAddress, writeAddress } from "./storage/address-bar.js";
import * as session from "./storage/session.js";
import { drawEditor } from "./ui/editor.js";
import { keepingFocus } from "./ui/focus.js";
import { drawInstanceMenu } from "./ui/instance-menu.js";
import { drawNotices } from "./ui/notices.js";
import { drawProgress } from "./ui/progress.js";
import { drawResults } from "./ui/results.js";
import { drawShare } from "./ui/share.js";
import { drawTokenForm } from "./ui/token-form.js";

function update() {
  state.current?.advance();
  keepingFocus(draw);
  session.save();
  writeAddress();
}

function draw() {
  const workspace = state.current;
  byId("loading").hidden = Boolean(workspace || state.tokenPrompt);
  byId("playground").hidden = !workspace;
  if (workspace) {
    drawEditor(workspace);
    drawInstanceMenu(workspace);
    drawResults(workspace);
    drawShare(workspace);
  }
  drawTokenForm(state.tokenPrompt);
  drawNotices();
  drawProgress();
}

/** Has the browser ask before it leaves work unfinished. @param {BeforeUnloadEvent} event */
function beforeLeaving(event) {
  if (session.hasUnsaved() || state.workspaces.some(({ jobs }) => jobs.length > 0)) event.preventDefault();
}

async function start() {
  const isOwnReload = session.isOwnReload();
  state.token = session.savedToken();
  onChange(update);
  /** @type {{problems: import("./api/client.js").Problem[]}} */
  const { problems } = await callForJson("problems");
  state.workspaces = problems.map((problem) => new Workspace(problem));
  await session.restoreInput();
  followAddress(isOwnReload);
  addEventListener("popstate", () => followAddress(false));
  addEventListener("resize", changed);
  addEventListener("beforeunload", beforeLeaving);
  addEventListener("beforeunload", session.noteLeaving);
  // Others may have stored or deleted instances while the user was away.
  addEventListener("focus", () => state.current?.refreshStored());
  storeChanges.onmessage = () => state.current?.refreshStored();
}

start().catch((error) =>
  setText(byId("loading"), `The playground could not start. ${sentence(error.message)}`),
);
