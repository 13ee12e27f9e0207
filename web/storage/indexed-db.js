// Keeps bulky entries in IndexedDB.
//
// A duplicated tab has the same keys as the first, so no tab can know that an entry is of no more use.
// Entries are therefore deleted only by age.

import { randomKey } from "../model/input.js";

/** @typedef {import("../model/input.js").Entry} Entry */
/** When an entry was written, and what tells it from others. @typedef {[number, string]} Key */

const TABLE = "entries";
const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_MS = 7 * DAY_MS;

/** @type {WeakMap<Entry, Key>} */
const keys = new WeakMap();
/** @type {WeakSet<Entry>} */
const written = new WeakSet();
/** By key, since several saved inputs may share one entry. @type {Map<string, Entry | undefined>} */
const fetched = new Map();
/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {Entry} entry */
export const isWritten = (entry) => written.has(entry);

/** An entry's key. The first call starts to write it. @param {Entry} entry */
export function keyOf(entry) {
  const known = keys.get(entry);
  if (known) return known;
  /** @type {Key} */
  const key = [Date.now(), randomKey()];
  keys.set(entry, key);
  transact((table) => table.put(entry, key)).then(() => written.add(entry), console.warn);
  return key;
}

/** @param {Key} key @returns {Promise<Entry | undefined>} */
export async function fetchBulky(key) {
  const name = String(key);
  if (!fetched.has(name)) fetched.set(name, await transact((table) => table.get(key)).catch(console.warn));
  const entry = fetched.get(name);
  // An older entry is written again under a new key, so that one which is in use does not age.
  if (entry && Date.now() - key[0] < DAY_MS) {
    keys.set(entry, key);
    written.add(entry);
  }
  return entry;
}

/** Deletes the entries that are too old. */
export function sweep() {
  transact((table) => table.delete(IDBKeyRange.upperBound([Date.now() - KEPT_MS]))).catch(console.warn);
}

/**
 * Makes one request of IndexedDB, and waits until it is committed. A browser may have no IndexedDB at all,
 * so its names are used only inside this call, where that is one more way to fail.
 * @param {(table: IDBObjectStore) => IDBRequest} makeRequest
 */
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
