// How each problem is stated and drawn.

import * as autotune from "./autotune.js";
import * as circus from "./circus/route.js";
import * as wrongQueue from "./wrong-queue.js";

/** @typedef {import("../base/dom.js").Child} Child */

/**
 * One query and its answer, with the value of the parameter that applies to it.
 * @typedef {{query: bigint, answer: bigint, parameter: bigint}} Case
 */

/**
 * A case with its explanation, and the batch in which it has the place `at`. The `list` is sorted.
 * @typedef {Case & {steps: Record<string, bigint>[], truncated: boolean, list: BigInt64Array,
 *   queries: BigInt64Array, answers: BigInt64Array, at: number}} Scene
 */

/**
 * @typedef {object} View
 * @property {string} statement The problem, in a few sentences.
 * @property {Record<string, string>} hints By each field's name.
 * @property {string} listNoun One value of the list.
 * @property {string} answerHeading
 * @property {Record<string, (solved: Case) => bigint>} [moreColumns] What stands beside each answer, by heading.
 * @property {boolean} [hasCeiling] Whether the list and the queries must be below the parameter.
 * @property {boolean} [isTracedBack] Whether the API gives the last step first. The page turns them round.
 * @property {(solved: Case) => Child[]} verdict
 * @property {(scene: Scene) => Child[]} reason
 * @property {string[]} stepHeadings
 * @property {(step: Record<string, bigint>, at: number) => (bigint | Child[])[]} stepCells
 * @property {Record<string, string>} legend By CSS class.
 * @property {(scene: Scene, focus: number, width: number) => SVGElement} draw `focus` is the selected step.
 * @property {(scene: Scene, depth: bigint, signal: AbortSignal) => Promise<import("./figure.js").Figure>} [tryDepth]
 *   Shows why a depth below the answer is not enough.
 */

/** @type {Record<string, View>} */
export const VIEWS = { circus, "wrong-queue": wrongQueue, autotune };
