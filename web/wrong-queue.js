// Wrong Queue: one row for each pop of a page of steps, earliest on top, with the answer traced down them.

import { Axis, countBelow, countPassing, stretch } from "./axis.js";
import { counted, phrase } from "./dom.js";
import { HEIGHT, Sketch, widthOf } from "./sketch.js";
import { PAGE } from "./table.js";

/** @typedef {import("./results.js").Scene} Scene */
/** @typedef {{pops: bigint, index: bigint, y: number, kind: string}} Row */

const TOP = 46;
const CELL_HEIGHT = 26;

export const headings = ["index", "number there"];
export const legend = { accent: "the number, traced", warm: "place that each pop deletes" };

/** @param {bigint} pops */
const popCount = (pops) => `${pops} pop${pops === 1n ? "" : "s"}`;

/** @param {Scene} scene */
export function caption({ query, answer, steps: [{ pops }] }) {
  const reason =
    answer === query
      ? phrase`Nothing ahead of it has been deleted, so it has not moved.`
      : phrase`It began at index ${answer}. Each pop moved it forward by the number of deleted places ahead of it.`;
  return [phrase`After ${pops} pop${pops === 1n ? "" : "s"}, index ${query} holds ${answer}`, reason];
}

/**
 * The number at `index` after `pops`, by undoing each pop.
 * @param {BigInt64Array} deleted @param {bigint} index @param {bigint} pops
 */
function numberAt(deleted, index, pops) {
  for (let undone = 0n; undone < pops; undone++) {
    index += BigInt(countPassing(deleted.length, (at) => deleted[at] - BigInt(at) <= index));
  }
  return index;
}

/** @param {Scene} scene @param {number} focus @param {number} width */
export function draw({ list: deleted, answer, steps, truncated }, focus, width) {
  const page = focus - (focus % PAGE);
  const shown = steps.slice(page, page + PAGE).reverse();
  const pitch = Math.min(125, (HEIGHT - TOP - 26) / (shown.length - 1));
  const rows = shown.map((step, at) => {
    return {
      pops: step.pops,
      index: step.index,
      y: TOP + at * pitch,
      kind: step === steps[focus] ? "focus" : "",
    };
  });
  const sketch = new Sketch(width);

  // Cells need room for their numbers, and for every place that the trace passes.
  const margin = widthOf(popCount(rows[rows.length - 1].pops)) + 16;
  const cell = Math.max(width < 500 ? 30 : 44, widthOf(`${answer}0`) + 10);
  const places = BigInt(Math.floor((width - margin) / cell));
  const [nearest, furthest] = [rows[rows.length - 1].index, rows[0].index];
  if (!truncated && furthest - nearest + 2n < places) {
    const spare = places - (furthest - nearest);
    const low = furthest < places ? 1n : nearest - spare / 2n;
    const axis = new Axis([low, low + places - 1n], margin + cell / 2, width - cell / 2);
    drawCells(sketch, axis, rows, deleted);
  } else {
    drawLines(sketch, stretch([nearest, furthest], [1n], 1.5), rows, deleted);
  }
  return sketch.element;
}

/**
 * The queue itself, a number in each place.
 * @param {Sketch} sketch @param {Axis} axis @param {Row[]} rows @param {BigInt64Array} deleted
 */
function drawCells(sketch, axis, rows, deleted) {
  const width = axis.pixelsPerUnit - 4;
  const places = Array.from({ length: Number(axis.high - axis.low) + 1 }, (_, at) => axis.low + BigInt(at));
  const isDeleted = (/** @type {bigint} */ place) => deleted[countBelow(deleted, place)] === place;
  const margin = (axis.left - axis.pixelsPerUnit / 2 - 8) / 2;
  sketch.label("", "index", [margin, 16]);
  for (const place of places)
    sketch.label(isDeleted(place) ? "warm" : "", axis.name(place), [axis.x(place), 16]);

  rows.forEach(({ pops, index, y, kind }, at) => {
    sketch.label(kind && "strong", popCount(pops), [margin, y]);
    for (const place of places) {
      const x = axis.x(place);
      const state = place === index ? `traced ${kind}` : isDeleted(place) ? "deleted" : "";
      sketch.shape(`cell ${state}`, "rect", {
        x: x - width / 2,
        y: y - CELL_HEIGHT / 2,
        width,
        height: CELL_HEIGHT,
        rx: 6,
      });
      sketch.label(`cell ${state}`, String(numberAt(deleted, place, pops)), [x, y]);
    }
    const next = rows[at + 1];
    if (!next) return;
    const [top, bottom, toX] = [y + CELL_HEIGHT / 2, next.y - CELL_HEIGHT / 2, axis.x(next.index)];
    sketch.path(
      "accent",
      `M${axis.x(index)} ${top} C${axis.x(index)} ${bottom} ${toX} ${top} ${toX} ${bottom}`,
    );
  });
}

/**
 * The queue as a line, for numbers too long or too far apart for cells. What lies ahead of `ends` is
 * squeezed in on the left.
 * @param {Sketch} sketch @param {bigint[]} ends @param {Row[]} rows @param {BigInt64Array} deleted
 */
function drawLines(sketch, ends, rows, deleted) {
  const { width } = sketch;
  const cut = ends[0] > 1n ? width * 0.28 : 0;
  const axis = new Axis(ends, cut + 30, width - 36);
  const parts = cut ? [new Axis([1n, ends[0] - 1n], 2, cut), axis] : [axis];
  const marks = parts.flatMap((part) => part.visible(deleted, 5).map((place) => part.x(place)));
  if (cut) sketch.label("warm", `${counted(countBelow(deleted, ends[0]))} deleted before the break`, [0, 10]);
  for (const { y } of rows) {
    sketch.path("plain", `M0 ${y} H${cut + 6} m${cut && 10} 0 H${width}`);
    if (cut) sketch.path("muted", `M${cut + 4} ${y + 6} l4 -12 m6 12 l4 -12`);
    sketch.path("warm", marks.map((x) => `M${x} ${y - 4} v8`).join(""));
  }
  sketch.path("accent", `M${rows.map(({ index, y }) => `${axis.x(index)} ${y}`).join("L")}`);
  rows.forEach(({ pops, index, y, kind }, at) => {
    const x = axis.x(index);
    const where = `index ${axis.name(index)}`;
    const aside = widthOf(where) / 2 + 8;
    sketch.shape(`badge ${kind}`, "circle", { cx: x, cy: y, r: 6 });
    sketch.label(kind && "strong", popCount(pops), [0, y - 16]);
    sketch.label("accent", where, [x - aside, y - 16], [x + aside, y + 16]);
    const next = rows[at + 1];
    if (!next) return;
    const move = String(next.index - index);
    sketch.label("warm", move, [(x + axis.x(next.index) + widthOf(move)) / 2 + 14, (y + next.y) / 2 + 2]);
  });
}
