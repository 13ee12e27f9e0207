// Turns users' text into integers, as the API would.
//
// No route returns what it read without storing it, so the page finds where each value stands. It
// converts only bare digits itself. The server reads everything else, as the samples of an Autotune
// instance whose one frequency is 0: each answer is then its sample, negated.

import { answersTo } from "./api.js";

/**
 * @typedef {{values: BigInt64Array, json: Blob}} List `json` is exact even for a value past 64 bits, for the
 * server to refuse.
 */
/** @typedef {Record<string, string>} Texts The text of each field, by its name in JSON. */
/** @typedef {{text: string, cells: string[]}} Line */

const BARE = /^(0|-?[1-9]\d{0,40})$/;
const STARTS_WITH_NUMBER = /^[\s"']*[\d+\-−.]/;
const COMMENT = /(^|[\s,;])("# |#([ \t]|$)).*/;
const GROUPED_DIGITS = /^(?=.*,0)[+\-−]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/;
const JSON_MEMBER = /"(\w+)"\s*:\s*(\[[^\]]*\]|[^\s,}]+)/g;

/**
 * Where a contest input's parts stand, given its first number.
 * @type {Record<string, (count: number) => Record<string, number[]>>}
 */
const CONTEST_LAYOUTS = {
  circus: (count) => ({ target: [1, 2], ropes: [2, 2 + count], queries: [3 + count] }),
  "wrong-queue": (count) => ({ indices: [1, 1 + count], pops: [2 + count, 3 + count], queries: [3 + count] }),
  autotune: (count) => ({ frequencies: [2, 2 + count], queries: [2 + count] }),
};

/** The strongest kind in the row: beside it, the weaker ones are stray spaces. @param {string} row */
const separatorOf = (row) => [";", ",", "\t"].find((separator) => row.includes(separator)) ?? / +/;

/** @param {string} line */
const trimmed = (line) => line.replace(/(?<![\s,;])[\s,;]+$/, "").trim();

/** @param {string} row */
const cellsOf = (row) => (row ? row.split(separatorOf(row)).map((cell) => cell.trim()) : []);

/**
 * Without comments. A title gets no cells.
 * @param {string} text @param {(row: string) => string[]} split @returns {Line[]}
 */
function linesOf(text, split = cellsOf) {
  let started = false;
  // A zero-width space becomes the other kind of padding, which JavaScript counts as white space.
  return text
    .replaceAll("\u200b", "\u00a0")
    .split(/\r\n?|\n/)
    .map((line) => {
      const row = trimmed(line.replace(COMMENT, ""));
      started ||= STARTS_WITH_NUMBER.test(row);
      return { text: row, cells: started ? split(row) : [] };
    });
}

/** Refuses all but one row or one column. @param {Line[]} lines */
function checkShape(lines) {
  const at = lines.findIndex(({ cells }) => cells.length > 1);
  if (at < 0) return;
  const { text, cells } = lines[at];
  const refusal = (/** @type {string} */ cause) => new Error(`line ${at + 1} ${cause}`);
  const header = lines.slice(0, at).findLast((line) => line.text);
  const isAlone = lines.every((line, other) => other === at || line.cells.length === 0);
  if (!isAlone || header?.text.split(separatorOf(text)).length === cells.length) {
    throw refusal(
      "is a row of a table, but a list is one row or one column. A contest input opens as a file, with one value a line",
    );
  }
  if (cells.some((cell) => /[\t ,;]/.test(cell))) throw refusal("mixes separators; use one kind");
  if (!/[;\t]/.test(text) && GROUPED_DIGITS.test(cells.join())) {
    throw refusal("looks like one number with grouped digits; write it without separators");
  }
}

/** @param {string} samples An Autotune problem whose one frequency is 0. */
async function readByServer(samples) {
  return Array.from(await answersTo("autotune/solve", samples), (shift) => String(-shift));
}

/** The cells' values, as bare digits. @param {Line[]} lines */
async function valuesOf(lines) {
  const cells = lines.flatMap((line) => line.cells);
  const first = lines.findIndex((line) => line.cells.length > 0);
  const hasTitle = lines.slice(0, first < 0 ? undefined : first).some((line) => line.text);
  if (!hasTitle && cells.every((cell) => BARE.test(cell))) return cells;
  if (first < 0) throw new Error("there is no number here; write whole numbers in one row or one column");
  // The counts share the first number's line, so that an error's line number is the user's own.
  const rows = lines.map((line, at) => {
    if (at < first) return line.text;
    return (at === first ? `1 ${cells.length} 0 ` : "") + line.cells.map((cell) => cell || '""').join(" ");
  });
  // An empty comment follows, or a refusal of a single line would come with advice about curl.
  return readByServer(`${rows.join("\n")}\n#\n`);
}

/** @param {string} text A list, or a JSON array. */
function valuesOfList(text) {
  if (text.trimStart().startsWith("[")) return readByServer(`{"frequencies": [0], "queries": ${text}}`);
  const lines = linesOf(text);
  checkShape(lines);
  return valuesOf(lines);
}

/** @param {string} text @param {boolean} sorted @returns {Promise<List>} */
export async function readList(text, sorted) {
  const cells = await valuesOfList(text);
  const values = BigInt64Array.from(cells, BigInt);
  return { values: sorted ? values.sort() : values, json: new Blob([`[${cells.join(", ")}]`]) };
}

/** @param {File} file */
async function decode(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return new TextDecoder(encoding).decode(bytes);
}

/**
 * The members of a JSON object, as written, if each is one of `names`.
 * @param {string} text @param {string[]} names
 */
function membersOf(text, names) {
  const members = Array.from(text.matchAll(JSON_MEMBER), ([, name, value]) => [name, value]);
  const texts = Object.fromEntries(members.filter(([name]) => names.includes(name)));
  const rest = text.replace(JSON_MEMBER, "0").replace(/\s/g, "");
  return rest === `{${Object.keys(texts).map(() => 0)}}` ? texts : undefined;
}

/**
 * Shares a file out among the fields: `names` are all of them, and a list goes to `listField`.
 * @param {File} file @param {string} problem @param {string[]} names @param {string} listField
 * @returns {Promise<Texts>}
 */
export async function readFile(file, problem, names, listField) {
  const text = await decode(file);
  const letServerRefuse = () => answersTo(`${problem}/solve`, file);
  if (text.trimStart().startsWith("{")) {
    const members = membersOf(text, names);
    if (members) return members;
    await letServerRefuse();
    throw new Error(`write the names ${names.join(", ")} without escapes`);
  }
  if (text.trimStart().startsWith("[")) return { [listField]: text };
  const lines = linesOf(text, (row) => row.match(/[^\s,;]+/g) ?? []);
  const widths = new Set(lines.map(({ cells }) => cells.length).filter(Boolean));
  if (widths.size === 1) return { [listField]: text };

  await letServerRefuse();
  const values = await valuesOf(lines);
  const layout = Object.entries(CONTEST_LAYOUTS[problem](Number(values[0])));
  return Object.fromEntries(
    layout.map(([name, [start, end]]) => [name, values.slice(start, end).join(", ")]),
  );
}
