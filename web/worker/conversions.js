// The conversions that take seconds at full size. They run in the worker.

/**
 * A field's integers, in each form that the page needs.
 * @typedef {object} List
 * @property {BigInt64Array} values In the order given.
 * @property {BigInt64Array} sorted
 * @property {bigint | undefined} repeated The least value that is there twice.
 * @property {Blob} json The values as a JSON array.
 */

/** @param {BigInt64Array} values @returns {List} */
export function toList(values) {
  const sorted = values.toSorted();
  const repeated = sorted.find((value, at) => value === sorted[at + 1]);
  return { values, sorted, repeated, json: new Blob(["[", values.join(", "), "]"]) };
}

/** @param {BigInt64Array} values */
export const toLines = (values) => new Blob([values.join("\n"), "\n"]);

/**
 * A reply of `parse`, with each field as a list.
 * @param {Blob} reply With its integers quoted.
 * @returns {Promise<import("../api/parse.js").Parsed>}
 */
export async function toParsed(reply) {
  const { report, ...members } = JSON.parse(await reply.text());
  const lists = Object.entries(members).map(([name, value]) => [
    name,
    BigInt64Array.from([value].flat(), BigInt),
  ]);
  return { fields: Object.fromEntries(lists), report };
}
