import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { download, PHONE, shows, visit } from "./harness.js";
import { FaultyProxy, startServer } from "./servers.js";

/**
 * Opens an operation, runs its example in each format, and closes it.
 * @param {import("playwright-core").Locator} operation
 */
async function runExamples(operation) {
  const summary = operation.locator(".opblock-summary-control");
  const execute = operation.locator(".execute");
  const formats = operation.locator(".body-param-content-type select");
  await summary.dispatchEvent("click");
  // The button is drawn before the operation's references are resolved, and does nothing until they are.
  await operation.locator("[data-code='4XX'] .model-example").waitFor();
  const offered = await formats.locator("option").allTextContents();
  // The binary format has no example: it takes a file.
  for (const format of offered.length ? offered.filter((type) => !type.endsWith("i64le")) : [""]) {
    if (format) await formats.selectOption(format);
    const [reply] = await Promise.all([
      operation.page().waitForResponse(/./),
      execute.dispatchEvent("click"),
    ]);
    assert.ok(reply.ok(), `${reply.request().method()} ${reply.url()} ${format}: ${reply.status()}`);
    await operation
      .locator(".live-responses-table .response-col_status", { hasText: String(reply.status()) })
      .waitFor();
  }
  const overflow = await operation.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.equal(overflow, 0, `the page is too wide with ${await operation.getAttribute("id")} open`);
  await summary.dispatchEvent("click");
}

test("every example runs, in the order shown, behind a path prefix, on a phone", async (t) => {
  const { root } = await FaultyProxy.start(t, await startServer(t));
  const page = await visit(t, root, "docs", PHONE);
  const specification = await (await fetch(`${root}openapi.yaml`)).text();
  await page.locator(".opblock").first().waitFor();
  const operations = await page.locator(".opblock").all();
  assert.equal(operations.length, specification.match(/operationId:/g)?.length);
  for (const operation of operations) await runExamples(operation);
});

test("a final slash makes no difference, and the token can be given", async (t) => {
  const { root } = await FaultyProxy.start(t, await startServer(t, "--token", "open-sesame"));
  const page = await visit(t, root, "docs/");
  await page.getByRole("button", { name: "Authorize", exact: true }).click();
  await page.fill(".modal-ux input", "open-sesame");
  await page.click(".modal-ux .authorize");
  await page.click(".modal-ux .btn-done");
  await runExamples(page.locator(".opblock").first());
  await page.getByRole("link", { name: "Playground", exact: false }).first().click();
  await page.waitForURL(root);
});

test("a binary file is not sent once another type is chosen", async (t) => {
  const page = await visit(t, await startServer(t), "docs");
  const operation = page.locator(".opblock-post", {
    has: page.locator("[data-path='/v1/autotune/instances']"),
  });
  const formats = operation.locator(".body-param-content-type select");
  async function execute() {
    const [reply] = await Promise.all([page.waitForResponse(/v1/), operation.locator(".execute").click()]);
    return reply.json();
  }
  await operation.locator(".opblock-summary-control").click();
  const buffer = Buffer.from(BigInt64Array.of(1n, 2n, 3n, 4n, 5n).buffer);
  for (const format of ["text/plain", "application/json"]) {
    await formats.selectOption("application/vnd.solverd.i64le");
    await operation.locator("input[type=file]").setInputFiles({ name: "five.bin", mimeType: "", buffer });
    assert.equal((await execute()).size, 5);
    await formats.selectOption(format);
    await operation.locator("textarea").waitFor();
    assert.equal((await execute()).size, 2, format);
  }
});

test("a reply is shown and saved as it was sent, and an error is a documented reply", async (t) => {
  const page = await visit(t, await startServer(t), "docs#/wrong-queue/solve_wrong_queue");
  const reply = ".live-responses-table";
  /** @param {string} body */
  async function execute(body) {
    await page.fill(".body-param__text", body);
    await Promise.all([page.waitForResponse(/solve/), page.click(".execute")]);
  }
  const request = '{"indices": [2, 5], "pops": 100000000000000000, "queries": [3, 4, 5]}';
  const answers = [200000000000000002n, 200000000000000004n, 200000000000000005n];
  await execute(request);
  await shows(page, reply, `{"answers":[${answers}]}`);
  const json = await download(page, `${reply} .download-contents`);
  assert.equal(await readFile(json.path, "utf8"), `{"answers":[${answers}]}\n`);

  await page.selectOption(
    ".response-control-media-type--accept-controller select",
    "application/vnd.solverd.i64le",
  );
  await execute(request);
  const binary = await download(page, `${reply} a[download]`);
  assert.deepEqual(await readFile(binary.path), Buffer.from(BigInt64Array.from(answers).buffer));

  await execute("{}");
  await shows(page, `${reply} .response-col_status`, /^400$/);
});
