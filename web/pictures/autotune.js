// Autotune: the good frequencies on an axis, and above it each nearby sample with its shift.

import { phrase } from "../base/dom.js";
import { Axis, countBelow, stretch } from "./axis.js";
import { HEIGHT, Sketch, widthOf } from "./sketch.js";

/** @typedef {import("./views.js").Scene} Scene */

const MOST_SAMPLES = 6;
/** How far along the batch, each way, to look for samples that fall in view. */
const LOOK_AROUND = 100_000;

export const statement =
  "A singer's samples must each be moved onto one of a list of good frequencies. Each query is a sample, and its " +
  "answer is the shift that takes it to the nearest frequency: positive for up, negative for down. If two are " +
  "equally near, it shifts up.";
export const hints = {
  frequencies: "Where a query may end up.",
  queries: "The samples to shift, in the same unit.",
};
export const listNoun = "frequency";
export const answerHeading = "shift";
/** @type {import("./views.js").View["moreColumns"]} */
export const moreColumns = { nearest: ({ query, answer }) => query + answer };
export const stepHeadings = ["frequency", "shift"];
export const legend = {
  accent: "query and its shift",
  muted: "other queries",
  warm: "frequency",
  reach: "queries here go to the same frequency",
};

/** @param {Record<string, bigint>} step */
export const stepCells = ({ frequency, shift }) => [frequency, shift];

/** @param {bigint} shift */
const signed = (shift) => (shift > 0n ? `+${shift}` : String(shift));

/** @param {import("./views.js").Case} solved */
export function verdict({ query, answer }) {
  if (answer === 0n) return phrase`Query ${query} needs no shift`;
  return answer > 0n
    ? phrase`Query ${query} shifts up by ${answer}`
    : phrase`Query ${query} shifts down by ${-answer}`;
}

/** @param {Scene} scene */
export function reason({ answer, steps: [chosen, other] }) {
  if (answer === 0n) return ["It is one of the frequencies already."];
  const nearest = phrase`The nearest frequency is ${chosen.frequency}. `;
  if (!other) return [...nearest, "There is none on the other side."];
  const why = other.shift === -answer ? "is just as near, but a tie shifts up" : "is further away";
  return [...nearest, ...phrase`On the other side, ${other.frequency} ${why}.`];
}

/**
 * The places in the batch of the selected sample and of others in view, lowest sample first.
 * @param {Scene} scene @param {Axis} axis
 */
function samplesInView({ queries, answers, query, at: selected }, axis) {
  const places = new Map([[query, selected]]);
  const end = Math.min(queries.length, selected + LOOK_AROUND);
  for (let at = Math.max(0, selected - LOOK_AROUND); at < end && places.size < MOST_SAMPLES; at++) {
    const isInView = axis.holds(queries[at]) && axis.holds(queries[at] + answers[at]);
    if (isInView && !places.has(queries[at])) places.set(queries[at], at);
  }
  return [...places.values()].sort((a, b) => Number(queries[a] - queries[b]));
}

/** @param {Scene} scene @param {number} focus @param {number} width */
export function draw(scene, focus, width) {
  const { list: frequencies, queries, answers, query, steps, at: selected } = scene;
  const [chosen, other] = steps.map(({ frequency }) => frequency);
  const below = frequencies[countBelow(frequencies, chosen) - 1];
  const above = frequencies[countBelow(frequencies, chosen + 1n)];
  const needed = [query, ...(other === undefined ? [] : [other]), chosen];
  const neighbours = [below, above].filter((frequency) => frequency !== undefined);
  const first = Math.max(0, selected - MOST_SAMPLES);
  const nearby = Array.from(queries.subarray(first, selected + MOST_SAMPLES), (sample, at) => [
    sample,
    sample + answers[first + at],
  ]);
  const context = [...nearby.flat(), ...neighbours];
  const ends = stretch(query === chosen ? [chosen, ...neighbours] : needed, context, width / 140);
  const axis = new Axis(ends, 44, width - 44);
  const samples = samplesInView(scene, axis);
  const baseline = HEIGHT - 48;
  const pitch = baseline / (samples.length + 1);
  const sketch = new Sketch(width);

  const border = (/** @type {bigint} */ neighbour) =>
    Math.max(0, Math.min((axis.x(neighbour) + axis.x(chosen)) / 2, width));
  const [from, to] = [below === undefined ? 0 : border(below), above === undefined ? width : border(above)];
  sketch.path("reach", `M${from} ${baseline} V1 H${to} V${baseline}`);
  sketch.path("ceiling", `M0 ${baseline} H${width}`);
  const marked = new Set([steps[focus].frequency, ...needed.slice(1), ...axis.visible(frequencies, 10)]);
  for (const frequency of marked) {
    const x = axis.x(frequency);
    const isFocus = frequency === steps[focus].frequency;
    sketch.path(isFocus ? "warm" : "warm faint", `M${x} 12 V${baseline}`);
    sketch.shape("warm dot", "circle", { cx: x, cy: baseline, r: isFocus ? 7 : 5 });
    sketch.label("warm", axis.name(frequency), [x, baseline + 21], [x, baseline + 38]);
  }

  /** @param {string} kind @param {bigint} sample @param {bigint} shift @param {number} y */
  function drawShift(kind, sample, shift, y) {
    const [start, end] = [axis.x(sample), axis.x(sample + shift)];
    sketch.path(kind, `M${start} ${y} H${end - 4 * Math.sign(end - start)}`);
    if (Math.abs(end - start) > 14) sketch.arrowhead(kind, end, y, end - start, 0);
    sketch.label(kind, signed(shift), [(start + end) / 2, y - 16], [(start + end) / 2, y - 32]);
  }
  samples.forEach((at, lane) => {
    const y = (lane + 1) * pitch;
    const [x, name] = [axis.x(queries[at]), axis.name(queries[at])];
    const kind = at === selected ? "accent" : "muted";
    drawShift(kind, queries[at], answers[at], y);
    if (at === selected && steps[1]) drawShift("muted dashed", query, steps[1].shift, y);
    sketch.shape(`${kind} dot`, "circle", { cx: x, cy: y, r: at === selected ? 6 : 4 });
    // Another sample's name stands at its arrow's tail, if it fits there.
    const tail = x + (widthOf(name) / 2 + 10) * (answers[at] > 0n ? -1 : 1);
    const fits = at !== selected && Math.min(tail, width - tail) > widthOf(name) / 2;
    sketch.label(at === selected ? "strong" : kind, name, fits ? [tail, y] : [x, y + 17]);
  });
  return sketch.element;
}
