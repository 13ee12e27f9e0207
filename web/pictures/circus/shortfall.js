// Circus from too small a depth: all that the acrobat can still reach, and the gap that stops her.

import { phrase } from "../../base/dom.js";
import { several } from "../../base/words.js";
import { Axis, countBelow, stretch } from "../axis.js";
import { HEIGHT, Sketch, widthOf } from "../sketch.js";
import { findReach } from "./reach.js";

/** @typedef {import("../views.js").Scene} Scene */

/**
 * She gets as far as `limit`, and `next` is the first rope beyond it, or else the target.
 * @typedef {import("./reach.js").Reach & {start: bigint, target: bigint, limit: bigint, next: bigint}} Shortfall
 */

const CEILING = 46;
const FLOOR = HEIGHT - 66;
const DEEPEST = FLOOR - 36;
/** The height of the bar for her reach. */
const EXTENT = HEIGHT - 32;
const MARGIN = 36;
/** With more ropes in view than this, only the selected one is labelled. */
const MOST_LABELLED = 24;

const LEGEND = {
  accent: "her deepest hold on a rope",
  reach: "all that she can reach",
  danger: "the gap that stops her",
  plain: "rope out of reach",
  warm: "target",
};

/**
 * @param {Scene} scene @param {bigint} depth Less than the answer. @param {AbortSignal} signal
 * @returns {Promise<import("../figure.js").Figure>}
 */
export async function tryDepth(scene, depth, signal) {
  const { list, query: start, parameter: target } = scene;
  const reach = await findReach(list, start, depth, signal);
  const { ropes, depths, first, last, best } = reach;
  const shortfall = {
    ...reach,
    start,
    target,
    limit: ropes[best] + depths[best],
    next: ropes[last + 1] ?? target,
  };
  /** @param {number} row */
  function cells(row) {
    const [rope, held] = [ropes[first + row], depths[first + row]];
    return [phrase`${rope === start ? "query" : "rope"} ${rope}`, held, rope + held];
  }
  return {
    reason: reason(scene, depth, shortfall),
    legend: LEGEND,
    title: "Ropes within reach",
    note: "",
    rows: { headings: ["holds", "depth", "swings to"], length: last - first + 1, cells },
    firstStep: best - first,
    draw: (row, width) => draw(shortfall, first + row, width),
  };
}

/** @param {Scene} scene @param {bigint} depth @param {Shortfall} shortfall */
function reason({ answer, steps }, depth, { ropes, depths, first, last, best, start, target, limit, next }) {
  const landing = steps[1]?.rope ?? target;
  const isSameSwing = ropes[best] === start && next === landing;
  const others = first === last ? "no other rope" : `only ${several(last - first, "other rope")}`;
  const gap = phrase`${next - limit} short of the ${next === target ? "target" : "rope"} at ${next}`;
  return [
    ...(isSameSwing
      ? []
      : phrase`The route's first swing, to ${landing}, now falls ${answer - depth} short. `),
    ...phrase`From depth ${depth} she can get to ${others}, whichever way she goes. `,
    ...phrase`Her furthest swing, from ${ropes[best]} at depth ${depths[best]}, ends at ${limit}: `,
    ...gap,
    ". Less depth never reaches further",
    ...(depth + 1n === answer ? phrase`, so ${answer} is the least.` : ["."]),
  ];
}

