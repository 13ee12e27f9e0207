// Circus: the ceiling from the side, with a page of the route's swings.

import { phrase } from "../../base/dom.js";
import { several } from "../../base/words.js";
import { Axis, countBelow, stretch } from "../axis.js";
import { HEIGHT, NARROW, PAGE, Sketch, widthOf } from "../sketch.js";

export { tryDepth } from "./shortfall.js";

/** @typedef {import("../views.js").Scene} Scene */

const CEILING = 46;
const FLOOR = HEIGHT - 20;
const DEEPEST = FLOOR - 44;
/** Depths only shrink along a route. Holds this many times deeper than the selected one would dwarf it. */
const ZOOM = 6n;

export const statement =
  "An acrobat must cross to the target on ropes that hang from a ceiling. Holding one at some depth, she can " +
  "swing that far either way, and the swing's length is her depth on the next. Each query hangs one more " +
  "rope for her to start on. Its answer is the least depth from which she can get there.";
export const hints = {
  target: "The position that she must reach.",
  ropes: "Positions from 0, below the target.",
  queries: "Positions to start from, in the same range.",
};
export const listNoun = "rope";
export const answerHeading = "depth";
export const hasCeiling = true;
export const stepHeadings = ["holds", "depth"];
export const legend = {
  accent: "route (depths not to scale)",
  reach: "reach at the selected step",
  plain: "rope",
  warm: "target",
};

/** @param {Record<string, bigint>} step @param {number} at */
export const stepCells = ({ rope, depth }, at) => [phrase`${at === 0 ? "query" : "rope"} ${rope}`, depth];

/** @param {import("../views.js").Case} solved */
export const verdict = ({ query, answer }) => phrase`Query ${query} needs depth ${answer}`;

/** @param {Scene} scene */
export function reason({ parameter: target, steps, truncated }) {
  const ropes = `${truncated ? "more than " : ""}${several(steps.length - 1, "rope")}`;
  const way = steps.length === 1 ? "in one swing" : `by way of ${ropes}`;
  return phrase`The acrobat reaches the target at ${target} ${way}. No swing is longer than her depth.`;
}

/**
 * The steps to draw, from `first` to before `end`: those of the selected one's page that are of a size with it.
 * @param {Scene["steps"]} steps @param {number} focus @param {number} width
 */
function stepsInView(steps, focus, width) {
  const size = width < NARROW ? PAGE / 2 : PAGE;
  const page = focus - (focus % size);
  const first = steps.findIndex(({ depth }, at) => at >= page && depth <= ZOOM * steps[focus].depth);
  // The next page's first hold is where this page's last swing lands.
  return { first, end: Math.min(page + size + 1, steps.length) };
}

/** @param {Scene} scene @param {number} focus @param {number} width */
export function draw({ list: ropes, parameter: target, steps, truncated }, focus, width) {
  const { first, end } = stepsInView(steps, focus, width);
  const holds = steps.slice(first, end);
  const arrives = !truncated && end === steps.length;
  const route = holds.map(({ rope }) => rope);
  const before = countBelow(ropes, route[0]);
  // A narrow picture has no room to spare for ropes that are off the route.
  const context = width < NARROW ? [] : [target, ...ropes.subarray(Math.max(0, before - 4), before + 4)];
  const axis = new Axis(stretch(arrives ? [...route, target] : route, context, 1.3), 36, width - 36);
  const y = depthScale(holds.map(({ depth }) => depth));
  const points = holds.map(({ rope, depth }) => [axis.x(rope), y(depth)]);
  const sketch = new Sketch(width);

  const [focusX, focusY] = points[focus - first];
  const reach = Math.min(Number(steps[focus].depth) * axis.pixelsPerUnit, 100 * width);
  sketch.path("reach", `M${focusX - reach} ${CEILING} a${reach} ${focusY - CEILING} 0 0 0 ${2 * reach} 0`);
  const others = axis.visible(ropes, 7);
  const isCrowded = others.length > 24;
  const lines = others.map((rope) => `M${axis.x(rope)} ${CEILING} V${FLOOR}`);
  sketch.path(isCrowded ? "plain faint" : "plain", lines.join(""));
  points.forEach(([x, bottom], at) => {
    sketch.path(first + at === 0 ? "held dashed" : "held", `M${x} ${CEILING} V${bottom}`);
    if (at > 0) drawSwing(sketch, points[at - 1], points[at]);
  });
  sketch.path("ceiling", `M0 ${CEILING} H${width}`);

  if (axis.holds(target)) {
    const x = axis.x(target);
    const [fromX, fromY] = points[points.length - 1];
    if (arrives) {
      sketch.path(
        "accent",
        `M${fromX} ${fromY} A${x - fromX} ${fromY - CEILING - 12} 0 0 0 ${x} ${CEILING + 12}`,
      );
      sketch.arrowhead("accent", x, CEILING + 7, 0, -1);
    }
    sketch.shape("warm dot", "circle", { cx: x, cy: CEILING, r: 6 });
    sketch.label("warm", axis.name(target), [x, CEILING - 17]);
  } else {
    sketch.label("warm", `${target} →`, [width, FLOOR + 12]);
  }

  const focusFirst = [...new Set([focus - first, ...holds.keys()])];
  for (const at of focusFirst)
    sketch.badge(first + at === focus ? "focus" : "", String(first + at + 1), points[at]);
  for (const at of focusFirst) {
    const [x, bottom] = points[at];
    sketch.label("strong", axis.name(route[at]), [x, CEILING - 17], [x, CEILING - 34]);
    const { depth } = holds[at];
    const text = holds.length <= 4 || first + at === focus ? `depth ${depth}` : String(depth);
    const aside = widthOf(text) / 2 + 16;
    sketch.label("accent", text, [x, bottom + 22], [x + aside, bottom - 12], [x - aside, bottom - 12]);
  }
  if (!isCrowded) {
    for (const rope of others.filter((other) => !route.includes(other))) {
      sketch.label("", axis.name(rope), [axis.x(rope), CEILING - 17]);
    }
  }
  return sketch.element;
}

/**
 * Maps depths to heights in the picture. Unequal ones are set further apart than they are, or a
 * route that turns back would hide itself.
 * @param {bigint[]} depths Deepest first.
 */
function depthScale(depths) {
  const levels = [...new Set(depths)].reverse();
  const gap = Math.min(64, 190 / levels.length);
  const toScale = DEEPEST - CEILING - gap * (levels.length - 1);
  return (/** @type {bigint} */ depth) =>
    CEILING + gap * levels.indexOf(depth) + (toScale * Number(depth)) / Number(depths[0]);
}

/**
 * A sagging curve from one hold to the next.
 * @param {Sketch} sketch @param {number[]} from @param {number[]} to
 */
function drawSwing(sketch, [fromX, fromY], [toX, toY]) {
  const [dx, dy] = [toX - fromX, toY - fromY];
  const sag = Math.min(20, Math.abs(dx) / 9);
  sketch.path("accent", `M${fromX} ${fromY} q${dx / 2} ${dy / 2 + 2 * sag} ${dx} ${dy}`);
  if (Math.hypot(dx, dy) > 36) sketch.arrowhead("accent", fromX + dx / 2, fromY + dy / 2 + sag, dx, dy);
}
