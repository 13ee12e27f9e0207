// Lists as people type them. The server wants one kind of separator throughout, but someone who adds
// a number to `0, 3, 6` is as likely to press the space bar or Enter.

import { MOST_EDITABLE } from "./input.js";

/** With a zero in front, digits may be a group of a longer number, as in `1 000`. */
const INTEGER = /^-?(0|[1-9]\d*)$/;
/** A tab comes from a table, and each of `1,5` and `1 500` may be one number. */
const DOUBTFUL = /\t|\d,\d|\b\d{1,3}[^\S\n]\d{3}\b/;

/** @param {string} text */
const wordsOf = (text) =>
  text
    .trim()
    .replace(/,$/, "")
    .split(/\s*,\s*|\s+/);

/** A typed text with the page's own separators, if it has only integers, commas and white space. @param {string} text */
export function tidied(text) {
  if (text.length > MOST_EDITABLE) return undefined;
  const words = wordsOf(text);
  return words.every((word) => INTEGER.test(word)) ? words.join(", ") : undefined;
}

/** Whether tidying a text would lose no other meaning that it could have. @param {string} text */
export function isSurelyList(text) {
  const lines = text.trim().split(/\s*\n\s*/);
  const [first, ...later] = lines.map((line) => wordsOf(line).length);
  // A later line that is as long as the first may be a row of a table.
  return !DOUBTFUL.test(text) && later.every((width) => width < first);
}
