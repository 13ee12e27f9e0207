// What the user has put in. An input is never changed, only replaced, so a result can name its own.

/**
 * The content of one field.
 * @typedef {object} Entry
 * @property {string} text What was typed or pasted. With `values`, only their start.
 * @property {BigInt64Array} [values] A list that is too long to edit, and has been read already.
 * @property {import("../api/parse.js").Source} [file] A copy of the list or the table that was opened.
 * @property {import("../api/parse.js").Table} [table] How to read the file as a table, or the text if there is no file.
 * @property {Origin} [origin]
 */

/**
 * The file that an entry came from.
 * @typedef {object} Origin
 * @property {string} key Shared by the entries that were opened together.
 * @property {string} name
 * @property {boolean} isOnDisk If not, it was pasted.
 * @property {string} [encoding]
 * @property {boolean} isBatch Whether curl can send it as a batch. It must hold one field, and be known to have a line break.
 * @property {string} skipped Says which lines were skipped.
 */

/** @typedef {Record<string, Entry>} Entries By each field's name in JSON. */

/**
 * @typedef {object} Input
 * @property {Entries} entries
 * @property {string} [storedId] The stored instance that the entries are known to equal.
 * @property {string} draft The key of a piece of work. Each link starts a new one, and edits keep it.
 * @property {boolean} [isTyped] Whether typing led to it, and not a button, a file or a link.
 */

/**
 * What the user is looking at.
 * @typedef {object} Selection
 * @property {number} query The place of the selected query.
 * @property {number} [step] The place of the selected step, if the user has picked one.
 * @property {string} [depth] The depth that the user is trying in place of the answer, as typed.
 */

/** Laying out a text box takes seconds at full size, so longer text is only previewed. */
export const MOST_EDITABLE = 20_000;
export const PREVIEW_LENGTH = 200;

/** @param {Entry} entry */
export const isLong = ({ text, values }) => values !== undefined || text.length > MOST_EDITABLE;

/** Whether an entry's values must be read from its file. @param {Entry} entry */
export const isTableFile = ({ file, table }) => file !== undefined && table !== undefined;

/** Whether an entry needs more than a short text. @param {Entry} entry */
export const isBulky = (entry) => isLong(entry) || isTableFile(entry);

/** Whether two inputs' fields hold the same, wherever it came from. @param {Entries} left @param {Entries} right */
export const areAlike = (left, right) =>
  Object.keys(left).every((name) => contentOf(left[name]) === contentOf(right[name]));

/** A bulky entry is too large to compare, so it is like no other. @param {Entry} entry */
const contentOf = (entry) => (isBulky(entry) ? entry : JSON.stringify([entry.text, entry.table]));

/** @param {BigInt64Array} values @param {Origin} [origin] @returns {Entry} */
export function entryOf(values, origin) {
  const text = values.subarray(0, MOST_EDITABLE).join(", ");
  return text.length > MOST_EDITABLE
    ? { text: text.slice(0, PREVIEW_LENGTH), values, origin }
    : { text, origin };
}

/** @param {import("../api/client.js").Problem} problem @returns {Entries} */
export function exampleOf({ example }) {
  const members = Object.entries(example);
  return Object.fromEntries(members.map(([name, value]) => [name, { text: [value].flat().join(", ") }]));
}

/** Eight hex digits that tell one thing from others of its kind. */
export const randomKey = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");
