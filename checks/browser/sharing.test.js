// The link and the command that take a case elsewhere.

import assert from "node:assert/strict";
import { constants, copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  copied,
  download,
  fields,
  openFile,
  playground,
  press,
  rows,
  runCommand,
  series,
  settled,
  shows,
  switchTo,
  type,
  visit,
} from "./harness.js";
import { startServer, temporaryFolder } from "./servers.js";

test("a link holds a small case and its selected query", async (t) => {
  const { proxy, page } = await playground(t, "#wrong-queue");
  await type(page, { pops: "[1, 2]", indices: "Title\n5\n2", queries: "3, 9007199254740993" });
  await settled(page);
  await page.click("#answers tbody tr:nth-child(2)");
  const link = await copied(page, "#copy-link");

  const student = await visit(t, proxy.root, link.slice(proxy.root.length));
  assert.deepEqual(await rows(student, "answers"), await rows(page, "answers"));
  assert.equal(
    await student.innerText("#verdict"),
    "After 2 pops, index 9007199254740993 holds 9007199254740997",
  );
  await type(student, { pops: "0" });
  await student.reload();
  await settled(student);
  assert.deepEqual(await fields(student), ["0", "5 2", "3 9007199254740993"]);

  await type(page, { indices: series(1000, (at) => at + 1).join(" ") });
  await shows(page, "#link", "too large for a link");
});

test("a link's content is only ever text for the fields", async (t) => {
  const { proxy, page } = await playground(t);
  const markup = '<img src="/outside" onerror="throw 1">';
  await page.goto(
    `${proxy.root}#circus?target=8%0A9&ropes=${encodeURIComponent(markup)}&__proto__=1&storedId=../x&nth=-3`,
  );
  await shows(page, "#ropes-error", /./);
  assert.deepEqual(await fields(page), ["8 9", markup, ""]);
  assert.equal(await page.locator("main img").count(), 0);

  await page.goto(`${proxy.root}#circus?target=8&ropes=6&queries=%FF%`);
  await shows(page, "#queries-error", /./);
  await page.goto(`${proxy.root}#circus?target=8&ropes=6&queries=4+7&nth=1e300`);
  await shows(page, "#verdict", "Query 7 needs depth 1");
  await page.goto(`${proxy.root}#constructor?target=1`);
  await page.waitForURL(/#circus$/);
  assert.deepEqual(await fields(page), ["8", "6", "4 7"]);
});

test("the command for a large input names a file that holds that input", async (t) => {
  const cwd = await temporaryFolder(t);
  const page = await visit(t, await startServer(t), "#autotune");
  const queries = series(1000, Number);
  const shiftsTo = (/** @type {number} */ frequency) => queries.map((query) => frequency - Number(query));
  /** @param {string} field @param {string} name @param {string | Buffer} content */
  async function openFromDisk(field, name, content) {
    await writeFile(join(cwd, name), content);
    await openFile(page, field, content, name);
  }

  const name = "it's $1.txt.gz";
  await openFromDisk("frequencies", name, gzipSync(`1 1000\n7\n${queries.join("\n")}\n`));
  await shows(page, "#needs", `Run this in the folder that holds ${name}.`);
  assert.equal(await runCommand(page, { cwd }), shiftsTo(7).join("\n"));

  // Each download stays in the folder, where the next command must not read it.
  for (const frequency of [8, 9]) {
    await type(page, { frequencies: String(frequency) });
    await settled(page);
    const request = await download(page, "#download-request");
    await shows(page, "#needs", `Download ${request.name} first`);
    await copyFile(request.path, join(cwd, request.name), constants.COPYFILE_EXCL);
    assert.deepEqual(JSON.parse(await runCommand(page, { cwd })).answers, shiftsTo(frequency));
  }

  await page.click("#store");
  await openFromDisk(
    "queries",
    "track.csv",
    `time,the pitch\n${queries.map((query) => `0.5,${query}\n`).join("")}`,
  );
  await press(page, "the pitch");
  await shows(page, "#curl", "@track.csv");
  assert.equal(await runCommand(page, { cwd }), shiftsTo(9).join("\n"));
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

test("a problem never shows another's command", async (t) => {
  const { page } = await playground(t);
  await type(page, { ropes: "x" });
  await switchTo(page, "Autotune");
  await shows(page, "#curl", "v1/autotune/solve");
  await switchTo(page, "Circus");
  assert.ok(await page.isHidden("#share"));
});
