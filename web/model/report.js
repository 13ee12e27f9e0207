// Puts the server's report on a text into choices and sentences.

import { counted, listed } from "../base/words.js";

/** @typedef {import("../api/parse.js").Lines} Lines */

/** More lines than this are counted, and not listed. */
const MOST_LISTED = 5;

/** "column 2", "column “hz”". @param {string} column A place or a name. */
export const columnName = (column) => (/^\d+$/.test(column) ? `column ${column}` : `column “${column}”`);

/** A choice for each column of a table. @param {import("../api/parse.js").Layout} [layout] */
export function columnChoices({ columns = [] } = {}) {
  const namesakes = Map.groupBy(columns, ({ name }) => name?.toLowerCase());
  return columns.map(({ name, first }, at) => {
    const place = String(at + 1);
    // A name is the surer way to pick, since it also says which line is the header.
    const isUsable = name && !/^\d+$/.test(name) && namesakes.get(name.toLowerCase())?.length === 1;
    const label = isUsable ? name : `column ${place}${name ? ` (${name})` : ""}`;
    return { label, detail: first, table: { column: isUsable ? name : place } };
  });
}

/** Says which lines gave no value, so that none is passed over in silence. @param {import("../api/parse.js").Report} report */
export function describeSkipped({ column, header, skipped }) {
  const gaps = [skipped.empty_start, skipped.empty_between, skipped.empty_end];
  const empty = {
    count: gaps.reduce((sum, { count }) => sum + count, 0),
    lines: gaps.flatMap(({ lines }) => lines),
  };
  const sentences = [
    aboutLines(skipped.titles, "was read as a title", "were read as titles"),
    aboutLines(skipped.headers, "was read as the header", "were read as headers"),
    column && !header && "There is no header: the first row was read as values.",
    aboutLines(skipped.counts, "was read as a count of rows", "were read as counts of rows"),
    aboutLines(empty, "is empty and was skipped", "are empty and were skipped"),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Lines} lines @param {string} one @param {string} many */
function aboutLines({ count, lines }, one, many) {
  if (count === 0) return "";
  if (count === 1) return `Line ${counted(lines[0])} ${one}.`;
  if (count <= MOST_LISTED) return `Lines ${listed(lines.map(counted))} ${many}.`;
  return `${counted(count)} lines ${many}, from line ${counted(lines[0])} on.`;
}
