// Circus: the ceiling from the side, with a page of the route's swings.

import { Axis, countBelow, stretch } from "./axis.js";
import { counted, phrase } from "./dom.js";
import { HEIGHT, Sketch, widthOf } from "./sketch.js";
import { PAGE } from "./table.js";

/** @typedef {import("./results.js").Scene} Scene */

const CEILING = 46;
const FLOOR = HEIGHT - 20;
const DEEPEST = FLOOR - 44;
/** Depths only shrink along a route. Holds this many times deeper than the selected one would dwarf it. */
const ZOOM = 6n;

export const headings = ["start", "least depth"];
export const legend = {
  accent: "route (depths not to scale)",
  reach: "reach at the selected step",
  plain: "rope",
  warm: "target",
};

/** @param {Scene} scene */
export function caption({ query, answer, parameter: target, steps, truncated }) {
  const ropes = `${truncated ? "more than " : ""}${counted(steps.length - 1)} other rope${steps.length > 2 ? "s" : ""}`;
  const way = steps.length === 1 ? "in one swing" : `by way of ${ropes}`;
  return [
    phrase`From ${query}, she needs depth ${answer}`,
    phrase`She reaches the target at ${target} ${way}. No swing is longer than her depth, and its length is her next depth.`,
  ];
}

/** @param {Scene} scene @param {number} focus @param {number} width */
export function draw({ list: ropes, parameter: target, steps, truncated }, focus, width) {
  const page = focus - (focus % PAGE);
  const first = steps.findIndex(({ depth }, at) => at >= page && depth <= ZOOM * steps[focus].depth);
  // The next page's first hold is where this page's last swing lands.
  const holds = steps.slice(first, page + PAGE + 1);
  const arrives = !truncated && first + holds.length === steps.length;
  const route = holds.map(({ rope }) => rope);
  const before = countBelow(ropes, route[0]);
  const context = [target, ...ropes.subarray(Math.max(0, before - 4), before + 4)];
  const axis = new Axis(stretch(arrives ? [...route, target] : route, context, 1.5), 36, width - 36);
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
