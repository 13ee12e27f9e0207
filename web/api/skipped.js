// Says which lines of a text gave no value, so that none is passed over in silence.

import { listed } from "../base/words.js";

/** @typedef {import("./source.js").Source} Source */

/** The server lists no more skipped lines than this. */
const MOST_LISTED = 10;
const EMPTY = /^[\s,;]*$/;
const COMMENT = /^\s*#/;

/**
 * @param {number[]} reported The lines that the server listed, from 1.
 * @param {Source} source Its start tells a title from an empty line.
 * @param {boolean} isTable
 */
export function describeSkipped(reported, { start, isCut }, isTable) {
  const texts = start.split(/\r\n?|\n/);
  const known = reported.filter((line) => line < texts.length);
  const unknown = reported.slice(known.length);
  const titles = known.filter((line) => !EMPTY.test(texts[line - 1]));
  const between = known.filter((line) => !titles.includes(line));
  const empty = [...new Set([...between, ...emptyAtEnds(texts, titles, isCut)])].sort((a, b) => a - b);
  const [title, several] = isTable ? ["the header", "titles or headers"] : ["a title", "titles"];
  const sentences = [
    isTable && titles.length + unknown.length === 0 && "The first row was read as values.",
    aboutLines(titles, `was read as ${title}`, `were read as ${several}`),
    aboutLines(empty.slice(0, MOST_LISTED), "is empty and was skipped", "are empty and were skipped"),
    aboutLines(unknown, "was skipped: it is a title or empty", "were skipped: they are titles or empty"),
    !start && !isTable && unknown.length > 0 && "Any empty lines above the first value were skipped too.",
    Math.max(reported.length, empty.length) >= MOST_LISTED && "Later lines may have been skipped too.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * The empty lines above the first value and below the last. The server lists none, but each may be a null.
 * @param {string[]} texts @param {number[]} titles @param {boolean} isCut Whether the last value is out of sight.
 */
function emptyAtEnds(texts, titles, isCut) {
  /** @param {string} text @param {number} at */
  const holdsValue = (text, at) => !EMPTY.test(text) && !COMMENT.test(text) && !titles.includes(at + 1);
  const first = texts.findIndex(holdsValue);
  const last = isCut ? Infinity : texts.findLastIndex(holdsValue);
  // What follows the last line break is no line yet.
  const ended = texts.slice(0, -1);
  return ended.flatMap((text, at) => ((at < first || at > last) && EMPTY.test(text) ? [at + 1] : []));
}

/** @param {number[]} lines @param {string} one @param {string} many */
function aboutLines(lines, one, many) {
  if (lines.length === 0) return "";
  return lines.length === 1 ? `Line ${lines[0]} ${one}.` : `Lines ${listed(lines.map(String))} ${many}.`;
}
