// Tables and other files: how they were read, how to change that, and how often they are sent.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  download,
  drop,
  enterColumn,
  openFile,
  playground,
  press,
  rows,
  series,
  settled,
  shows,
  type,
} from "./harness.js";
import { temporaryFolder } from "./servers.js";

/** @typedef {import("./harness.js").Page} Page */

const AUTOTUNE = "#autotune?frequencies=0&queries=1";

/** Numbers of rows that make a file of a few bytes, and one of well over 32 KB. */
const SIZES = [3, 10_000];

/** @param {string} input */
const zstd = (input) => execFileSync("zstd", { input });

/** @param {number} count @param {(at: number) => string} row */
const lines = (count, row) => Array.from({ length: count }, (_, at) => `${row(at)}\n`).join("");

/** Waits until Queries has this many values, from 1000 up. @param {Page} page @param {number} count */
async function hasQueries(page, count) {
  assert.deepEqual((await queries(page)).slice(0, 3), ["1000", "1001", "1002"]);
  assert.equal(await page.innerText("[for=queries] + .note"), count.toLocaleString("en"));
}

/** The label of a menu's selected item. @param {Page} page @param {string} menu */
const selected = (page, menu) => page.locator(`${menu} option:checked`).textContent();

/** Answers the question about a file. @param {Page} page @param {string} hasText */
const choose = (page, hasText) => page.locator("#choices button", { hasText }).click();

/** The queries that were answered. @param {Page} page */
const queries = async (page) => (await rows(page, "answers")).map((row) => row.split(" ")[0]);

test("a table shows how it was read, and its column and header can be changed", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  await openFile(page, "queries", "7;70;700\n8;1;2\n9;3;4\n", "plain.csv");
  await shows(page, "#question", "plain.csv is a table");
  const choices = await page.locator("#choices button").allTextContents();
  assert.deepEqual(choices, ["column 1 7", "column 2 70", "column 3 700"]);
  await press(page, "column 3");
  await shows(page, "#queries-source", "From column 3 of plain.csv. There is no header");
  assert.equal(await selected(page, "#queries-delimiter"), "Detect: semicolon");
  assert.equal(await selected(page, "#queries-header"), "Detect: none");

  await page.selectOption("#queries-header", "true");
  assert.deepEqual(await queries(page), ["2", "4"]);
  await shows(page, "#queries-source", "Line 1 was read as the header.");
  await page.reload();
  await press(page, "column 2 (70) 1");
  assert.deepEqual(await queries(page), ["1", "3"]);
  await press(page, "Undo");
  assert.deepEqual(await queries(page), ["2", "4"]);
});

test("a table in Windows-1252 offers its columns by name, and a title is not called its header", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  for (const size of SIZES) {
    const table = `Aufnahme zwei\nZeit;Tonhöhe\n${lines(size, (at) => `0,5;${1000 + at}`)}`;
    await openFile(page, "queries", Buffer.from(table, "latin1"));
    await choose(page, "Tonhöhe 1000");
    await hasQueries(page, size);
    await shows(page, "#queries-source", /Line 1 was read as a title\. Line 2 was read as the header\.$/);
    assert.equal(await selected(page, "#queries-header"), "Detect: line 2");
  }
});

test("every column of a wide table is offered, with its first value", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  const names = series(300, Number).map((at) => `measurement_${at}`);
  for (const size of [3, 100]) {
    await openFile(
      page,
      "queries",
      `${names}\n${lines(size, (at) => `${series(300, (to) => 701 + to + at)}`)}`,
    );
    await choose(page, "measurement_299 1000");
    await hasQueries(page, size);
    assert.equal(await page.locator(".field .choices button").count(), names.length);
    assert.equal(await page.inputValue("#queries-column"), "measurement_299");
  }
});

test("any table that the API reads by a column's name can be opened", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  for (const [table, column] of [
    ["Device,Tuner 3\nDate,2026-01-05\ntime,frequency,conf\n1,440,9\n2,494,8\n", "frequency"],
    ["Sample rate,44100\nChannels,1\n\ntime,frequency\n0.1,440\n0.2,494\n", "frequency"],
    ["time,frequency,remark\n1,440\n2,494,flat\n", "2"],
    ["1st harmonic\n440\n494\n", "1st harmonic"],
  ]) {
    await openFile(page, "queries", table);
    await enterColumn(page, column);
    assert.deepEqual(await queries(page), ["440", "494"], table);
  }

  await type(page, { queries: "Date,2026-01-05\ntime,frequency,conf\n1,523,9\n2,587,8\n" });
  await press(page, "Read it as a table");
  await enterColumn(page, "frequency", "#queries-column");
  assert.deepEqual(await queries(page), ["523", "587"]);

  await drop(page, 'Date,2026-01-05\ntime,frequency,remark\n1,440,"flat\n2,494,ok\n');
  await enterColumn(page, "frequence");
  await press(page, /^Queries$/);
  await shows(page, "#queries-error", "no column `frequence`");
  assert.equal(await page.inputValue("#queries-column"), "frequence");
  await enterColumn(page, "frequency", "#queries-column");
  await page.selectOption("#queries-quotes[aria-invalid=true]", "false");
  assert.deepEqual(await queries(page), ["440", "494"]);
});

