// Has the server read text or a file, and say how it did so. The page never reads a file's text itself.

import { inWorker } from "../worker/call.js";
import { call } from "./client.js";

/** Text or a file on its way to the server, and how it is compressed. @typedef {{body: Blob | string, encoding?: string, hasLineBreak?: boolean}} Source */
/** Which route a body is read for. A batch of queries is never anything but a list. @typedef {"solve" | "instance" | "queries"} Shape */
/** The API's options for a table. @typedef {Partial<Record<(typeof TABLE_OPTIONS)[number], string>>} Table */

/**
 * What the server took a body for. A refusal has this too, if the body is a table or a JSON object.
 * @typedef {object} Layout
 * @property {boolean} [object] Whether it is a JSON object, which names its own fields.
 * @property {string | null} [delimiter]
 * @property {number | null} [header] The header's line.
 * @property {{name: string | null, first: string}[]} [columns] Each with its first cell below the header.
 * @property {number | null} [column] The place of the one that was read, from 1.
 */

/** Some of a text's lines: how many, and the numbers of the first few. @typedef {{count: number, lines: number[]}} Lines */
/** @typedef {"titles" | "headers" | "counts" | "empty_start" | "empty_between" | "empty_end"} SkippedKind */
/** @typedef {Layout & {skipped: Record<SkippedKind, Lines>}} Report */
/** @typedef {{fields: Record<string, BigInt64Array>, report: Report}} Parsed */

export const TABLE_OPTIONS = /** @type {const} */ (["column", "delimiter", "header", "comment", "quotes"]);

const LINE_FEED = 0x0a;

/** How each compressed format starts, in hex. A zstd file may open with a skippable frame. */
const SIGNATURES = { gzip: /^1f8b/, zstd: /^(28b52ffd|5.2a4d18)/ };

/** The options that are set, as pairs of a name and a value. @param {Table} table */
export const optionsOf = (table = {}) => Object.entries(table).filter(([, value]) => value);

/** Copies a file, since a browser refuses to read one that has been saved again. @param {Blob} file @returns {Promise<Source>} */
export async function sourceOf(file) {
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error("the file could not be read. It may have been moved or changed");
  });
  const bytes = new Uint8Array(buffer);
  if (bytes.length === 0) throw new Error("the file is empty");
  const signature = Array.from(bytes.slice(0, 4), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const encoding = Object.entries(SIGNATURES).find(([, pattern]) => pattern.test(signature))?.[0];
  if (encoding) return { body: new Blob([bytes]), encoding };
  const hasLineBreak = bytes.includes(LINE_FEED);
  // The server refuses a table with no line break, lest a shell has joined its rows. UTF-16 cannot take one byte more.
  const ending = hasLineBreak || bytes.includes(0) ? "" : "\n";
  return { body: new Blob([bytes, ending]), hasLineBreak };
}

/**
 * The fields that a body holds, as the route for `shape` would read it.
 * @param {import("./client.js").Problem} problem @param {Shape} shape @param {Source} source
 * @param {AbortSignal} signal @param {Table} [table]
 * @returns {Promise<Parsed>}
 */
export async function parse(problem, shape, { body, encoding }, signal, table) {
  const settings = new URLSearchParams({ as: shape, report: "true", integers: "string" });
  for (const [option, value] of optionsOf(table)) settings.set(option, value);
  const reply = await call(`${problem.name}/parse?${settings}`, { body, encoding, signal });
  return inWorker("toParsed", reply.body, signal);
}
