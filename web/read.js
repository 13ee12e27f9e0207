// Has the server turn users' text into integers. The page has no grammar of its own.

import { blamesInput, call, Refusal } from "./api.js";
import { inWorker } from "./background.js";
import { describeSkipped } from "./words.js";

/** @typedef {import("./input.js").Entry} Entry */

/**
 * An entry's integers, and a sentence on the lines that were skipped to get them.
 * @typedef {import("./lists.js").List & {skipped: string}} Reading
 */

/**
 * @typedef {object} Source
 * @property {Blob | string} body
 * @property {string} start The body's text, or as much of its start as is known.
 * @property {string} [encoding]
 * @property {string} [column]
 */

/**
 * The fields that a body holds, as the route for `shape` would read it.
 * @param {string} problem @param {"solve" | "instance" | "queries"} shape
 * @param {Source} source @param {AbortSignal} signal
 */
export async function parse(problem, shape, { body, start, encoding, column }, signal) {
  const settings = new URLSearchParams({ as: shape, integers: "string", ...(column && { column }) });
  const reply = await call(`${problem}/parse?${settings}`, { body, encoding, signal });
  const lines = reply.headers.get("solverd-skipped-lines")?.split(",").map(Number) ?? [];
  return { members: await inWorker("toMembers", reply.body, signal), skipped: describeSkipped(lines, start) };
}

/** Saves reading an entry again for Store or after Undo. @type {WeakMap<Entry, Reading>} */
const readings = new WeakMap();

/** @param {string} problem @param {Entry} entry @param {AbortSignal} signal */
export async function read(problem, entry, signal) {
  let reading = readings.get(entry);
  if (!reading) {
    const { values, skipped } = await valuesOf(problem, entry, signal);
    reading = { ...(await inWorker("toList", values, signal)), skipped };
    readings.set(entry, reading);
  }
  return reading;
}

/** @param {string} problem @param {Entry} entry @param {AbortSignal} signal */
async function valuesOf(problem, { text, values, column }, signal) {
  if (values || !text.trim()) return { values: values ?? new BigInt64Array(), skipped: "" };
  if (text.trimStart().startsWith("{")) throw new SeveralFields();
  const source = { body: text, start: text, column };
  try {
    // A batch of queries is the one body that is never anything but a list.
    const { members, skipped } = await parse(problem, "queries", source, signal);
    return { values: members.queries, skipped };
  } catch (error) {
    if (!blamesInput(error) || column) throw error;
    const whole = await parse(problem, "solve", source, signal).catch(() => undefined);
    throw whole ? new SeveralFields(error.columns) : error;
  }
}

/** A contest input or a JSON object was put in one field. */
export class SeveralFields extends Refusal {
  /** @param {string[]} [columns] If it may as well be a table. */
  constructor(columns) {
    super(400, { detail: "this is not a list, but it looks like a whole input", columns });
  }
}
