// Keeps the address bar and the page in step, so that the address can be copied and Back works.
//
// Each entry of the browser's history is marked with the draft that it shows. An entry with no mark is a
// link that has just been opened, unless the page is reloading an address that it wrote itself.

import { openLinked } from "../actions/instances.js";
import { changed, state } from "../base/state.js";
import { listed } from "../base/words.js";
import { memoize } from "../model/derived.js";
import { exampleOf, randomKey } from "../model/input.js";
import { linkTo, readLink, splitLink, TOO_LARGE } from "./link.js";
import { ownAddresses, saveOwnAddress } from "./session.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../model/input.js").Entries} Entries */

/** Browsers refuse to change the address much more often than this. */
const WRITE_PAUSE_MS = 350;

const NOT_IN_ADDRESS =
  "This address was copied from a case that is too large for a link, so the fields do not show that case. " +
  "Ask the sender for its file, or to store it and send a new link.";

let writtenAt = -Infinity;
/** The write that is waiting for that pause to end. @type {number | undefined} */
let pendingWrite;

/** If the address is written once a reload has begun, the browser loads the one before, without its mark. */
export function isReloadOfOwnAddress() {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  return navigation?.type === "reload" && ownAddresses().includes(location.href);
}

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
  if (draft === before.draft) return;
  const kept = workspace.history.latestOf(draft);
  if (kept) return workspace.open(kept, selection);
  if (isTooLarge) workspace.notify({ text: NOT_IN_ADDRESS, isError: true });
  if (!entries) return;
  workspace.open({ entries, draft: draft ?? randomKey() }, selection);
  if (storedId) openLinked(workspace, storedId);
  const isNoLoss =
    haveSameText(before.entries, entries) || haveSameText(before.entries, exampleOf(workspace.problem));
  if (isNoLoss) return;
  workspace.notify({
    text: "The link replaced your input.",
    offersDraft: before.draft,
    outlastsTyping: true,
  });
}

/** @param {Entries} left @param {Entries} right */
const haveSameText = (left, right) => Object.keys(left).every((name) => left[name].text === right[name].text);

/** @param {Workspace} workspace @param {string} name */
function reportUnknown(workspace, name) {
  const names = listed(state.workspaces.map(({ problem }) => problem.name));
  const text = `The link was not opened: no problem is called “${name.slice(0, 40)}”. There are ${names}.`;
  workspace.notify({ text, isError: true });
}

/** Puts the present case in the address, or says there that it is too large. */
export function writeAddress() {
  const workspace = state.current;
  // Until a linked instance has arrived, only the address has its id.
  if (!workspace || workspace.jobs.some(({ kind }) => kind === "fetch")) return;
  const address = linkTo(workspace) ?? new URL(`#${workspace.problem.name}?${TOO_LARGE}`, location.href).href;
  schedule(address, workspace.input.draft, location.href, history.state?.draft);
}

const schedule = memoize(
  /** @param {string} address @param {string} draft @param {string} shown @param {string | undefined} mark */
  (address, draft, shown, mark) => {
    clearTimeout(pendingWrite);
    if (mark !== draft) return write(address, draft);
    if (address === shown) return;
    const wait = writtenAt + WRITE_PAUSE_MS - performance.now();
    pendingWrite = window.setTimeout(write, wait, address, draft);
  },
);

/** @param {string} address @param {string} draft */
function write(address, draft) {
  history.replaceState({ draft }, "", address);
  saveOwnAddress(location.href);
  writtenAt = performance.now();
}