test("a table of one row needs no line break, opened or typed", async (t) => {
  const { page } = await playground(t, "#autotune?frequencies=0&queries=Bo,494&queries.column=2");
  assert.deepEqual(await queries(page), ["494"]);
  await openFile(page, "queries", "Ada,440");
  await enterColumn(page, "2");
  assert.deepEqual(await queries(page), ["440"]);
});

test("a column that was picked by name stays picked when the header is turned off", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  await openFile(page, "queries", "time,hz\n1,440\n");
  await press(page, /^hz /);
  await settled(page);
  await page.selectOption("#queries-header", "false");
  await shows(page, "#queries-error", /^Line 1: `hz` is not a number/);
  assert.equal(await page.inputValue("#queries-column"), "2");
});

test("a table of blanks with no header can be read, typed or in any compression", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  /** @param {string} text */
  const inTwoMembers = (text) => Buffer.concat([gzipSync(text.slice(0, 9)), gzipSync(text.slice(9))]);
  for (const size of SIZES) {
    for (const [label, pack] of Object.entries({ 9: String, Ada: zstd, 7: inTwoMembers })) {
      await openFile(page, "queries", pack(lines(size, (at) => `${label} ${1000 + at}`)));
      await choose(page, "column 2 1000");
      await hasQueries(page, size);
      assert.equal(await selected(page, "#queries-delimiter"), "Detect: space");
    }
  }
  for (const table of ["Ada 2\nBo 4\nCy 6\n", "9 2\n3 4\n5 6\n"]) {
    await press(page, "Reset");
    await type(page, { queries: table });
    await press(page, "column 2 2");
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
    ['text\tstart\n"so\t10\nit\t20\ngoes"\t30\n', "quotes", "false", ["10", "20", "30"]],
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
    [zstd("hz\n\n1\n2\n3\n"), 2],
  ];
  for (const [content, line] of files) {
    await openFile(page, "queries", content);
    await shows(page, "#queries-source", `Line ${line} is empty and was skipped.`);
    assert.deepEqual(await queries(page), ["1", "2", "3"]);
  }
  await press(page, "Read it as a table");
  await shows(page, "#queries-error", /^Line 2.*missing value/);

  const values = lines(9500, (at) => String(1000 + at));
  await openFile(page, "queries", values + "\n".repeat(500));
  await shows(page, "#queries-source", "500 lines are empty and were skipped, from line 9,501 on.");
  await openFile(page, "queries", zstd(`\n${values}`));
  await shows(page, "#queries-source", "Line 1 is empty and was skipped.");
  await hasQueries(page, 9500);
});

test("a file that is saved again before its column is picked is read as it was opened", async (t) => {
  const { page } = await playground(t, AUTOTUNE);
  const path = join(await temporaryFolder(t), "track.csv");
  await writeFile(path, "time,hz\n1,440\n2,494\n");
  await page.setInputFiles("#queries-file", path);
  await shows(page, "#question", "Which column");
  await writeFile(path, "something else altogether");
  await press(page, /^hz /);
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

test("a large list is sent once to be read, and any other large file twice", async (t) => {
  const { proxy, page } = await playground(t, AUTOTUNE);
  const values = series(10_000, (at) => 100_000 + at);
  const table = `time,hz\n${values.map((value) => `0.5,${value}\n`).join("")}`;
  /** @type {[content: string, uploads: number][]} */
  const files = [
    [values.join("\n"), 1],
    [`${values.length} 1\n${values.join(" ")}\n5\n`, 2],
    [JSON.stringify({ frequencies: values, queries: [5] }), 2],
    [table, 2],
  ];
  for (const [content, expected] of files) {
    proxy.requests = [];
    await openFile(page, "queries", content);
    if (content === table) await press(page, /^hz /);
    await settled(page);
    const uploads = proxy.requests.filter(
      ({ path, size }) => path.includes("parse") && size >= content.length,
    );
    assert.equal(uploads.length, expected, content.slice(0, 30));
  }
});
