// Has the server turn a field's entry into integers.

import { parse, sourceOf } from "../api/parse.js";
import { blamesInput, hasStatus, Refusal } from "../api/refusal.js";
import { inWorker } from "../worker/call.js";
import { isTableFile } from "./input.js";
import { isSurelyList, tidied } from "./typed-list.js";

/** @typedef {import("../api/client.js").Problem} Problem */
/** @typedef {import("./input.js").Entry} Entry */
/** @typedef {import("../api/parse.js").Report} Report */
/** An entry's integers, and how the server came by them. @typedef {import("../worker/conversions.js").List & {report?: Report}} Reading */

/** A contest input or a JSON object was put in one field. */
export class WholeInput extends Refusal {
  /** @param {import("../api/parse.js").Layout} [report] If it may as well be a table. */
  constructor(report) {
    super(400, { cause: "this is not a list, but it looks like a whole input", report });
  }
}

/** The one list that typed text could be made into, if it was refused for its layout. @param {Entry} entry @param {Error} error */
export function asOneList({ text, table }, error) {
  const list = !table && hasStatus(error, 400) ? tidied(text) : undefined;
  return list === text ? undefined : list;
}

/** Saves reading an entry again for Store or after Undo. @type {WeakMap<Entry, Reading>} */
const readings = new WeakMap();

/** @param {Problem} problem @param {Entry} entry @param {AbortSignal} signal */
export async function read(problem, entry, signal) {
  let reading = readings.get(entry);
  if (!reading) {
    const { values, report } = await valuesOf(problem, entry, signal);
    reading = { ...(await inWorker("toList", values, signal)), report };
    readings.set(entry, reading);
  }
  return reading;
}

/**
 * @param {Problem} problem @param {Entry} entry @param {AbortSignal} signal
 * @returns {Promise<{values: BigInt64Array, report?: Report}>}
 */
async function valuesOf(problem, entry, signal) {
  const { text, values, file, table } = entry;
  if (values) return { values };
  if (!isTableFile(entry)) {
    if (!text.trim()) return { values: new BigInt64Array() };
    if (/^\s*\{\s*"/.test(text)) throw new WholeInput();
    if (/^\s*\{/.test(text)) throw new Refusal(400, { cause: "write a list without curly braces" });
  }
  const source = table && file ? file : await sourceOf(new Blob([text]));
  try {
    // The other options mean nothing without a column.
    const { fields, report } = await parse(problem, "queries", source, signal, table?.column ? table : {});
    return { values: fields.queries, report };
  } catch (error) {
    if (!blamesInput(error) || table) throw error;
    const whole = await parse(problem, "solve", source, signal).catch(() => undefined);
    // Grouped digits such as 1 000 000 can add up as a contest input with no queries.
    if (whole?.fields.queries.length) throw new WholeInput(error.members.report);
    const list = tidied(text);
    if (!list || !isSurelyList(text)) throw error;
    const { fields } = await parse(problem, "queries", { body: list }, signal);
    return { values: fields.queries };
  }
}
