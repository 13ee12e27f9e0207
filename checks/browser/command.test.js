// The command that gets the same answers in a shell.

import assert from "node:assert/strict";
import { constants, copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  download,
  openFile,
  playground,
  press,
  runCommand,
  series,
  settled,
  shows,
  switchTo,
  type,
  visit,
} from "./harness.js";
import { startServer, temporaryFolder } from "./servers.js";

test("the command for a large input reads a file of it, writes a file, and fails on an error", async (t) => {
  const cwd = await temporaryFolder(t);
  const page = await visit(t, await startServer(t), "#autotune");
  const queries = series(1000, Number);
  const shiftsTo = (/** @type {number} */ frequency) => queries.map((query) => frequency - Number(query));
  /** @param {string} field @param {string} name @param {string | Buffer} content */
  async function openFromDisk(field, name, content) {
    await writeFile(join(cwd, name), content);
    await openFile(page, field, content, name);
  }

  /** Runs the command, and gives the answers in the file that the page says it writes. */
  async function run() {
    assert.equal(await runCommand(page, { cwd }), "");
    const [output] = /answers-\w+\.txt/.exec(await page.innerText("#needs")) ?? [""];
    return (await readFile(join(cwd, output), "utf8")).trim().split("\n").map(Number);
  }

  const name = "it's $1.txt.gz";
  await openFromDisk("frequencies", name, gzipSync(`1 1000\n7\n${queries.join("\n")}\n`));
  await shows(page, "#needs", `Run this in the folder that holds ${name}.`);
  assert.deepEqual(await run(), shiftsTo(7));

  // Each download stays in the folder, where the next command must not read it.
  for (const frequency of [8, 9]) {
    await type(page, { frequencies: String(frequency) });
    await settled(page);
    const request = await download(page, "#download-request");
    await shows(page, "#needs", `Download ${request.name} first`);
    await copyFile(request.path, join(cwd, request.name), constants.COPYFILE_EXCL);
    assert.deepEqual(await run(), shiftsTo(frequency));
  }

  await page.click("#store");
  await openFromDisk(
    "queries",
    "track.csv",
    `time,the pitch\n${queries.map((query) => `0.5,${query}\n`).join("")}`,
  );
  await press(page, "the pitch");
  await shows(page, "#curl", "@track.csv");
  assert.deepEqual(await run(), shiftsTo(9));

  await writeFile(join(cwd, "track.csv"), "time,the pitch\n0.5,flat\n");
  await assert.rejects(run, { status: 22 });

  // The server refuses a batch from curl that has no line break.
  await openFromDisk("queries", "column.txt", queries.join("\n"));
  await shows(page, "#curl", "@column.txt");
  await openFromDisk("queries", "row.txt", queries.join(" "));
  await shows(page, "#curl", "--json @autotune-");
});

test("a problem never shows another's command", async (t) => {
  const { page } = await playground(t);
  await type(page, { ropes: "x" });
  await switchTo(page, "Autotune");
  await shows(page, "#curl", "v1/autotune/solve");
  await switchTo(page, "Circus");
  assert.ok(await page.isHidden("#share"));
});
