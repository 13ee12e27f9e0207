// Puts counts and the server's refusals into the page's words.

import { Refusal } from "../api/client.js";

// The server quotes users between backticks, so a match that ends its message with none is in its own words.
/** A last sentence that names a URL parameter, a header or a flag. */
const API_REMEDY = /\. Use [^`]*$/;
/** A last clause that says how to mend a file. */
const FILE_REMEDY = /; (if so, )?(save|export) [^`]*$/;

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
 * An error's message, with places counted from 1, and with no remedy that the page's user cannot follow.
 * @param {Error} error
 * @param {string} [field] The field that it will stand beside, whatever the server took the text for.
 * @param {boolean} [isTyped] Whether the text was typed, so that there is no file to mend.
 */
export function reasonFor(error, field, isTyped) {
  if (!(error instanceof Refusal)) return error.message;
  let message = error.message.replace(API_REMEDY, "");
  if (isTyped) message = message.replace(FILE_REMEDY, "; enter only the numbers, with all their digits");
  const place = (/** @type {string} */ name, /** @type {string} */ index) =>
    `value ${counted(Number(index) + 1)}${field ? "" : ` of ${capitalized(name)}`}`;
  // A quote is matched too, so that nothing in it is reworded.
  return message.replace(/`[^`]*`|(\w+)\[(\d+)\]|\bqueries\b|\bthe body\b/g, (match, name, index) => {
    if (name) return place(name, index);
    if (match === "the body") return "the input";
    return match.startsWith("`") ? `“${match.slice(1, -1)}”` : (field ?? match);
  });
}
