// Guesses what a file holds, so that it is sent only once. The server decides, and a wrong guess costs a request.

import { isObject } from "./source.js";

/** @typedef {import("./client.js").Problem} Problem */

/**
 * The shape in which the server will most likely take a source.
 * @param {Problem} problem @param {import("./source.js").Source} source
 * @returns {Promise<import("../model/reading.js").Shape>}
 */
export async function likelyShape(problem, source) {
  if (!isObject(source)) return hasUnevenLines(source.start) ? "solve" : "queries";
  if (source.encoding && source.isCut) return "solve";
  const text = source.isCut ? await new Blob([source.body]).text() : source.start;
  const names = Array.from(text.matchAll(/"(\w+)"\s*:/g), ([, name]) => name);
  const areAllIn = (/** @type {string} */ field) =>
    names.includes(field) && names.every((name) => name === field || name === problem.parameter?.name);
  if (areAllIn(problem.query.name)) return "queries";
  // A misspelt name is best refused as a whole input, since that refusal lists every field.
  return areAllIn(problem.list.name) ? "instance" : "solve";
}

/** Whether one or two counts stand above lines of another length, as in no table or wrapped list. @param {string} text */
function hasUnevenLines(text) {
  const lines = text.split(/[\r\n]+/).map((line) => line.replace(/#.*/, "").trim());
  const numeric = lines.filter((line) => /^[-\d][-\d\s]*$/.test(line));
  const [first, ...rest] = numeric.map((line) => line.split(/\s+/).length);
  return first <= 2 && rest.some((width, at) => width > first || (width < first && at < rest.length - 1));
}

/** Whether a source seems to hold only digits and blanks, as a contest input does. @param {import("./source.js").Source} source */
export const hasOnlyNumbers = ({ start }) => /^[-\d\s]*$/.test(start);

/**
 * Whether a list could as well be a contest input. That starts with the length of its list, and the number
 * of queries stands just before that list or just after it.
 * @param {Problem} problem @param {BigInt64Array} values
 */
export function mayBeContest(problem, values) {
  const length = values[0] ?? 0n;
  const queryCount = BigInt(values.length) - length - (problem.parameter ? 3n : 2n);
  return [1n, length + 1n, length + 2n].some((at) => values[Number(at)] === queryCount);
}
