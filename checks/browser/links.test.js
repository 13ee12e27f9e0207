// Links, the address bar, and Back and Forward.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import {
  copied,
  fields,
  labels,
  openFile,
  playground,
  press,
  rows,
  series,
  settled,
  shows,
  switchTo,
  type,
  visit,
} from "./harness.js";

/** @typedef {import("./harness.js").Page} Page */

/** All that the results show, and which rows are selected. @param {Page} page */
async function results(page) {
  await settled(page);
  return {
    text: await page.innerText("#results"),
    selected: await page.locator("[aria-selected=true]").allInnerTexts(),
    picture: await labels(page, ""),
    depth: (await page.isVisible("#depth")) && (await page.inputValue("#depth")),
    stored: await page.innerText("#stored-note"),
  };
}

/** @param {Page} page @param {"answers" | "steps"} table @param {number} place */
async function select(page, table, place) {
  await settled(page);
  await page.click(`#${table} tbody tr:nth-child(${place})`);
}

/**
 * How to reach each kind of state from an example, and whether a link spells its fields as they stand.
 * @type {[name: string, hash: string, reach: (page: Page) => Promise<unknown>, isVerbatim: boolean][]}
 */
const STATES = [
  [
    "a query and a step",
    "#circus",
    async (page) => {
      await type(page, { target: "100", ropes: "2 9 23 44 64 74 80 91", queries: "85, 32" });
      await select(page, "answers", 2);
      await select(page, "steps", 4);
    },
    true,
  ],
  [
    "a smaller depth and one of its ropes",
    "#circus?target=100&ropes=2+9+23+44+64+74+80+91&queries=32",
    async (page) => {
      await page.fill("#depth", "25");
      await select(page, "steps", 1);
    },
    true,
  ],
  [
    "titles, comments, pops for each query and long integers",
    "#wrong-queue",
    async (page) => {
      await type(page, {
        pops: "[1, 2]",
        indices: "A & B = 100%?\n+5\n2 # é",
        queries: "3, 9007199254740993",
      });
      await select(page, "answers", 2);
      await select(page, "steps", 1);
    },
    true,
  ],
  [
    "a pasted table and its options",
    "#autotune",
    async (page) => {
      await type(page, { queries: "7;2025\n8;-1\n9;5" });
      await press(page, "column 2");
      await page.selectOption("#queries-header", "true");
      await select(page, "answers", 2);
    },
    true,
  ],
  [
    "a column of a file",
    "#autotune",
    async (page) => {
      await openFile(page, "queries", "time,hz\n0.1,440\n0.2,494\n");
      await press(page, /^hz /);
    },
    false,
  ],
  [
    "a stored instance that is too large for a link",
    "#autotune",
    async (page) => {
      await type(page, { frequencies: series(1000, (at) => 7 * at).join(" ") });
      await shows(page, "#link", "too large for a link");
      await page.click("#store");
      await select(page, "answers", 3);
    },
    false,
  ],
];

for (const [name, hash, reach, isVerbatim] of STATES) {
  test(`a link, the address and a reload all keep ${name}`, async (t) => {
    const { proxy, page } = await playground(t, hash);
    await reach(page);
    const sent = await results(page);
    const link = await copied(page, "#copy-link");
    await page.waitForURL((url) => url.href === link);

    const other = await visit(t, proxy.root, link.slice(proxy.root.length));
    assert.deepEqual(await results(other), sent);
    if (isVerbatim) assert.deepEqual(await fields(other), await fields(page));
    assert.equal(await copied(other, "#copy-link"), link);
    await other.waitForURL((url) => url.href === link);

    await page.reload();
    assert.deepEqual(await results(page), sent);
  });
}

test("the address keeps input that is wrong, and a reload keeps edits to a link", async (t) => {
  const { proxy, page } = await playground(t, "#circus?target=8&ropes=0+3+6&queries=4+5&nth=2", {
    isRealTime: true,
  });
  assert.equal(await page.innerText("#verdict"), "Query 5 needs depth 3");
  await type(page, { target: "9" });
  // The second edit comes once the reload has begun, and reaches the address while the page is being fetched.
  await page.locator("#ropes").evaluate((/** @type {HTMLTextAreaElement} */ ropes) => {
    addEventListener("beforeunload", () => {
      setTimeout(() => {
        ropes.value = "0\nthree";
        ropes.dispatchEvent(new Event("input"));
      });
    });
  });
  const fetching = proxy.hold(/^GET $/);
  const reloading = page.reload();
  await fetching.met;
  await pause(500);
  fetching.release();
  await reloading;
  await shows(page, "#ropes-error", "three");
  await page.waitForURL(/three/);
  const other = await visit(t, proxy.root, page.url().slice(proxy.root.length));
  await shows(other, "#ropes-error", "three");
  assert.deepEqual(await fields(other), ["9", "0\nthree", "4 5"]);
});

