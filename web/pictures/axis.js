// Maps a stretch of the integers to pixels. Only differences become floats, so 10^18 is as sharp as 10.

/** @param {bigint[]} values */
const least = (values) => values.reduce((a, b) => (a < b ? a : b));

/** @param {bigint[]} values */
const greatest = (values) => values.reduce((a, b) => (a > b ? a : b));

/**
 * How many of `0..length` pass a test that fails from some point on.
 * @param {number} length @param {(at: number) => boolean} passes
 */
export function countPassing(length, passes) {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {BigInt64Array} sorted @param {bigint} bound */
export const countBelow = (sorted, bound) => countPassing(sorted.length, (at) => sorted[at] < bound);

/**
 * The ends of a stretch that holds all that is `needed`, and as much of the `context` as fits in
 * about `times` that length.
 * @param {bigint[]} needed @param {bigint[]} context @param {number} times
 */
export function stretch(needed, context, times) {
  let [low, high] = [least(needed), greatest(needed)];
  const longest = times * Number(high - low) + 12;
  for (const value of context) {
    const [lower, higher] = [least([low, value]), greatest([high, value])];
    if (higher - lower <= longest) [low, high] = [lower, higher];
  }
  return [low, high];
}

export class Axis {
  /** @param {bigint[]} ends @param {number} left @param {number} right */
  constructor([low, high], left, right) {
    if (low === high) [low, high] = [low - 1n, high + 1n];
    this.low = low;
    this.high = high;
    this.left = left;
    this.pixelsPerUnit = (right - left) / Number(high - low);
  }

  /** @param {bigint} value */
  x(value) {
    return this.left + Number(value - this.low) * this.pixelsPerUnit;
  }

  /** @param {bigint} value */
  holds(value) {
    return this.low <= value && value <= this.high;
  }

  /**
   * The values in view, less those within `gap` pixels of the one before.
   * @param {BigInt64Array} sorted @param {number} gap
   */
  visible(sorted, gap) {
    const stride = BigInt(Math.ceil(gap / this.pixelsPerUnit));
    const values = [];
    let at = countBelow(sorted, this.low);
    for (; at < sorted.length && sorted[at] <= this.high; at = countBelow(sorted, sorted[at] + stride)) {
      values.push(sorted[at]);
    }
    return values;
  }

  /** A value without the leading thousands that all in view share, if it is long. @param {bigint} value */
  name(value) {
    const [text, low, high] = [value, this.low, this.high].map(String);
    let kept = 3;
    while (low.slice(0, -kept) !== high.slice(0, -kept)) kept += 3;
    const isShortened = text.length > Math.max(9, kept + 2) && this.holds(value);
    return isShortened ? `${value < 0n ? "-" : ""}…${text.slice(-kept)}` : text;
  }
}
