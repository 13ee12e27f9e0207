// Real servers on loopback, and pages in headless Chromium that fail their test if they misbehave.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import http from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

/** @typedef {import("node:test").TestContext} Test */
/** @typedef {import("playwright-core").Page} Page */

const BINARY = process.env.CHECKED_BINARY ?? join(import.meta.dirname, "../../target/release/solverd");

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => browser.close());

/** A folder that lasts as long as the test. @param {Test} t */
export async function temporaryFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "solverd-browser-"));
  t.after(() => rm(folder, { recursive: true }));
  return folder;
}

/**
 * Starts a server with an empty store.
 * @param {Test} t @param {string[]} flags @returns {Promise<string>} Its root.
 */
export async function startServer(t, ...flags) {
  const server = spawn(BINARY, ["--listen", "127.0.0.1:0", "--store", await temporaryFolder(t), ...flags], {
    env: {},
  });
  t.after(() => server.kill("SIGKILL"));
  let log = "";
  return new Promise((resolve, reject) => {
    server.on("error", reject).on("exit", () => reject(new Error(`solverd did not start:\n${log}`)));
    server.stderr.on("data", (chunk) => {
      const bound = /listening on (http:\/\/[\d.:]+)\s/.exec((log += chunk));
      if (bound) resolve(`${bound[1]}/`);
    });
  });
}

/** Serves `root` under a path prefix, and nothing outside it. @param {Test} t @param {string} root */
export async function behindPrefix(t, root) {
  const prefix = "/tools/solverd/";
  const proxy = http.createServer((request, response) => {
    const { url = "", method, headers } = request;
    if (!url.startsWith(prefix)) return response.writeHead(404).end();
    const forwarded = http.request(root + url.slice(prefix.length), { method, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    request.pipe(forwarded.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (proxy.address()).port}${prefix}`;
}

/**
 * Opens a page. The test fails if it throws, breaks its security policy, or asks for anything outside `root`.
 * @param {Test} t @param {string} root @param {string} path @param {import("playwright-core").BrowserContextOptions} options
 */
export async function visit(t, root, path = "", options = {}) {
  const context = await browser.newContext({
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  /** @type {string[]} */
  const faults = [];
  context.on("weberror", (thrown) => faults.push(String(thrown.error().stack)));
  context.on(
    "console",
    (message) => /Content.Security.Policy|attribute/.test(message.text()) && faults.push(message.text()),
  );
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

/** Waits until the playground has answered its input and drawn the selected query. @param {Page} page */
export const settled = (page) => page.locator("body:not(:has(progress)) #results:not([inert]) svg").waitFor();

/** Types into the playground's fields. @param {Page} page @param {Record<string, string>} texts */
export async function type(page, texts) {
  for (const [name, text] of Object.entries(texts)) await page.fill(`#${name}`, text);
}

/**
 * Opens a file through a field's button.
 * @param {Page} page @param {string} field @param {string | Buffer} content
 */
export async function openFile(page, field, content, name = "input.txt") {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: `Open file for ${field}` }).click();
  await (await chooser).setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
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

/** The file that a button hands over. @param {Page} page @param {string} button */
export async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
  return file.path();
}