test("the address of a case that is too large for a link tells whoever opens it", async (t) => {
  const { proxy, page } = await playground(t, "#autotune");
  await type(page, { frequencies: series(1000, (at) => 7 * at).join(" ") });
  await page.waitForURL(/too-large/);
  const address = page.url();
  const other = await visit(t, proxy.root, address.slice(proxy.root.length));
  await shows(other, ".notice", "too large for a link, so the fields do not show that case");

  // The tab that wrote the address does show its case, however it comes back to it.
  for (const leave of [
    () => page.reload(),
    () => switchTo(page, "Circus"),
    () => page.goto(`${proxy.root}healthz`),
  ]) {
    await leave();
    await page.goto(address);
    await shows(page, "#title", "Autotune");
    assert.deepEqual(await rows(page, "answers"), ["3 -3 0", "4 3 7", "5 2 7"]);
    assert.equal(await page.locator(".notice").count(), 0);
  }
  await type(other, { frequencies: series(1000, Number).join(" ") });
  await other.waitForURL(/too-large/);
  await page.goto(other.url());
  await shows(page, ".notice", "do not show that case");
});

test("Back and Forward go through the problems, each with its latest input", async (t) => {
  const { page } = await playground(t);
  await type(page, { queries: "7" });
  await switchTo(page, "Autotune");
  await switchTo(page, "Autotune");
  await type(page, { queries: "9" });
  await page.goBack();
  await shows(page, "#verdict", "Query 7 needs depth 1");
  await page.goForward();
  await shows(page, "#verdict", "Query 9 shifts down by 3");
  assert.equal(await page.locator(".notice").count(), 0);
});

test("a link to a problem that does not exist says so, and changes nothing", async (t) => {
  const { proxy, page } = await playground(t, "#cirkus?target=1");
  await shows(page, ".notice", "no problem is called “cirkus”. There are circus, wrong-queue and autotune.");
  await type(page, { queries: "7" });
  await page.goto(`${proxy.root}#constructor?target=1`);
  await shows(page, ".notice", "“constructor”");
  assert.deepEqual(await fields(page), ["8", "0, 3, 6", "7"]);
});

test("a link's content is only ever text for the fields", async (t) => {
  const { proxy, page } = await playground(t);
  const markup = '<img src="/outside" onerror="throw 1">';
  await page.goto(
    `${proxy.root}#circus?target=8%0A9&ropes=${encodeURIComponent(markup)}&__proto__=1&instance=../x&nth=-3`,
  );
  await shows(page, "#ropes-error", /./);
  assert.deepEqual(await fields(page), ["8 9", markup, ""]);
  assert.equal(await page.locator("main img").count(), 0);

  await page.goto(`${proxy.root}#circus?target=8&ropes=6&queries=%FF%`);
  await shows(page, "#queries-error", /./);
  await page.goto(`${proxy.root}#circus?target=8&ropes=6&queries=4+7&nth=1e300`);
  await shows(page, "#verdict", "Query 7 needs depth 1");
  await page.goto(`${proxy.root}#autotune?frequencies=0&queries=9&step=99&depth=-1`);
  await shows(page, "#verdict", "Query 9 shifts");
  await page.goto(`${proxy.root}#autotune?frequencies=9&queries=0&depth=1`);
  await shows(page, "#verdict", "Query 0 shifts");
  assert.deepEqual(await rows(page, "steps"), ["9 9"]);
});

test("a reload is no link, even if the address changes just as it begins", async (t) => {
  const { page } = await playground(t);
  // The browser has chosen the address to load by now, and the page has yet to hear of the reload.
  await page.addInitScript(() =>
    addEventListener("beforeunload", () => {
      const box = /** @type {HTMLInputElement} */ (document.getElementById("target"));
      box.value = "77";
      box.dispatchEvent(new InputEvent("input", { bubbles: true }));
      history.replaceState(history.state, "", "#circus?target=77");
    }),
  );
  await page.reload();
  await settled(page);
  await page.reload();
  await settled(page);
  assert.equal(await page.inputValue("#target"), "77");
});
