// Keeps the tab's input through a reload or a visit to another page.
//
// It goes in session storage, which is the tab's own and is written at once. That holds only a few
// megabytes, so a long entry goes in IndexedDB, and session storage holds its key.

import { memoize } from "./derived.js";
import { isLong, randomKey } from "./input.js";
import { state } from "./state.js";
import { capitalized } from "./words.js";

/** @typedef {import("./input.js").Entry} Entry */
/** When a long entry was written, and what tells it from others. @typedef {[number, string]} Key */
/** @typedef {{entries: Record<string, Entry | Key>, storedId?: string, selected: number}} Saved */

const INPUT_KEY = "solverd-input";
const TOKEN_KEY = "solverd-token";
const TABLE = "entries";
/** A closed tab cannot delete its long entries, so a later one does, when they are this old. */
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** The long entries that this tab has written, or is writing. @type {Map<Entry, Key>} */
const keys = new Map();
/** Those whose writing has not succeeded. @type {Set<Entry>} */
const unsaved = new Set();
/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** Whether leaving the page now would lose some input. */
export const hasUnsaved = () => unsaved.size > 0;

export function restoreToken() {
  state.token = sessionStorage.getItem(TOKEN_KEY) ?? "";
}

export async function restoreInput() {
  /** @type {{current?: string, problems?: Record<string, Saved>}} */
  const { current, problems } = JSON.parse(sessionStorage.getItem(INPUT_KEY) ?? "{}");
  for (const workspace of state.workspaces) {
    const saved = problems?.[workspace.problem.name];
    if (saved) await restoreWorkspace(workspace, saved);
  }
  state.current = state.workspaces.find(({ problem }) => problem.name === current);
  discard(IDBKeyRange.upperBound([Date.now() - KEPT_MS]));
}

/** @param {import("./workspace.js").Workspace} workspace @param {Saved} saved */
async function restoreWorkspace(workspace, { entries, storedId, selected }) {
  /** @type {import("./input.js").Input} */
  const input = { entries: {}, storedId };
  for (const name of workspace.fields) {
    const saved = entries[name];
    const entry = Array.isArray(saved) ? await fetchLong(saved) : saved;
    input.entries[name] = entry ?? { text: "" };
    if (entry) continue;
    input.storedId = undefined;
    const text = `The browser did not keep the long list in ${capitalized(name)}. Open it again.`;
    workspace.notify({ area: "input", text, isError: true });
  }
  workspace.input = input;
  workspace.picked = input.storedId;
  workspace.selected = selected;
}

export function save() {
  saveToken(state.token);
  if (state.current)
    saveInput(state.current, ...state.workspaces.flatMap(({ input, selected }) => [input, selected]));
}

const saveToken = memoize((/** @type {string} */ token) => sessionStorage.setItem(TOKEN_KEY, token));

/** Its arguments only tell when there is something new to save. @type {(...causes: unknown[]) => void} */
const saveInput = memoize(() => {
  const problems = state.workspaces.map(({ problem, input, selected }) => {
    const entries = Object.entries(input.entries).map(([name, entry]) => [
      name,
      isLong(entry) ? keyOf(entry) : entry,
    ]);
    return [problem.name, { entries: Object.fromEntries(entries), storedId: input.storedId, selected }];
  });
  const saved = { current: state.current?.problem.name, problems: Object.fromEntries(problems) };
  sessionStorage.setItem(INPUT_KEY, JSON.stringify(saved));

  const inUse = state.workspaces.flatMap(({ input }) => Object.values(input.entries));
  for (const [entry, key] of keys) {
    if (inUse.includes(entry)) continue;
    keys.delete(entry);
    unsaved.delete(entry);
    discard(key);
  }
});

/** A long entry's key. The first call starts to write it. @param {Entry} entry */
function keyOf(entry) {
  const known = keys.get(entry);
  if (known) return known;
  /** @type {Key} */
  const key = [Date.now(), randomKey()];
  keys.set(entry, key);
  unsaved.add(entry);
  transact((table) => table.put(entry, key)).then(() => unsaved.delete(entry), console.warn);
  return key;
}

/** @param {Key} key @returns {Promise<Entry | undefined>} */
async function fetchLong(key) {
  const entry = await transact((table) => table.get(key)).catch(console.warn);
  if (entry) keys.set(entry, key);
  return entry;
}

/** @param {Key | IDBKeyRange} key */
const discard = (key) => transact((table) => table.delete(key)).catch(console.warn);

/** Makes one request of IndexedDB, and waits until it is committed. @param {(table: IDBObjectStore) => IDBRequest} makeRequest */
async function transact(makeRequest) {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("solverd");
    opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  const transaction = (await database).transaction(TABLE, "readwrite");
  const request = makeRequest(transaction.objectStore(TABLE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}