/** @param {Shortfall} shortfall @param {number} focus The place of the selected rope. @param {number} width */
function draw(shortfall, focus, width) {
  const { ropes, depths, first, last, best, start, target, limit, next } = shortfall;
  const swingEnd = ropes[focus] + depths[focus];
  const neighbours = ropes.subarray(Math.max(0, focus - 4), focus + 1).toReversed();
  const context = [next, start, ropes[first], target, ...neighbours];
  const ends = stretch([ropes[focus], focus === best ? next : swingEnd], context, width / 130);
  const axis = new Axis(ends, MARGIN, width - MARGIN);
  const inView = axis.visible(ropes, 7).map((rope) => countBelow(ropes, rope));
  const isHeld = (/** @type {number} */ at) => first <= at && at <= last;
  const foremost = [focus, best, countBelow(ropes, start)].filter((at) => axis.holds(ropes[at]));
  const holds = [...new Set([...foremost, ...inView.filter(isHeld)])];
  const deepest = Math.max(1, ...holds.map((at) => Number(depths[at])));
  const x = (/** @type {number} */ at) => axis.x(ropes[at]);
  const drop = (/** @type {number} */ at) => ((DEEPEST - CEILING) * Number(depths[at])) / deepest;
  const radius = (/** @type {number} */ at) => Math.min(Number(depths[at]) * axis.pixelsPerUnit, 100 * width);
  const sketch = new Sketch(width);

  for (const at of holds)
    sketch.path(
      "reach",
      `M${x(at) - radius(at)} ${CEILING} a${radius(at)} ${drop(at)} 0 0 0 ${2 * radius(at)} 0`,
    );
  const unreached = inView.filter((at) => !isHeld(at));
  sketch.path("plain", unreached.map((at) => `M${x(at)} ${CEILING} V${FLOOR}`).join(""));
  for (const at of holds) {
    sketch.path(ropes[at] === start ? "held dashed" : "held", `M${x(at)} ${CEILING} v${drop(at)}`);
    sketch.shape("dot", "circle", { cx: x(at), cy: CEILING + drop(at), r: at === focus ? 7 : 4 });
  }
  sketch.path("ceiling", `M0 ${CEILING} H${width}`);
  const arc = `a${radius(focus)} ${drop(focus)} 0 0 0 ${radius(focus)} ${-drop(focus)}`;
  sketch.path("accent", `M${x(focus)} ${CEILING + drop(focus)} ${arc}`);
  if (drop(focus) > 16) sketch.arrowhead("accent", axis.x(swingEnd), CEILING + 3, 0, -1);
  if (axis.holds(target)) sketch.shape("warm dot", "circle", { cx: axis.x(target), cy: CEILING, r: 6 });

  /** @param {string} kind @param {bigint} position */
  function name(kind, position) {
    const centre = axis.x(position);
    sketch.label(kind, axis.name(position), [centre, CEILING - 17], [centre, CEILING - 34]);
  }
  if (axis.holds(limit) && axis.holds(next)) {
    drawGap(sketch, axis.x(limit), axis.x(next), `${next - limit} short`);
    name(next === target ? "warm" : "strong", next);
    if (limit !== ropes[best]) name("danger", limit);
  }
  if (axis.holds(target) && target !== next) name("warm", target);
  const isCrowded = inView.length > MOST_LABELLED;
  for (const at of isCrowded ? [focus] : holds) {
    const text = at === focus || ropes[at] === start ? `depth ${depths[at]}` : String(depths[at]);
    name("strong", ropes[at]);
    sketch.label("accent", text, [x(at), CEILING + drop(at) + 19]);
  }
  for (const at of isCrowded ? [] : unreached) if (ropes[at] !== next) name("", ropes[at]);
  if (!axis.holds(target)) sketch.label("warm", `${target} →`, [width, EXTENT + 18]);
  drawExtent(sketch, axis, shortfall);
  return sketch.element;
}

/** Marks the stretch between two pixels that no swing crosses. @param {Sketch} sketch @param {number} from @param {number} to @param {string} text */
function drawGap(sketch, from, to, text) {
  sketch.shape("danger gap", "rect", {
    x: from,
    y: CEILING,
    width: Math.max(to - from, 2),
    height: FLOOR - CEILING,
  });
  sketch.path("danger", `M${from} ${FLOOR - 5} v10 m0 -5 H${to} m0 -5 v10`);
  const fitsBeside = to + widthOf(text) + 16 < sketch.width;
  const x = fitsBeside ? to + widthOf(text) / 2 + 8 : from - widthOf(text) / 2 - 8;
  sketch.label("danger", text, [x, FLOOR]);
}

/**
 * A bar under all that she can reach. An arrowhead shows that it goes on beyond the picture.
 * @param {Sketch} sketch @param {Axis} axis @param {Shortfall} shortfall
 */
function drawExtent(sketch, axis, { ropes, first, limit }) {
  const from = Math.max(axis.x(ropes[first]), 0);
  const to = Math.min(axis.x(limit), sketch.width);
  sketch.path("accent extent", `M${from} ${EXTENT} H${to}`);
  if (from === 0) sketch.arrowhead("accent", from, EXTENT, -1, 0);
  if (to === sketch.width) sketch.arrowhead("accent", to, EXTENT, 1, 0);
  sketch.label("accent", "her reach", [(from + to) / 2, EXTENT + 18]);
}
