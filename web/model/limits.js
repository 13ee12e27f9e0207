// Checks each field against its problem's limits. The server would name only the first that is wrong.

import { counted, several } from "../base/words.js";
import { VIEWS } from "../pictures/views.js";

/** @typedef {import("../api/client.js").Problem} Problem */
/** @typedef {import("../worker/conversions.js").List} List */

/**
 * Why each wrong field is wrong, by its name. A field that has not been read is left out.
 * @param {Problem} problem
 * @param {List | undefined} parameter @param {List | undefined} list @param {List | undefined} queries
 */
export function findMistakes(problem, parameter, list, queries) {
  /** @type {Map<string, string>} */
  const mistakes = new Map();
  /** @param {string} name @param {string | undefined} mistake */
  const note = (name, mistake) => mistake && mistakes.set(name, mistake);
  /** @type {Ceiling | undefined} */
  let ceiling;
  if (problem.parameter && parameter) {
    const { name, per_query: isPerQuery } = problem.parameter;
    note(name, wrongCount(parameter, isPerQuery, queries) ?? outOfRange(parameter, problem.parameter));
    if (VIEWS[problem.name].hasCeiling && !mistakes.has(name)) ceiling = { name, value: parameter.values[0] };
  }
  if (list) note(problem.list.name, outOfRange(list, problem.list, ceiling) ?? wrongList(list, problem.list));
  if (queries) note(problem.query.name, outOfRange(queries, problem.query, ceiling));
  return mistakes;
}

/** A parameter that the other fields must stay below. @typedef {{name: string, value: bigint}} Ceiling */

/** @param {List} parameter @param {boolean} isPerQuery @param {List | undefined} queries */
function wrongCount({ values: { length } }, isPerQuery, queries) {
  if (length === 0) return "Enter a whole number.";
  if (length === 1) return undefined;
  if (!isPerQuery) return `Enter one whole number. This was read as ${counted(length)} numbers.`;
  if (!queries || queries.values.length === length) return undefined;
  const batch = several(queries.values.length, "query", "queries");
  return `There are ${counted(length)} numbers here for ${batch}. Enter one number, or one for each query.`;
}

/** @param {List} list @param {Problem["list"]} limits */
function wrongList({ values, repeated }, { repeats }) {
  if (values.length === 0) return "Enter at least one whole number.";
  if (repeated === undefined || repeats === "merged") return undefined;
  const first = values.indexOf(repeated);
  const second = values.indexOf(repeated, first + 1);
  return `Values ${counted(first + 1)} and ${counted(second + 1)} are both ${repeated}, but none may repeat.`;
}

/** @param {List} list @param {import("../api/client.js").Limits} limits @param {Ceiling} [ceiling] */
function outOfRange({ values, sorted }, { min, max }, ceiling) {
  const most = ceiling ? ceiling.value - 1n : max;
  if (values.length === 0 || (min <= sorted[0] && sorted[sorted.length - 1] <= most)) return undefined;
  const at = values.findIndex((value) => value < min || value > most);
  const upperRule = ceiling ? `below the ${ceiling.name}, ${ceiling.value}` : `at most ${limitText(max)}`;
  const rule = values[at] < min ? `at least ${limitText(min)}` : upperRule;
  return `${values.length === 1 ? "This" : `Value ${counted(at + 1)}`} is ${values[at]}, but it must be ${rule}.`;
}

/** Writes a limit's eighteen zeros as a power of ten. @param {bigint} limit */
const limitText = (limit) =>
  String(limit)
    .replace(/0{18}$/, "·10^18")
    .replace(/\b1·/, "");
