// Wrong Queue: one row for each pop of a page of steps, earliest on top, with the answer traced down them.

import { phrase } from "../base/dom.js";
import { counted, several } from "../base/words.js";
import { Axis, countBelow, countPassing, stretch } from "./axis.js";
import { HEIGHT, NARROW, PAGE, Sketch, widthOf } from "./sketch.js";

/** @typedef {import("./views.js").Scene} Scene */
/** The queue after some pops. `isLast` if no pop follows. @typedef {{pops: bigint, index: bigint, y: number, kind: string, isLast: boolean}} Row */

const TOP = 62;
const CELL_HEIGHT = 26;

export const statement =
  "A queue holds 1, 2, 3, … without end. Its pop is faulty: it deletes the numbers at certain indices, all at " +
  "once, and the rest close up. Each query is an index, and its answer is the number that stands there after the " +
  "given number of pops.";
export const hints = {
  pops: "One number, or one for each query.",
  indices: "What each pop deletes. The front is index 1.",
  queries: "Indices to look at afterwards.",
};
export const listNoun = "index";
export const answerHeading = "number there";
export const isTracedBack = true;
export const stepHeadings = ["pops", "index"];
export const legend = { accent: "the number, traced", warm: "index that the next pop deletes" };

/** @param {Record<string, bigint>} step */
export const stepCells = ({ pops, index }) => [pops, index];

/** @param {bigint} pops */
const popCount = (pops) => `${pops} pop${pops === 1n ? "" : "s"}`;

/** @param {import("./views.js").Case} solved */
export const verdict = ({ query, answer, parameter: pops }) =>
  phrase`After ${pops} pop${pops === 1n ? "" : "s"}, index ${query} holds ${answer}`;

/** @param {Scene} scene */
export const reason = ({ query, answer }) =>
  answer === query
    ? phrase`Nothing ahead of it has been deleted, so it has not moved.`
    : phrase`It began at index ${answer}. Each pop moved it forward by one for each index deleted ahead of it.`;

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
  // A short last page is filled up with the steps before it.
  const first = Math.max(0, Math.min(focus - (focus % PAGE), steps.length - PAGE));
  const shown = steps.slice(first, first + PAGE);
  const pitch = Math.min(120, (HEIGHT - TOP - 26) / (shown.length - 1));
  const rows = shown.map(({ pops, index }, at) => {
    const kind = first + at === focus ? "focus" : "";
    return { pops, index, y: TOP + at * pitch, kind, isLast: first + at === steps.length - 1 };
  });
  const sketch = new Sketch(width);

  // Cells need room for their numbers, and for every index that the trace passes.
  const margin = widthOf(popCount(rows[rows.length - 1].pops)) + 16;
  const cell = Math.max(width < NARROW ? 30 : 44, widthOf(`${answer}0`) + 10);
  const room = Math.floor((width - margin) / cell);
  const nearest = rows[rows.length - 1].index;
  const furthest = rows[0].index;
  if (!truncated && furthest - nearest + 2n < room) {
    drawCells(sketch, columnsFor(deleted, nearest, furthest, room), margin, rows, deleted);
  } else {
    drawLines(sketch, stretch([nearest, furthest], width < NARROW ? [] : [1n], 1.5), rows, deleted);
  }
  return sketch.element;
}

/**
 * The index that each of `room` columns shows, or nothing where some are left out. They hold the
 * trace, and ahead of it the nearest deleted indices that there is room for.
 * @param {BigInt64Array} deleted @param {bigint} nearest @param {bigint} furthest @param {number} room
 */
function columnsFor(deleted, nearest, furthest, room) {
  /** @type {(bigint | undefined)[]} */
  const columns = [];
  let low = furthest < room ? 1n : nearest;
  let spare = room - Number(furthest - low) - 2;
  for (let at = countBelow(deleted, low) - 1; at >= 0; at--) {
    const between = low - deleted[at] - 1n;
    const added = between === 0n ? [deleted[at]] : [deleted[at], between === 1n ? low - 1n : undefined];
    spare -= added.length;
    if (spare < 0) break;
    columns.unshift(...added);
    low = deleted[at];
  }
  for (let index = furthest < room ? 1n : nearest; columns.length < room; index++) columns.push(index);
  return columns;
}

