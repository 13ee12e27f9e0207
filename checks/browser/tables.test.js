// Tables and other files: how they were read, how to change that, and how often they are sent.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  download,
  openFile,
  playground,
  press,
  rows,
  series,
  settled,
  shows,
  switchTo,
  type,
} from "./harness.js";
import { temporaryFolder } from "./servers.js";

/** @typedef {import("./harness.js").Page} Page */

const AUTOTUNE = "#autotune?frequencies=0&queries=1";

/** The queries that were answered. @param {Page} page */
const queries = async (page) => (await rows(page, "answers")).map((row) => row.split(" ")[0]);

test("a table shows how it was read, and its column and header can be changed", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  await openFile(page, "queries", "name,2025,2026\nAda,1,2\nBo,3,4\n", "years.csv");
  await shows(page, "#question", "years.csv is a table");
  assert.doesNotMatch(await page.innerText("#question"), /title/);
  await press(page, "column 3");
  await shows(page, "#queries-source", "From column 3 of years.csv. The first row was read as values.");
  await shows(page, ".table-options", "name,2025,2026");

  await page.selectOption("#queries-header", "true");
  assert.deepEqual(await queries(page), ["2", "4"]);
  await shows(page, "#queries-source", "Line 1 was read as the header.");
  await page.reload();
  await page.selectOption("#queries-column", { label: "2025" });
  assert.deepEqual(await queries(page), ["1", "3"]);
  await press(page, "Undo");
  assert.deepEqual(await queries(page), ["2", "4"]);
});

test("a column that was picked by name stays picked when the header is turned off", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  await openFile(page, "queries", "time,hz\n1,440\n");
  await press(page, /^hz$/);
  await settled(page);
  await page.selectOption("#queries-header", "false");
  await shows(page, "#queries-error", /^Line 1: “hz” is not a number/);
  assert.equal(await page.inputValue("#queries-column"), "2");
});

test("a table of blanks with no header can be read, opened or typed", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  for (const table of ["Ada 2\nBo 4\nCy 6\n", "9 2\n3 4\n5 6\n"]) {
    await openFile(page, "queries", table);
    await press(page, "column 2");
    assert.deepEqual(await queries(page), ["2", "4", "6"]);

    await type(page, { queries: table });
    await press(page, "Read it as a table");
    await page.selectOption("#queries-column", "2");
    assert.deepEqual(await queries(page), ["2", "4", "6"]);
  }
});

test("a refusal that an option settles points at that option", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  /** @type {[table: string, option: string, value: string, queries: string[]][]} */
  const cases = [
    ["id,2025\n1,7\n2,8\n", "header", "true", ["7", "8"]],
    ["a,1,x;2\nb,3,y;4\n", "delimiter", "semicolon", ["2", "4"]],
    ["1,5\n#a,b\n2,6\n3,7\n", "comment", "true", ["5", "6", "7"]],
  ];
  for (const [table, option, value, expected] of cases) {
    await openFile(page, "queries", table);
    await page.click("#choices button:nth-child(2)");
    await shows(page, "#queries-error", new RegExp(`Set “${option}” below`, "i"));
    assert.doesNotMatch(await page.innerText("#queries-error"), /--\w|\?\w/);
    await page.selectOption(`#queries-${option}[aria-invalid=true]`, value);
    assert.deepEqual(await queries(page), expected);
  }
});

test("a null in a file of one column is named wherever it is, and refused in a table", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  /** @type {[content: string | Buffer, line: number][]} */
  const files = [
    ["\n1\n2\n3\n", 1],
    ["hz\r\n1\r\n2\r\n3\r\n\r\n", 5],
    ["hz\n1\n\n2\n3", 3],
    [gzipSync("hz\n\n1\n2\n3\n"), 2],
  ];
  for (const [content, line] of files) {
    await openFile(page, "queries", content);
    await shows(page, "#queries-source", `Line ${line} is empty and was skipped.`);
    assert.deepEqual(await queries(page), ["1", "2", "3"]);
  }
  await press(page, "Read it as a table");
  await shows(page, "#queries-error", /^Line 2.*missing value/);
});

test("a file that is saved again before its column is picked is read as it was opened", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  const path = join(await temporaryFolder(t), "track.csv");
  await writeFile(path, "time,hz\n1,440\n2,494\n");
  await page.setInputFiles("#queries-file", path);
  await shows(page, "#question", "Which column");
  await writeFile(path, "something else altogether");
  await press(page, /^hz$/);
  assert.deepEqual(await queries(page), ["440", "494"]);
});

test("an unanswered question holds up neither Download nor another Open", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  const table = "time,hz\n1,440\n2,494\n";
  await page.click("#store");
  await shows(page, "#stored-note", "Stored as");
  await type(page, { frequencies: "5" });
  await openFile(page, "queries", table);
  await shows(page, "#question", "Which column");
  await settled(page);
  assert.equal((await download(page, "#download")).name, "autotune-answers.txt");
  await page.click("#reopen");
  assert.deepEqual(await rows(page, "answers"), ["1 -1 0"]);

  await openFile(page, "queries", table);
  await shows(page, "#question", "Which column");
  await openFile(page, "queries", "7\n");
  assert.deepEqual(await rows(page, "answers"), ["7 -7 0"]);
});

test("a large file is sent once to be read, whatever it holds", async (t) => {
  const { proxy, page } = await playground(t);
  const count = 40_000;
  const values = series(count, (at) => 100_000 + at);
  const table = `time,hz\n${values.map((value) => `0.5,${value}\n`).join("")}`;
  /** @type {[title: string, content: string][]} */
  const files = [
    ["Circus", `${count} 900000\n${values.join("\n")}\n1\n5\n`],
    ["Circus", JSON.stringify({ target: 900_000, ropes: values })],
    ["Wrong Queue", `${count}\n${values.join(" ")}\n1 2\n3\n`],
    ["Autotune", `${count} 1\n${values.join(" ")}\n5\n`],
    ["Autotune", JSON.stringify({ frequencies: values, queries: [5] })],
    ["Autotune", values.join("\n")],
    ["Autotune", table],
  ];
  for (const [title, content] of files) {
    await switchTo(page, title);
    proxy.requests = [];
    await openFile(page, "queries", content);
    if (content === table) await press(page, /^hz$/);
    await settled(page);
    const uploads = proxy.requests.filter(
      ({ path, size }) => path.includes("parse") && size === content.length,
    );
    assert.equal(uploads.length, 1, content.slice(0, 30));
  }
});

test("a large file that the browser cannot look into is sent at most twice", async (t) => {
  const { proxy, page } = await playground(t, AUTOTUNE);
  const values = series(40_000, (at) => (at * at * 7919) % 1_000_003);
  const table = `time,hz\n${values.map((value) => `0.5,${value}\n`).join("")}`;
  for (const text of [table, `${values.length} 1\n${values.join("\n")}\n5\n`]) {
    const content = execFileSync("zstd", { input: text });
    proxy.requests = [];
    await openFile(page, "queries", content);
    if (text === table) await press(page, /^hz$/);
    await settled(page);
    const uploads = proxy.requests.filter(({ size }) => size === content.length);
    assert.ok([1, 2].includes(uploads.length), `${uploads.length} uploads`);
  }
});
