// Circus: every rope that the acrobat can get to from one start, in O(N log N) time.
//
// A deeper hold can make every swing that a shallower one can, so only each rope's deepest hold matters.
// A swing's length is her next depth, and is at most her present one. So if swings are tried from the longest
// to the shortest, the first to arrive at a rope gives its deepest hold.

import { pause } from "../../base/state.js";
import { countBelow } from "../axis.js";
import { Heap } from "./heap.js";

/**
 * She passes every rope between two that she can hold, so those that she can hold are a run.
 * @typedef {object} Reach
 * @property {BigInt64Array} ropes The distinct ropes in order, with the one that she starts on.
 * @property {BigInt64Array} depths Her deepest hold on each rope of the run.
 * @property {number} first The place of the run's first rope.
 * @property {number} last The place of its last.
 * @property {number} best The place of the rope from which she swings furthest towards the target.
 */

/** The page gets a turn to respond after this many swings. */
const SWINGS_IN_A_TURN = 20_000;

/**
 * @param {BigInt64Array} sorted The ropes, perhaps with repeats.
 * @param {bigint} start @param {bigint} startDepth @param {AbortSignal} [signal]
 * @returns {Promise<Reach>}
 */
export async function findReach(sorted, start, startDepth, signal) {
  const ropes = distinctWith(sorted, start);
  const depths = new BigInt64Array(ropes.length);
  const origin = countBelow(ropes, start);
  const reach = { ropes, depths, first: origin, last: origin, best: origin };
  /** For each hold and direction, the longest swing that is still to be tried. @type {Heap<{length: bigint, from: number, to: number}>} */
  const swings = new Heap();
  const hasArrivedFrom = { left: new Uint8Array(ropes.length), right: new Uint8Array(ropes.length) };

  /** @param {number} from @param {number} to */
  function addSwing(from, to) {
    if (from !== to)
      swings.push({ length: from < to ? ropes[to] - ropes[from] : ropes[from] - ropes[to], from, to });
  }

  /** @param {number} at @param {bigint} depth */
  function hold(at, depth) {
    depths[at] = depth;
    reach.first = Math.min(reach.first, at);
    reach.last = Math.max(reach.last, at);
    if (ropes[at] + depth > ropes[reach.best] + depths[reach.best]) reach.best = at;
    addSwing(at, countBelow(ropes, ropes[at] - depth));
    addSwing(at, countBelow(ropes, ropes[at] + depth + 1n) - 1);
  }

  hold(origin, startDepth);
  let tried = 0;
  for (let swing = swings.pop(); swing; swing = swings.pop()) {
    if (++tried % SWINGS_IN_A_TURN === 0) await pause(0, signal);
    const { length, from, to } = swing;
    const hasArrived = from < to ? hasArrivedFrom.left : hasArrivedFrom.right;
    // An earlier swing from this side started further off, so it does better at the nearer ropes too.
    if (hasArrived[to]) continue;
    hasArrived[to] = 1;
    if (depths[to] === 0n) hold(to, length);
    addSwing(from, from < to ? to - 1 : to + 1);
  }
  return reach;
}

/** The distinct values of a sorted list and one more value, in order. @param {BigInt64Array} sorted @param {bigint} extra */
function distinctWith(sorted, extra) {
  const all = new BigInt64Array(sorted.length + 1);
  const place = countBelow(sorted, extra);
  all.set(sorted.subarray(0, place));
  all[place] = extra;
  all.set(sorted.subarray(place), place + 1);
  let count = 1;
  for (let at = 1; at < all.length; at++) if (all[at] !== all[count - 1]) all[count++] = all[at];
  return all.subarray(0, count);
}
