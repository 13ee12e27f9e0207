// Writes counts, lists and sentences.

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
export const sentence = (text) => capitalized(text) + (text.endsWith(".") ? "" : ".");