/**
 * The queue itself, a number at each index.
 * @param {Sketch} sketch @param {(bigint | undefined)[]} columns @param {number} margin
 * @param {Row[]} rows @param {BigInt64Array} deleted
 */
function drawCells(sketch, columns, margin, rows, deleted) {
  const pitch = (sketch.width - margin) / columns.length;
  const centre = (/** @type {number} */ column) => margin + (column + 0.5) * pitch;
  const isDeleted = (/** @type {bigint} */ index) => deleted[countBelow(deleted, index)] === index;
  const indices = columns.filter((index) => index !== undefined);
  noteOutOfView(sketch, deleted, indices[0], indices[indices.length - 1]);
  const labelX = (margin - 8) / 2;
  sketch.label("", "index", [labelX, TOP - 28]);
  columns.forEach((index, column) => {
    const kind = index !== undefined && isDeleted(index) ? "warm" : "";
    sketch.label(kind, String(index ?? "…"), [centre(column), TOP - 28]);
  });

  rows.forEach(({ pops, index: traced, y, kind, isLast }, at) => {
    sketch.label(kind && "strong", popCount(pops), [labelX, y]);
    columns.forEach((index, column) => {
      const x = centre(column);
      if (index === undefined) return sketch.label("", "…", [x, y]);
      const isStruck = !isLast && isDeleted(index);
      const classes = `cell ${index === traced ? `traced ${kind}` : isStruck ? "deleted" : ""}`;
      const box = {
        x: x - pitch / 2 + 2,
        y: y - CELL_HEIGHT / 2,
        width: pitch - 4,
        height: CELL_HEIGHT,
        rx: 6,
      };
      sketch.shape(classes, "rect", box);
      sketch.label(classes, String(numberAt(deleted, index, pops)), [x, y]);
    });
    const next = rows[at + 1];
    if (!next) return;
    const [fromX, top] = [centre(columns.indexOf(traced)), y + CELL_HEIGHT / 2];
    const [toX, bottom] = [centre(columns.indexOf(next.index)), next.y - CELL_HEIGHT / 2];
    sketch.path("accent", `M${fromX} ${top} C${fromX} ${bottom} ${toX} ${top} ${toX} ${bottom}`);
  });
}

/**
 * Says how many deleted indices lie outside `low` to `high`.
 * @param {Sketch} sketch @param {BigInt64Array} deleted @param {bigint} low @param {bigint} high
 */
function noteOutOfView(sketch, deleted, low, high) {
  const ahead = countBelow(deleted, low);
  const behind = deleted.length - countBelow(deleted, high + 1n);
  const more = (/** @type {number} */ count) =>
    sketch.width < NARROW
      ? `${counted(count)} deleted`
      : several(count, "more deleted index", "more deleted indices");
  if (ahead > 0) sketch.label("warm outside", `← ${more(ahead)}`, [0, 10]);
  if (behind > 0) sketch.label("warm outside", `${more(behind)} →`, [sketch.width, 10], [sketch.width, 26]);
}

/**
 * The queue as a line, for numbers too long or too far apart for cells. What lies ahead of `ends` is
 * squeezed in on the left.
 * @param {Sketch} sketch @param {bigint[]} ends @param {Row[]} rows @param {BigInt64Array} deleted
 */
function drawLines(sketch, ends, rows, deleted) {
  const { width } = sketch;
  const cut = ends[0] > 1n ? width * (width < NARROW ? 0.16 : 0.28) : 0;
  const axis = new Axis(ends, cut + 30, width - 36);
  const parts = cut ? [new Axis([1n, ends[0] - 1n], 2, cut), axis] : [axis];
  const marks = parts.flatMap((part) => part.visible(deleted, 5).map((index) => part.x(index)));
  if (cut) sketch.label("warm", `${counted(countBelow(deleted, ends[0]))} deleted before the break`, [0, 10]);
  noteOutOfView(sketch, deleted, 1n, axis.high);
  for (const { y, isLast } of rows) {
    sketch.path("plain", `M0 ${y} H${cut + 6} m${cut && 10} 0 H${width}`);
    if (cut) sketch.path("muted", `M${cut + 4} ${y + 6} l4 -12 m6 12 l4 -12`);
    if (!isLast) sketch.path("warm", marks.map((x) => `M${x} ${y - 4} v8`).join(""));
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
