// On a small screen, nothing floats over what the user is working on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { isInSight, openFile, PHONE, playground, settled, shows, type } from "./harness.js";
import { startServer } from "./servers.js";

/** @typedef {import("./harness.js").Page} Page */

const SCREENS = [
  { width: 360, height: 550 },
  { width: 360, height: 640 },
  { width: 390, height: 664 },
  { width: 390, height: 720 },
];

/** The bar that repeats the answer, or the answer itself once it has come into sight. */
const ANSWER = "#peek:not(.needless), body:has(#peek.needless) #verdict";

/**
 * On each screen, tabs from the top of the page to Queries and types there.
 * @param {Page} page @param {string} floating What must be in sight besides the field and any error.
 */
async function checkQueries(page, floating) {
  for (const screen of SCREENS) {
    await page.setViewportSize(screen);
    await page.focus("[aria-label='Open file for queries']");
    await page.evaluate(() => scrollTo(0, 0));
    await page.keyboard.press("Tab");
    const hasError = await page.isVisible("#queries-error");
    for (const part of ["#queries:focus", floating, ...(hasError ? ["#queries-error"] : [])])
      assert.ok(await isInSight(page, part), `${part} beside ${floating} at ${screen.height} px`);
  }
}

test("the focused field and its error stay uncovered, whatever floats over the page", async (t) => {
  const { proxy, page } = await playground(t, "", PHONE);
  await checkQueries(page, ANSWER);
  await page.keyboard.press("Control+A");
  await page.keyboard.type("7");
  await settled(page);
  await checkQueries(page, ANSWER);

  await page.goto(`${proxy.root}#circus?target=8&ropes=6&queries=4`);
  await shows(page, ".notice", "The link replaced your input.");
  await checkQueries(page, ".notice");
  await type(page, { queries: "1.5" });
  await shows(page, "#queries-error", "1.5");
  await checkQueries(page, ".notice");

  /** Something floats up while the user types in Ropes. @param {string} floating @param {string} text */
  async function checkInterruption(floating, text) {
    await page.setViewportSize(SCREENS[0]);
    await page.evaluate(() => scrollTo(0, 0));
    await type(page, { ropes: text });
    await page.locator(floating).waitFor();
    assert.ok(await isInSight(page, "#ropes:focus"), floating);
    await checkQueries(page, floating);
  }
  const outage = proxy.cut(/./);
  await checkInterruption("#offline", "5");
  proxy.upstream = await startServer(t, "--token", "open-sesame");
  outage.stop();
  await checkInterruption("#token-form", "3");
});

test("each error, notice and question comes into sight", async (t) => {
  const { page } = await playground(t, "", PHONE);
  for (const field of ["target", "ropes", "queries"]) {
    await page.evaluate(() => scrollTo(0, 0));
    await type(page, { [field]: "1.5" });
    await shows(page, `#${field}-error`, /whole/);
    assert.ok(await isInSight(page, `#${field}-error`), field);
  }
  await openFile(page, "queries", "");
  await shows(page, ".notice", "empty");
  assert.ok(await isInSight(page, ".notice"));
  await openFile(page, "queries", "a,b\n1,2\n3,4\n");
  await shows(page, "#question", "Which column");
  assert.ok(await isInSight(page, "#question"));
});

test("every button is large enough for a finger", async (t) => {
  const { page } = await playground(t, "", PHONE);
  const sizes = await page
    .locator("button:visible")
    .evaluateAll((buttons) =>
      buttons
        .map((button) => button.getBoundingClientRect())
        .map(({ width, height }) => Math.min(width, height)),
    );
  assert.equal(Math.min(...sizes), 44);
});
