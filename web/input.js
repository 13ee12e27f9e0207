// What the user has put in. An input is never changed, only replaced, so a result can name its own.

/**
 * The content of one field.
 * @typedef {object} Entry
 * @property {string} text What was typed or pasted. With `values`, only their start.
 * @property {BigInt64Array} [values] A list that is too long to edit, and has been read already.
 * @property {string} [column] The column to read if the text is a table, by name or place.
 * @property {Origin} [origin]
 */

/**
 * The file that an entry came from.
 * @typedef {object} Origin
 * @property {string} key Shared by the entries that were opened together.
 * @property {string} name
 * @property {boolean} isOnDisk If not, it was pasted.
 * @property {string} [encoding]
 * @property {string} [column]
 * @property {boolean} isList Whether it was read as a bare list.
 * @property {string} skipped Says which lines were skipped.
 */

/** @typedef {Record<string, Entry>} Entries By each field's name in JSON. */

/**
 * @typedef {object} Input
 * @property {Entries} entries
 * @property {string} [storedId] The stored instance that the entries are known to equal.
 */

/** Laying out a text box takes seconds at full size, so longer text is only previewed. */
export const MOST_EDITABLE = 20_000;
export const PREVIEW_LENGTH = 200;

/** @param {Entry} entry */
export const isLong = ({ text, values }) => values !== undefined || text.length > MOST_EDITABLE;

/** @param {BigInt64Array} values @param {Origin} [origin] @returns {Entry} */
export function entryOf(values, origin) {
  const text = values.subarray(0, MOST_EDITABLE).join(", ");
  return text.length > MOST_EDITABLE
    ? { text: text.slice(0, PREVIEW_LENGTH), values, origin }
    : { text, origin };
}

/** @param {import("./api.js").Problem} problem @returns {Entries} */
export function exampleOf({ example }) {
  const members = Object.entries(example);
  return Object.fromEntries(members.map(([name, value]) => [name, { text: [value].flat().join(", ") }]));
}

/** Eight hex digits that tell one thing from others of its kind. */
export const randomKey = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");
