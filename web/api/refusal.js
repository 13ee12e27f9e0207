// The server's errors, and how the page tells them.

import { capitalized, counted, sentence } from "../base/words.js";

/**
 * The members of an error that the page uses. Its `detail` is left out, since that speaks of URLs and headers.
 * @typedef {object} Members
 * @property {string} [cause]
 * @property {string} [advice]
 * @property {string} [file_advice]
 * @property {number} [line]
 * @property {string} [field] A field of the input, or the option that settles how a table is read.
 * @property {number} [index]
 * @property {import("./parse.js").Layout} [report]
 */

/** An error that the server replied with. Its message is the cause alone. */
export class Refusal extends Error {
  /** @param {number} status @param {Members} members */
  constructor(status, members) {
    super(members.cause ?? `the server replied with status ${status}`);
    this.status = status;
    this.members = members;
  }
}

/** Whether the body was at fault, so that sending it again is of no use. @param {unknown} error @returns {error is Refusal} */
export const blamesInput = (error) => error instanceof Refusal && [400, 413, 422].includes(error.status);

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof Refusal && error.status === status;

/** A proxy or a wrong route gives 404 too, but names no field. @param {unknown} error */
export const isMissingInstance = (error) =>
  error instanceof Refusal && error.status === 404 && error.members.field === "id";

/**
 * An error's place, cause and advice, in sentences.
 * @param {Error} error
 * @param {{isFile?: boolean, namesField?: boolean}} [about] Whether there is a file to mend, and whether
 *   the place must say which field it is in.
 */
export function reasonFor(error, { isFile, namesField } = {}) {
  if (!(error instanceof Refusal)) return sentence(error.message);
  const { advice, file_advice: fileAdvice } = error.members;
  const parts = [placeOf(error.members, namesField) + error.message, advice, isFile ? fileAdvice : undefined];
  return parts.flatMap((part) => (part ? sentence(part) : [])).join(" ");
}

/** "line 3: " or "value 2: ", if the error has a place. @param {Members} members @param {boolean} [namesField] */
function placeOf({ line, field = "", index }, namesField) {
  // A list that is all on its first line is better searched by its values.
  const isInFirstRow = line === 1 && index;
  if (line && !isInFirstRow) return `line ${counted(line)}: `;
  if (index === undefined) return "";
  return `value ${counted(index + 1)}${namesField ? ` of ${capitalized(field)}` : ""}: `;
}
