// What the page shows of the selected query: a sentence, a picture, and a table of the picture's steps.

import { counted } from "../base/words.js";

/** @typedef {{headings: string[], length: number, cells: (at: number) => (bigint | import("../base/dom.js").Child[])[]}} Rows */

/**
 * @typedef {object} Figure
 * @property {import("../base/dom.js").Child[]} reason
 * @property {Record<string, string>} legend By CSS class.
 * @property {string} title The table's.
 * @property {string} note Stands beside the title.
 * @property {Rows} rows
 * @property {number} firstStep The row that is selected until the user picks another.
 * @property {(step: number, width: number) => SVGElement} draw
 */

/**
 * The figure of the server's explanation. It opens on the step that holds the query.
 * @param {import("./views.js").View} view @param {import("./views.js").Scene} scene @returns {Figure}
 */
export function figureOf(view, scene) {
  const { steps, truncated } = scene;
  return {
    reason: view.reason(scene),
    legend: view.legend,
    title: "Steps",
    note: truncated ? `Only the ${view.isTracedBack ? "last" : "first"} ${counted(steps.length)}` : "",
    rows: { headings: view.stepHeadings, length: steps.length, cells: (at) => view.stepCells(steps[at], at) },
    firstStep: view.isTracedBack ? steps.length - 1 : 0,
    draw: (step, width) => view.draw(scene, step, width),
  };
}
