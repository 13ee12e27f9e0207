import assert from "node:assert/strict";
import { test } from "node:test";
import { visit } from "./harness.js";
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
  await execute.waitFor();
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
  await summary.dispatchEvent("click");
}

test("every example runs, in the order shown, behind a path prefix", async (t) => {
  const { root } = await FaultyProxy.start(t, await startServer(t));
  const page = await visit(t, root, "docs");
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
