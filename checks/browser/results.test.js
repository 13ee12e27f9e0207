// What the answers, the pictures and the steps show, on screens of each size.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  download,
  isInSight,
  labels,
  openFile,
  PHONE,
  playground,
  rows,
  series,
  settled,
  shows,
  switchTo,
  type,
  visit,
} from "./harness.js";
import { startServer } from "./servers.js";

test("each problem is stated, and goes from its example to a picture", async (t) => {
  const { root, proxy, page } = await playground(t);
  for (const { name, title, example } of (await (await fetch(`${root}v1/problems`)).json()).problems) {
    await switchTo(page, title);
    const reply = await fetch(`${root}v1/${name}/solve`, { method: "POST", body: JSON.stringify(example) });
    /** @type {number[]} */
    const answers = (await reply.json()).answers;
    const expected = answers.map((answer, at) => {
      const query = example.queries[at];
      return name === "autotune" ? `${query} ${answer} ${query + answer}` : `${query} ${answer}`;
    });
    assert.deepEqual(await rows(page, "answers"), expected);
    assert.ok((await labels(page, "")).includes(String(example.queries[0])));
    await shows(page, "#curl", `${proxy.root}v1/${name}/solve`);
    await shows(page, "#statement", "Each query");
    for (const field of Object.keys(example)) await shows(page, `#${field}-hint`, /\w/);
  }
});

test("the pictures show the steps", async (t) => {
  const { page } = await playground(t, "#circus?target=8&ropes=6+0+3&queries=4");
  assert.deepEqual(await rows(page, "steps"), ["query 4 2", "rope 6 2"]);
  assert.deepEqual(await labels(page, ".badge"), ["1", "2"]);
  assert.deepEqual(await labels(page, ".strong"), ["4", "6"]);
  assert.deepEqual(await labels(page, ".accent"), ["depth 2", "depth 2"]);
  assert.deepEqual(await labels(page, ".warm"), ["8"]);

  await switchTo(page, "Autotune");
  await type(page, { frequencies: "2\n6", queries: "3\n4\n5" });
  assert.deepEqual(await rows(page, "steps"), ["2 -1", "6 3"]);
  assert.deepEqual(await labels(page, ".warm"), ["2", "6"]);
  assert.deepEqual(await labels(page, ":not(.warm)"), ["-1", "+3", "3", "+2", "4", "+1", "5"]);
  await page.click("#answers tbody tr:nth-child(2)");
  await shows(page, "#reason", "a tie shifts up");
});

test("Wrong Queue shows or counts each deleted index, and runs the same way as its table", async (t) => {
  const { page } = await playground(t, "#wrong-queue?pops=2&indices=5+2&queries=20");
  assert.deepEqual(await rows(page, "steps"), ["0 24", "1 22", "2 20"]);
  assert.deepEqual(
    (await labels(page, "")).filter((label) => label.includes("pop")),
    ["0 pops", "1 pop", "2 pops"],
  );
  assert.deepEqual(await labels(page, ".traced"), ["24", "24", "24"]);
  // No pop follows the last row, whose 4 and 9 stay.
  assert.deepEqual(await labels(page, ".deleted"), ["2", "5", "3", "7"]);
  assert.deepEqual(await labels(page, ".outside"), []);

  await type(page, { pops: "1", indices: "2 5 10 15 20 25 30 35 40 900", queries: "50" });
  await settled(page);
  assert.deepEqual(await labels(page, ".deleted"), ["30", "35", "40"]);
  assert.deepEqual(await labels(page, ".outside"), ["← 6 more deleted indices", "1 more deleted index →"]);

  await type(page, { pops: "0, 1", indices: "2 5", queries: "3, 3" });
  assert.deepEqual(await rows(page, "answers"), ["3 0 3", "3 1 4"]);
});

test("long integers keep every digit and their sign, at any width", async (t) => {
  const far = 4n * 10n ** 18n;
  const { page } = await playground(
    t,
    `#autotune?frequencies=${10n - far}+${50n - far}&queries=${20n - far}+${far - 1n}`,
  );
  assert.deepEqual(await rows(page, "answers"), [
    `${20n - far} -10 ${10n - far}`,
    `${far - 1n} ${51n - 2n * far} ${50n - far}`,
  ]);
  assert.deepEqual(await labels(page, ".warm"), ["-…990", "-…950"]);
  assert.equal(await readFile((await download(page, "#download")).path, "utf8"), `-10\n${51n - 2n * far}\n`);

  await page.click("#answers tbody tr:nth-child(2)");
  await settled(page);
  for (const width of [1280, 1000, 800, 340]) {
    await page.setViewportSize({ width, height: 700 });
    const overflowing = await page
      .locator("#tables .digits > span")
      .evaluateAll(
        (groups) =>
          groups.filter(
            (group) =>
              group.getBoundingClientRect().right >
              (group.closest("section")?.getBoundingClientRect().right ?? 0),
          ).length,
      );
    assert.equal(overflowing, 0, `at ${width} px`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  }
});

test("a phone shows an answer at once, and a route across its picture, in light and dark", async (t) => {
  const ropes = series(60, (at) => 990 - 10 * at).join("+");
  const { page } = await playground(t, `#circus?target=1000&ropes=${ropes}&queries=690`, PHONE);
  assert.equal(await page.innerText("#peek"), "Query 690 needs depth 10");
  assert.ok(await isInSight(page, "#peek"));
  await page.click("#peek");
  assert.ok(await isInSight(page, "#picture"));
  const holds = await page
    .locator("#picture text.badge")
    .evaluateAll((badges) => badges.map((badge) => Number(badge.getAttribute("x"))));
  const width = await page.locator("#picture").evaluate((picture) => picture.clientWidth);
  assert.ok(Math.max(...holds) - Math.min(...holds) > 0.7 * width);

  const brightness = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await brightness()) > 200);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await brightness()) < 50);
});

