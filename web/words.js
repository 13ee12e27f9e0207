// Puts counts, skipped lines and the server's refusals into the page's words.

import { Refusal } from "./api.js";

/** The server lists no more skipped lines than this. */
const MOST_SKIPPED = 10;

/** @param {number | bigint} count */
export const counted = (count) => count.toLocaleString("en");

/** "1 rope", "2,000 ropes". @param {number | bigint} count @param {string} one */
export const several = (count, one, many = `${one}s`) =>
  `${counted(count)} ${Number(count) === 1 ? one : many}`;

/** "a, b and c". @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => capitalized(text).replace(/\.?$/, ".");

/**
 * An error's message, with places counted from 1.
 * @param {Error} error
 * @param {string} [field] The field that it will stand beside, whatever the server took the text for.
 */
export function reasonFor(error, field) {
  if (!(error instanceof Refusal)) return error.message;
  const place = (/** @type {string} */ name, /** @type {string} */ index) =>
    `value ${counted(Number(index) + 1)}${field ? "" : ` of ${capitalized(name)}`}`;
  // Between backticks the server quotes the user, who must not be reworded.
  return error.message.replace(/`[^`]*`|(\w+)\[(\d+)\]|\bqueries\b|\bthe body\b/g, (match, name, index) => {
    if (name) return place(name, index);
    if (match === "the body") return "the input";
    return match.startsWith("`") ? `“${match.slice(1, -1)}”` : (field ?? match);
  });
}

/**
 * @param {number[]} lines The lines that the server skipped, from 1.
 * @param {string} start The text, or its start, which tells a title from an empty line.
 */
export function describeSkipped(lines, start) {
  if (lines.length === 0) return "";
  // Without its zero bytes, UTF-16 breaks into the same lines as other text.
  const texts = start.replaceAll("\0", "").split(/\r\n?|\n/, Math.max(...lines) + 1);
  const known = lines.filter((line) => line < texts.length);
  const titles = known.filter((line) => /[^\s,;]/.test(texts[line - 1]));
  const empty = known.filter((line) => !titles.includes(line));
  const sentences = [
    aboutLines(titles, "was read as a title", "were read as titles"),
    aboutLines(empty, "is empty and was skipped", "are empty and were skipped"),
    aboutLines(
      lines.slice(known.length),
      "was skipped: it is a title or empty",
      "were skipped: they are titles or empty",
    ),
    lines.length === MOST_SKIPPED && "Later lines may have been skipped too.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {number[]} lines @param {string} one @param {string} many */
function aboutLines(lines, one, many) {
  if (lines.length === 0) return "";
  return lines.length === 1 ? `Line ${lines[0]} ${one}.` : `Lines ${listed(lines.map(String))} ${many}.`;
}
