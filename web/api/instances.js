// The requests that list and describe stored instances.

import { callForJson } from "./client.js";

/** @typedef {import("./client.js").Problem} Problem */
/** @typedef {{instances: {id: string, size: bigint, posted: string}[], hasMore: boolean}} Listing */
/** @typedef {{id: string, size: bigint, parameters: Record<string, string>}} Description */

/** The most that the server lists at once. */
const PAGE_SIZE = 1000;

/**
 * The instances on the first pages of the server's list, newest first.
 * @param {Problem} problem @param {number} pageCount @param {AbortSignal} signal @returns {Promise<Listing>}
 */
export async function list(problem, pageCount, signal) {
  /** @type {Listing["instances"]} */
  const instances = [];
  let next = "";
  do {
    const path = `${problem.name}/instances?limit=${PAGE_SIZE}${next && `&after=${next}`}`;
    const page = await callForJson(path, { signal });
    instances.push(...page.instances);
    next = page.next;
  } while (next && --pageCount > 0);
  instances.sort((a, b) => Date.parse(b.posted) - Date.parse(a.posted));
  return { instances, hasMore: Boolean(next) };
}

/** @param {Problem} problem @param {string} id @param {AbortSignal} signal @returns {Promise<Description>} */
export const describe = (problem, id, signal) =>
  callForJson(`${problem.name}/instances/${id}?integers=string`, { signal });
