// The main flows in Firefox. Playwright drives only its own build of it, so these use Puppeteer over WebDriver BiDi.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import puppeteer from "puppeteer-core";
import { FaultyProxy, STEP_TIMEOUT_MS, pathOf, startServer, storedIn, temporaryFolder } from "./servers.js";

/** @typedef {import("node:test").TestContext} Test */
/** @typedef {import("puppeteer-core").Page} Page */

// Puppeteer's profile turns off updates and telemetry. No name resolves, should it miss any.
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: pathOf("firefox-esr"),
  timeout: STEP_TIMEOUT_MS,
  extraPrefsFirefox: {
    "dom.push.connection.enabled": false,
    "network.captive-portal-service.enabled": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
  },
});
after(() => browser.close());

/** The playground of a new server, behind a proxy. The test fails if it throws. @param {Test} t @param {string} path */
async function playground(t, path) {
  const root = await startServer(t);
  const proxy = await FaultyProxy.start(t, root);
  const page = await browser.newPage();
  /** @type {unknown[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  page.setDefaultTimeout(STEP_TIMEOUT_MS);
  await page.setViewport({ width: 1280, height: 1200 });
  await page.goto(proxy.root + path);
  await settled(page);
  return { root, proxy, page };
}

/** @param {Page} page */
const settled = (page) => page.waitForSelector("body:not(:has(progress)) #picture:not(.stale) svg");

/** @param {Page} page @param {string} selector @param {string} text */
const shows = (page, selector, text) =>
  page.waitForSelector(`${selector}::-p-text(${text})`, { visible: true });

/** @param {Page} page @param {string} selector */
const click = (page, selector) => page.locator(selector).click();

/** @param {Page} page @param {string} field @param {string} text */
async function type(page, field, text) {
  await page.$eval(`textarea#${field}`, (box) => box.select());
  await page.type(`#${field}`, text);
}

/** The rows of answers, less their numbering, once the page has settled. @param {Page} page */
async function answers(page) {
  await settled(page);
  return page.$$eval("#answers tbody tr", (rows) =>
    rows.map(({ cells }) => `${cells[1].textContent} ${cells[2].textContent}`),
  );
}

/** @param {Test} t @param {Page} page @param {string} field @param {string | Buffer} content */
async function openFile(t, page, field, content) {
  const path = join(await temporaryFolder(t), "input");
  await writeFile(path, content);
  await (await page.$(`input#${field}-file`))?.uploadFile(path);
}

test("Firefox: each problem is answered and drawn, as it is typed or linked to", async (t) => {
  const { proxy, page } = await playground(t, "#circus?target=8&ropes=0+3+6&queries=4+5&nth=2");
  assert.deepEqual(await answers(page), ["4 2", "5 3"]);
  assert.equal(await page.$eval("#verdict", (verdict) => verdict.textContent), "Query 5 needs depth 3");
  await type(page, "queries", "4 9");
  await shows(page, "#queries-error", "Value 2 is 9");

  await click(page, "[href='#wrong-queue']");
  await shows(page, "#title", "Wrong Queue");
  assert.deepEqual(await answers(page), ["3 6", "2 4", "1 1"]);

  await click(page, "[href='#autotune']");
  await shows(page, "#title", "Autotune");
  await settled(page);
  const explaining = proxy.hold(/explain/);
  await type(page, "queries", "9007199254740993");
  await explaining.met;
  assert.notEqual(await page.$eval("#picture", (picture) => getComputedStyle(picture).opacity), "1");
  explaining.release();
  assert.deepEqual(await answers(page), ["9007199254740993 -9007199254740987"]);
});

test("Firefox: files open, survive a reload, and can be undone", async (t) => {
  const { page } = await playground(t, "#autotune?frequencies=0&queries=1");
  await openFile(t, page, "frequencies", gzipSync("2 3 2 6 3 4 5"));
  await click(page, "#choices ::-p-text(A contest input)");
  assert.deepEqual(await answers(page), ["3 -1", "4 2", "5 1"]);
  await click(page, "#undo");
  assert.deepEqual(await answers(page), ["1 -1"]);

  const table = `time,hz\n${Array.from({ length: 20_000 }, (_, at) => `0.5,${at + 100}\n`).join("")}`;
  await openFile(t, page, "frequencies", table);
  await click(page, "#choices ::-p-text(hz)");
  assert.deepEqual(await answers(page), ["1 99"]);
  await page.reload();
  assert.deepEqual(await answers(page), ["1 99"]);
});

test("Firefox: an instance is stored through an outage, and deleted", async (t) => {
  const { root, proxy, page } = await playground(t, "#circus");
  const outage = proxy.cut(/./);
  await click(page, "#store");
  await shows(page, "#offline", "cannot be reached");
  outage.stop();
  await shows(page, "#description", "3 ropes");
  assert.deepEqual(await storedIn(root, "circus"), [{ target: 8, ropes: [0, 3, 6] }]);

  await click(page, "#delete");
  await click(page, "#really-delete");
  await shows(page, ".notice span", "Deleted");
  assert.deepEqual(await storedIn(root, "circus"), []);
});