test("the picture stays in sight while a step is selected", async (t) => {
  const { page } = await playground(
    t,
    `#wrong-queue?pops=7&indices=2+5&queries=${series(8, (at) => at + 3).join("+")}`,
  );
  for (const viewport of [PHONE.viewport, { width: 900, height: 700 }, { width: 1230, height: 700 }]) {
    await page.setViewportSize(viewport);
    await page.locator("#steps [aria-selected=true]").focus();
    for (const key of ["Home", "End"]) {
      await page.keyboard.press(key);
      assert.ok(await isInSight(page, "#steps [aria-selected=true]"), `${key} at ${viewport.width} px`);
      assert.ok(await isInSight(page, "#picture"), `${key} at ${viewport.width} px`);
    }
  }
});

test("it works by keyboard, and Tab reaches the results during a solve", async (t) => {
  const { proxy, page } = await playground(t);
  const { keyboard } = page;
  /** @param {string} selector */
  async function tabTo(selector) {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      assert.ok(presses < 10, `Tab does not reach ${selector}`);
      await keyboard.press("Tab");
    }
  }
  await tabTo("[href='#autotune']");
  await keyboard.press("Enter");
  await shows(page, "#verdict", "shifts");
  const solving = proxy.hold(/solve$/);
  await tabTo("#queries");
  await keyboard.press("Control+A");
  await keyboard.type("11 12 13 14 15 16 17 18 19 20");
  await solving.met;
  await tabTo("#answers tr");
  solving.release();
  await settled(page);
  for (const [key, query] of Object.entries({ ArrowDown: 12, PageDown: 20, ArrowUp: 19, Home: 11 })) {
    await keyboard.press(key);
    await shows(page, "#verdict", `Query ${query} shifts`);
  }
  await tabTo("#steps tr");
  await tabTo("#copy");
});

test("empty queries get a prompt, and a new file opens on its first row", async (t) => {
  const { page } = await playground(t, "#autotune?frequencies=0&queries=1+2+3&nth=3");
  await openFile(page, "queries", "7\n8\n9\n");
  await settled(page);
  assert.equal(await page.innerText("#verdict"), "Query 7 shifts down by 7");
  await type(page, { queries: "" });
  await shows(page, "#status", "Type a query");
  assert.equal(await page.locator(":is(table, #picture svg, #share, .error):visible").count(), 0);
});

test("a route of over 1,000 steps near 10^18 is drawn a page at a time", async (t) => {
  const { page } = await playground(t);
  const target = 10n ** 18n;
  const ropes = series(1500, (at) => target - BigInt(10 * at + 10));
  await openFile(
    page,
    "ropes",
    `{"target": ${target}, "ropes": [${ropes}], "queries": [${target - 15_010n}]}`,
  );
  await settled(page);
  assert.equal(await page.innerText("#truncated"), "Only the first 1,000");
  await page.press("#steps [aria-selected=true]", "End");
  assert.equal((await rows(page, "steps")).at(-1), `rope ${target - 5020n} 10`);
  assert.deepEqual(await labels(page, ".focus"), ["1000"]);
  assert.equal((await labels(page, ".strong"))[0], "…980");
});

test("a window too narrow for the picture's margins still gets one", async (t) => {
  const link = "#wrong-queue?pops=100000000000000000&indices=2+5&queries=3+7";
  const { page } = await playground(t, link, { viewport: { width: 100, height: 640 } });
  assert.ok((await labels(page, "")).length > 0);
});

test("a full-size input shows progress, and only the part that matters", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root, "#wrong-queue");
  const indices = series(500_000, (at) => 1 + at * 1_999_993);
  const queries = series(500_000, (at) => 1e12 - at * 1_999_999);
  const body = `500000\n${indices.join(" ")}\n500000 1000000000000\n${queries.join("\n")}\n`;
  const expected = await (await fetch(`${root}v1/wrong-queue/solve`, { method: "POST", body })).text();
  await settled(page);
  await Promise.all([
    page.locator("progress").first().waitFor({ state: "attached" }),
    openFile(page, "indices", body),
  ]);
  await settled(page);
  await page.fill("#answers input", "500000");
  await page.keyboard.press("Enter");
  assert.equal((await rows(page, "answers")).at(-1), `${queries.at(-1)} ${expected.split("\n").at(-2)}`);
  assert.equal(await page.innerText("#truncated"), "Only the last 1,000");
  assert.ok((await page.locator("*").count()) < 1000);
  assert.ok((await readFile((await download(page, "#download")).path, "utf8")) === expected);
});
