// Pages in headless Chromium that fail their test if they misbehave, and what a user does on them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { FaultyProxy, STEP_TIMEOUT_MS, pathOf, startServer } from "./servers.js";

/** @typedef {import("node:test").TestContext} Test */
/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContextOptions & {isRealTime?: boolean}} Options */

export const PHONE = { viewport: { width: 360, height: 640 } };

// The headless shell takes half the processor time that the whole browser does.
// Playwright turns off background networking and updates itself. No name resolves, should it miss any.
const browser = await chromium.launch({
  executablePath: pathOf("chromium-headless-shell"),
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => browser.close());

/** Runs in each page, and makes its pauses after typing and between tries a tenth as long. */
function hurry() {
  const { setTimeout } = window;
  /** @type {(act: TimerHandler, delay?: number, ...rest: unknown[]) => number} */
  const hurried = (act, delay = 0, ...rest) => setTimeout(act, delay <= 2000 ? delay / 10 : delay, ...rest);
  Object.assign(window, { setTimeout: hurried });
}

/**
 * Opens a page. The test fails if it throws, breaks its security policy, or asks for anything outside `root`.
 * @param {Test} t @param {string} root @param {string} path @param {Options} options
 */
export async function visit(t, root, path = "", options = {}) {
  const context = await browser.newContext({
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(STEP_TIMEOUT_MS);
  if (!options.isRealTime) await context.addInitScript(hurry);
  /** @type {string[]} */
  const faults = [];
  context.on("weberror", (thrown) => faults.push(String(thrown.error().stack)));
  context.on("console", (message) => {
    if (/Content.Security.Policy|attribute/.test(message.text())) faults.push(message.text());
  });
  context.on("request", (request) => {
    if (!request.url().startsWith(root) && !/^(blob|data):/.test(request.url())) faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(root + path);
  return page;
}

/**
 * The playground of a new server, behind a proxy, once it has answered its input.
 * @param {Test} t @param {string} path @param {Options} options
 */
export async function playground(t, path = "", options = {}) {
  const root = await startServer(t);
  const proxy = await FaultyProxy.start(t, root);
  const page = await visit(t, proxy.root, path, options);
  await settled(page);
  return { root, proxy, page };
}

/** @param {number} length @param {(at: number) => number | bigint} value */
export const series = (length, value) => Array.from({ length }, (_, at) => value(at));

/** Waits until the playground has answered its input and drawn the selected query. @param {Page} page */
export const settled = (page) => page.locator("body:not(:has(progress, .stale)) #picture svg").waitFor();

/** Waits until an element is on show with some text in it. @param {Page} page @param {string} selector @param {string | RegExp} hasText */
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor();

/** @param {Page} page @param {string | RegExp} name */
export const press = (page, name) => page.getByRole("button", { name }).click();

/** @param {Page} page @param {string} title */
export async function switchTo(page, title) {
  await page.getByRole("link", { name: title }).click();
  await page.locator("#title", { hasText: title }).waitFor({ state: "attached" });
}

/** Types into the playground's fields. @param {Page} page @param {Record<string, string>} texts */
export async function type(page, texts) {
  for (const [name, text] of Object.entries(texts)) await page.fill(`#${name}`, text);
}

/** Types a column's name or place, in the question about a file or in another box. @param {Page} page @param {string} column */
export async function enterColumn(page, column, box = "#column") {
  await page.fill(box, column);
  await page.keyboard.press("Enter");
}

/** @param {Page} page @param {string} token */
export async function enterToken(page, token) {
  await page.fill("#token", token);
  await page.keyboard.press("Enter");
}

/** Runs in the page. A scroll may change the dock a frame later, and that may scroll again in the next. */
async function comeToRest() {
  const layout = () => String([scrollY, document.getElementById("dock")?.offsetHeight]);
  let stillFrames = 0;
  while (stillFrames < 3) {
    const before = layout();
    await new Promise(requestAnimationFrame);
    stillFrames = layout() === before ? stillFrames + 1 : 0;
  }
}

/**
 * Whether all of an element is on the screen, with nothing over its corners, once the page has stopped moving.
 * @param {Page} page @param {string} selector
 */
export async function isInSight(page, selector) {
  await page.evaluate(comeToRest);
  return page.locator(selector).evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const corners = [
      document.elementFromPoint(left + 8, top + 8),
      document.elementFromPoint(right - 8, bottom - 8),
    ];
    return corners.every((found) => element.contains(found));
  });
}

/** What the fields hold, in order. @param {Page} page */
export const fields = (page) =>
  page
    .locator(".field > :is(input, textarea)")
    .evaluateAll((boxes) => boxes.map((box) => Reflect.get(box, "value")));

/**
 * Opens a file through a field's button.
 * @param {Page} page @param {string} field @param {string | Buffer} content
 */
export async function openFile(page, field, content, name = "input.txt") {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    press(page, `Open file for ${field}`),
  ]);
  await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
}

/** @param {Page} page @param {string} content */
export async function drop(page, content, name = "list.csv") {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.content], file.name));
      return transfer;
    },
    { content, name },
  );
  await page.dispatchEvent("header", "drop", { dataTransfer });
}

/**
 * The rows that a table shows, less their numbering, once the page has settled.
 * @param {Page} page @param {"answers" | "steps"} table
 */
export async function rows(page, table) {
  await settled(page);
  const texts = await page.locator(`#${table} tbody tr`).allInnerTexts();
  return texts.map((text) => text.split("\t").slice(1).join(" "));
}

/** The picture's labels of one kind. @param {Page} page @param {string} kind A selector. */
export const labels = (page, kind) => page.locator(`#picture text${kind}`).allTextContents();

/** The file that a button hands over. @param {Page} page @param {string} button */
export async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
  return { name: file.suggestedFilename(), path: await file.path() };
}

/** What a button puts on the clipboard. @param {Page} page @param {string} button */
export async function copied(page, button) {
  await page.click(button);
  await shows(page, button, "Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

/**
 * Runs the command that the page copies. The page must not be behind a proxy, which this would block.
 * @param {Page} page @param {{cwd?: string, env?: NodeJS.ProcessEnv}} options
 */
export async function runCommand(page, options = {}) {
  const command = await copied(page, "#copy");
  return execFileSync("sh", ["-c", command], {
    ...options,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 26,
  }).trim();
}
