// Keeps the tab's input through a reload or a visit to another page.
//
// It goes in session storage, which is the tab's own and is written at once. That holds only a few
// megabytes, so a bulky entry goes in IndexedDB, and session storage holds its key.

import { state } from "../base/state.js";
import { capitalized } from "../base/words.js";
import { memoize } from "../model/derived.js";
import { isBulky } from "../model/input.js";
import { fetchBulky, isWritten, keyOf, sweep } from "./indexed-db.js";

/** @typedef {import("../model/input.js").Entry} Entry */
/** @typedef {import("../model/input.js").Input} Input */
/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {Omit<Input, "entries"> & {entries: Record<string, Entry | import("./indexed-db.js").Key>}} SavedInput */
/** @typedef {SavedInput & {selection: import("../model/input.js").Selection, past?: SavedInput[], future?: SavedInput[]}} Saved */

const INPUT_KEY = "solverd-input";
const TOKEN_KEY = "solverd-token";
const OWN_ADDRESS_KEY = "solverd-own-address";
/** How many characters a problem's steps of Undo may take, and likewise those of Redo. */
const MOST_STEPS_LENGTH = 300_000;

/** Whether session storage took the latest input. */
let isSaved = true;

/** Whether leaving the page now would lose some input. */
export function hasUnsaved() {
  if (!isSaved) return state.workspaces.some(({ history }) => history.past.length > 0);
  const entries = state.workspaces.flatMap(({ input }) => Object.values(input.entries));
  return !entries.filter(isBulky).every(isWritten);
}

export const savedToken = () => getItem(TOKEN_KEY) ?? "";

/**
 * Notes whether the page wrote the address that it is left at. A link that is still being opened is not its own.
 * If it writes its address once a reload has begun, the browser loads an earlier one, without its mark.
 */
export const noteLeaving = () => setItem(OWN_ADDRESS_KEY, history.state ? "yes" : "");

/** Whether this is a reload of an address that the page wrote. Asking uses up the note. */
export function isOwnReload() {
  const wasOwn = Boolean(getItem(OWN_ADDRESS_KEY));
  setItem(OWN_ADDRESS_KEY, "");
  return wasOwn && performance.getEntriesByType("navigation")[0]?.toJSON().type === "reload";
}

export async function restoreInput() {
  /** @type {{current?: string, problems?: Record<string, Saved>}} */
  const { current, problems } = JSON.parse(getItem(INPUT_KEY) ?? "{}");
  for (const workspace of state.workspaces) {
    const saved = problems?.[workspace.problem.name];
    if (!saved) continue;
    for (const input of saved.past ?? []) workspace.history.past.push(await unpack(workspace, input));
    for (const input of saved.future ?? []) workspace.history.future.push(await unpack(workspace, input));
    workspace.input = await unpack(workspace, saved);
    workspace.picked = workspace.input.storedId;
    workspace.selection = saved.selection;
  }
  state.current = state.workspaces.find(({ problem }) => problem.name === current);
  sweep();
}

/** @param {Workspace} workspace @param {SavedInput} saved */
async function unpack(workspace, { entries, storedId, draft }) {
  /** @type {Input} */
  const input = { entries: {}, storedId, draft };
  for (const name of workspace.fields) {
    const saved = entries[name];
    const entry = Array.isArray(saved) ? await fetchBulky(saved) : saved;
    input.entries[name] = entry ?? { text: "" };
    if (entry) continue;
    input.storedId = undefined;
    const text = `The browser did not keep the long list in ${capitalized(name)}. Open it again.`;
    workspace.notify({ text, isError: true });
  }
  return input;
}

export function save() {
  setItem(TOKEN_KEY, state.token);
  if (state.current)
    saveInput(state.current, ...state.workspaces.flatMap(({ input, selection }) => [input, selection]));
}

/** Its arguments only tell when there is something new to save. @type {(...causes: unknown[]) => void} */
const saveInput = memoize(() => {
  const problems = state.workspaces.map(({ problem, input, selection, history }) => {
    const steps = { past: packNearest(history.past), future: packNearest(history.future) };
    return [problem.name, { ...pack(input), selection, ...steps }];
  });
  const saved = { current: state.current?.problem.name, problems: Object.fromEntries(problems) };
  isSaved = setItem(INPUT_KEY, JSON.stringify(saved));
});

/** The last steps, as many as fit. None is left out between them, so Undo never leaps. @param {Input[]} steps */
function packNearest(steps) {
  const packed = steps.map(pack);
  let room = MOST_STEPS_LENGTH;
  const lastLeftOut = packed.findLastIndex((step) => (room -= JSON.stringify(step).length) < 0);
  return packed.slice(lastLeftOut + 1);
}

/** @param {Input} input @returns {SavedInput} */
function pack(input) {
  const entries = Object.entries(input.entries).map(([name, entry]) => [
    name,
    isBulky(entry) ? keyOf(entry) : { ...entry, file: undefined },
  ]);
  return { ...input, entries: Object.fromEntries(entries) };
}

/** Gives nothing if the browser blocks session storage. @param {string} key */
function getItem(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Says whether it worked. Session storage may be blocked or full. @param {string} key @param {string} value */
function setItem(key, value) {
  try {
    sessionStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
