// Circus from a smaller depth than the answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findReach } from "../../web/pictures/circus/reach.js";
import { labels, playground, press, rows, series, settled, shows, switchTo, type } from "./harness.js";

/**
 * The deepest hold on each rope that can be reached, found by trying every swing until none helps.
 * @param {bigint[]} ropes @param {bigint} start @param {bigint} depth
 */
function deepestHolds(ropes, start, depth) {
  const holds = new Map([[start, depth]]);
  const waiting = [start];
  for (const from of waiting) {
    for (const to of ropes) {
      const length = to < from ? from - to : to - from;
      if (length > (holds.get(from) ?? 0n) || length <= (holds.get(to) ?? 0n)) continue;
      holds.set(to, length);
      waiting.push(to);
    }
  }
  return holds;
}

test("the ropes within reach are those that trying every swing finds", async () => {
  // Each bit of `set` hangs a rope at one of these positions.
  const positions = [0n, 1n, 3n, 4n, 8n, 10n, 15n, 16n, 23n];
  for (let set = 1; set < 2 ** positions.length; set++) {
    const given = positions.filter((_, at) => (set >> at) & 1);
    for (const start of [2n, 8n, 13n, 22n]) {
      for (const depth of [0n, 2n, 5n, 7n, 12n]) {
        const { ropes, depths, first, last } = await findReach(BigInt64Array.from(given), start, depth);
        const run = Array.from(ropes.subarray(first, last + 1));
        const found = new Map(run.map((rope, at) => [rope, depths[first + at]]));
        assert.deepEqual(found, deepestHolds(given, start, depth), `${given} from ${start} at ${depth}`);
      }
    }
  }
});

test("one less than the answer shows the swing that falls short", async (t) => {
  const { page } = await playground(t, "#circus?target=100&ropes=2+9+23+44+64+74+80+91&queries=32+85");
  await press(page, "Why not 29?");
  assert.deepEqual(await rows(page, "steps"), [
    "rope 2 7 9",
    "rope 9 23 32",
    "rope 23 14 37",
    "query 32 29 61",
    "rope 44 12 56",
  ]);
  await shows(page, "#reason", /ends at 61: 3 short of the rope at 64\..* so 30 is the least\.$/);
  assert.deepEqual(await labels(page, ".danger"), ["3 short", "61"]);
  const [bar, gap] = await Promise.all(
    [".extent", ".gap"].map((part) =>
      page.locator(`#picture ${part}`).evaluate((shape) => {
        const { x, width } = /** @type {SVGGraphicsElement} */ (shape).getBBox();
        return { from: Math.round(x), to: Math.round(x + width) };
      }),
    ),
  );
  assert.equal(bar.to, gap.from, "the bar for her reach ends where the gap starts");

  await page.press("#depth-slider", "Home");
  await shows(page, "#reason", "From depth 0 she can get to no other rope");
  await type(page, { depth: "31" });
  await shows(page, "#depth-note", "more than she needs");
  await type(page, { depth: "2.5" });
  await shows(page, "#depth-note", "whole number");
  await type(page, { depth: "10" });
  await press(page, "Show the route");
  await shows(page, "#reason", "by way of 6 ropes");

  await press(page, "Why not 29?");
  await page.click("#answers tbody tr:nth-child(2)");
  await press(page, "Why not 14?");
  await shows(page, "#reason", "1 short of the target at 100");
  await switchTo(page, "Autotune");
  await settled(page);
  assert.ok(await page.isHidden("#trial"));
});

test("a smaller depth is exact near 10^18, among many ropes", async (t) => {
  const { page } = await playground(t);
  const target = 10n ** 18n;
  const ropes = series(900, (at) => target - 11n - BigInt(10 * at));
  await type(page, { target: String(target), ropes: ropes.join(" "), queries: String(target - 5011n) });
  await press(page, "Why not 19?");
  await shows(page, "#reason", `ends at ${target - 1n}: 1 short of the target at ${target}.`);
});
