// Has the server turn users' text into integers. The page has no grammar of its own.

import { blamesInput, call, Refusal } from "../api/client.js";
import { likelyShape } from "../api/guess.js";
import { describeSkipped } from "../api/skipped.js";
import { isObject, sampleOf, sourceOfText } from "../api/source.js";
import { inWorker } from "../worker/call.js";
import { isTableFile, optionsOf } from "./input.js";

/** @typedef {import("../api/client.js").Problem} Problem */
/** @typedef {import("./input.js").Entry} Entry */
/** @typedef {import("../api/source.js").Source} Source */
/** Which route a body is read for. A batch of queries is never anything but a list. @typedef {"solve" | "instance" | "queries"} Shape */

/**
 * An entry's integers, and a sentence on the lines that were skipped to get them.
 * @typedef {import("../worker/conversions.js").List & {skipped: string}} Reading
 */

/**
 * The fields that a body holds, as the route for `shape` would read it.
 * @param {Problem} problem @param {Shape} shape @param {Source} source @param {AbortSignal} signal
 * @param {import("./input.js").Table} [table]
 */
export async function parse(problem, shape, source, signal, table) {
  const { body, encoding } = source;
  const settings = new URLSearchParams([["as", shape], ["integers", "string"], ...optionsOf(table)]);
  const reply = await call(`${problem.name}/parse?${settings}`, { body, encoding, signal });
  const lines = reply.headers.get("solverd-skipped-lines")?.split(",").map(Number) ?? [];
  const members = await inWorker("toMembers", reply.body, signal);
  return { members, skipped: describeSkipped(lines, source, table !== undefined) };
}

/** No table has a column at this place, so the server refuses it and lists those that there are. */
const ABSENT_COLUMN = "1000000000";

/**
 * The columns of a source that is read as a table.
 * @param {Problem} problem @param {Source} source @param {AbortSignal} signal
 * @param {import("./input.js").Table} [table]
 */
export async function listColumns(problem, source, signal, table = {}) {
  const isAsOpened = optionsOf(table).every(([option]) => option === "column");
  if (isAsOpened && source.columns?.length) return source.columns;
  const absent = { ...table, column: ABSENT_COLUMN };
  const refusal = await parse(problem, "queries", sampleOf(source), signal, absent).catch((error) => error);
  return (blamesInput(refusal) && refusal.columns) || [];
}

/** What an entry's values are read from. @param {Entry} entry */
export const sourceOf = ({ file, table, text }) => (table && file ? file : sourceOfText(text));

/** Saves reading an entry again for Store or after Undo. @type {WeakMap<Entry, Reading>} */
const readings = new WeakMap();

/** @param {Problem} problem @param {Entry} entry @param {AbortSignal} signal */
export async function read(problem, entry, signal) {
  let reading = readings.get(entry);
  if (!reading) {
    const { values, skipped } = await valuesOf(problem, entry, signal);
    reading = { ...(await inWorker("toList", values, signal)), skipped };
    readings.set(entry, reading);
  }
  return reading;
}

/** @param {Problem} problem @param {Entry} entry @param {AbortSignal} signal */
async function valuesOf(problem, entry, signal) {
  if (entry.values) return { values: entry.values, skipped: "" };
  if (!isTableFile(entry) && !entry.text.trim()) return { values: new BigInt64Array(), skipped: "" };
  const source = sourceOf(entry);
  if (isObject(source)) {
    const namesField = /^\s*\{\s*"/.test(source.start);
    if (!namesField) throw new Refusal(400, { detail: "write a list without curly braces" });
    await parse(problem, await likelyShape(problem, source), source, signal);
    throw new SeveralFields();
  }
  // The other options mean nothing without a column.
  const table = entry.table?.column ? entry.table : undefined;
  try {
    const { members, skipped } = await parse(problem, "queries", source, signal, table);
    return { values: members.queries, skipped };
  } catch (error) {
    if (!blamesInput(error) || entry.table) throw error;
    const whole = await parse(problem, "solve", source, signal).catch(() => undefined);
    // Grouped digits such as 1 000 000 can add up as a contest input with no queries.
    throw whole?.members.queries.length ? new SeveralFields(error.columns) : error;
  }
}

/** A contest input or a JSON object was put in one field. */
export class SeveralFields extends Refusal {
  /** @param {string[]} [columns] If it may as well be a table. */
  constructor(columns) {
    super(400, { detail: "this is not a list, but it looks like a whole input", columns });
  }
}
