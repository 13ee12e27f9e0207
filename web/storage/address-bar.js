// Keeps the address bar and the page in step, so that the address can be copied and Back works.
//
// Each entry of the browser's history is marked with the draft that it shows. An entry with no mark is a
// link that has just been opened, unless it is the very address that the page shows, or a reload of its own.

import { openLinked } from "../actions/instances.js";
import { changed, state } from "../base/state.js";
import { listed } from "../base/words.js";
import { areAlike, exampleOf, randomKey } from "../model/input.js";
import { linkTo, readLink, splitLink, TOO_LARGE } from "./link.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */

/** Browsers refuse to change the address much more often than this. */
const WRITE_PAUSE_MS = 350;

const NOT_IN_ADDRESS =
  "This address was copied from a case that is too large for a link, so the fields do not show that case. " +
  "Ask the sender for its file, or to store it and send a new link.";

let writtenAt = -Infinity;
/** The write that is waiting for that pause to end. @type {number | undefined} */
let pendingWrite;

/** Shows what the address names. @param {boolean} isOwn Whether it is known to be no link. */
export function followAddress(isOwn) {
  clearTimeout(pendingWrite);
  const { name, members } = splitLink(location.hash);
  const named = state.workspaces.find(({ problem }) => problem.name === name);
  const workspace = named ?? state.current ?? state.workspaces[0];
  state.current = workspace;
  workspace.refreshStored();
  const draft = history.state?.draft ?? (isOwn ? workspace.input.draft : undefined);
  if (named) showDraft(named, draft, readLink(named, members));
  else if (location.hash) reportUnknown(workspace, name);
  changed();
}

/** @param {Workspace} workspace @param {string | undefined} draft @param {ReturnType<typeof readLink>} link */
function showDraft(workspace, draft, { entries, storedId, selection, isTooLarge }) {
  const before = workspace.input;
  if (draft === before.draft || location.href === addressOf(workspace)) return;
  const kept = workspace.history.latestOf(draft);
  if (kept) return workspace.open(kept, selection);
  if (isTooLarge) workspace.notify({ text: NOT_IN_ADDRESS, isError: true });
  if (!entries) return;
  workspace.open({ entries, draft: draft ?? randomKey() }, selection);
  if (storedId) openLinked(workspace, storedId);
  if (areAlike(before.entries, entries) || areAlike(before.entries, exampleOf(workspace.problem))) return;
  workspace.notify({ text: "The link replaced your input.", replaced: before, outlastsTyping: true });
}

/** @param {Workspace} workspace @param {string} name */
function reportUnknown(workspace, name) {
  const names = listed(state.workspaces.map(({ problem }) => problem.name));
  const text = `The link was not opened: no problem is called “${name.slice(0, 40)}”. There are ${names}.`;
  workspace.notify({ text, isError: true });
}

/** A link to the case, or else an address that says it is too large. The draft tells that from another's. @param {Workspace} workspace */
const addressOf = (workspace) =>
  linkTo(workspace) ??
  new URL(`#${workspace.problem.name}?${TOO_LARGE}=${workspace.input.draft}`, location.href).href;

/** Puts the present case in the address. */
export function writeAddress() {
  const workspace = state.current;
  // Until a linked instance has arrived, only the address has its id.
  if (!workspace || workspace.jobs.some(({ kind }) => kind === "fetch")) return;
  const { draft } = workspace.input;
  const address = addressOf(workspace);
  clearTimeout(pendingWrite);
  if (history.state?.draft !== draft) return write(address, draft);
  const wait = writtenAt + WRITE_PAUSE_MS - performance.now();
  if (address !== location.href) pendingWrite = window.setTimeout(write, wait, address, draft);
}

/** @param {string} address @param {string} draft */
function write(address, draft) {
  history.replaceState({ draft }, "", address);
  writtenAt = performance.now();
}
