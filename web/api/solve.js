// The requests that answer a batch and explain one of its queries.

import { VIEWS } from "../pictures/views.js";
import { toList } from "../worker/conversions.js";
import { callForIntegers, callForJson } from "./client.js";

/** @typedef {import("./client.js").Problem} Problem */
/** @typedef {import("../worker/conversions.js").List} List */

/** An input that has been read and found right. @typedef {{problem: Problem, parameter?: List, list: List, queries: List}} Batch */
/** @typedef {{batch: Batch, answers: BigInt64Array}} Solution */

/**
 * A JSON object of the fields that are given.
 * @param {Partial<Batch> & {problem: Problem}} fields
 */
export function bodyOf({ problem, parameter, list, queries }) {
  const members = [];
  if (problem.parameter && parameter) {
    const { values, json } = parameter;
    members.push([`"${problem.parameter.name}": `, values.length === 1 ? String(values[0]) : json]);
  }
  if (list) members.push([`"${problem.list.name}": `, list.json]);
  if (queries) members.push([`"${problem.query.name}": `, queries.json]);
  return new Blob(["{", ...members.flatMap((member) => [", ", ...member]).slice(1), "}"]);
}

/**
 * Where a batch goes, and as what. A stored instance need not be sent or built again.
 * @param {Batch} batch @param {string | undefined} storedId
 */
export function requestFor(batch, storedId) {
  const { problem, queries } = batch;
  const root = storedId ? `${problem.name}/instances/${storedId}` : problem.name;
  return {
    path: `${root}/${storedId ? "queries" : "solve"}`,
    explainPath: `${root}/explain`,
    body: bodyOf(storedId ? { problem, queries } : batch),
  };
}

/**
 * @param {Batch} batch @param {string | undefined} storedId @param {AbortSignal} signal
 * @returns {Promise<Solution>}
 */
export async function solve(batch, storedId, signal) {
  const { path, body } = requestFor(batch, storedId);
  return { batch, answers: await callForIntegers(path, { body, signal }) };
}

/** @param {Solution} solution @param {number} at @returns {import("../pictures/views.js").Case} */
export function caseAt({ batch: { parameter, queries }, answers }, at) {
  const values = parameter?.values ?? [0n];
  return { query: queries.values[at], answer: answers[at], parameter: values[values.length > 1 ? at : 0] };
}

/**
 * @param {Solution} solution @param {number} at @param {string | undefined} storedId @param {AbortSignal} signal
 * @returns {Promise<import("../pictures/views.js").Scene>}
 */
export async function explain(solution, at, storedId, signal) {
  const { batch, answers } = solution;
  const solved = caseAt(solution, at);
  // The other queries have no bearing on this one, and may take megabytes.
  const alone = { ...batch, parameter: listOf(solved.parameter), queries: listOf(solved.query) };
  const { explainPath, body } = requestFor(alone, storedId);
  const reply = await callForJson(`${explainPath}?integers=string`, { body, signal });
  /** @type {{steps: Record<string, string>[], truncated: boolean}} */
  const { steps: quoted, truncated } = reply.explanations[0];
  const steps = quoted.map((step) =>
    Object.fromEntries(Object.entries(step).map(([name, value]) => [name, BigInt(value)])),
  );
  if (VIEWS[batch.problem.name].isTracedBack) steps.reverse();
  const { list, queries } = batch;
  return { ...solved, steps, truncated, list: list.sorted, queries: queries.values, answers, at };
}

/** @param {bigint} value */
const listOf = (value) => toList(BigInt64Array.of(value));
