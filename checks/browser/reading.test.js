// How typed text and files become fields, and what the page says when they do not.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  drop,
  fields,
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
import { storedIn } from "./servers.js";

/** Words for those who write requests, which the page's user does not. */
const JARGON = /curl|content-|\bbody\b|\bURL\b|JSON|\w\[\d+\]|\?\w|--\w/i;

test("a file may be a contest input, JSON or a list, compressed or not", async (t) => {
  const { root, page } = await playground(t);
  const zstd = (/** @type {string} */ input) => execFileSync("zstd", { input });
  /** @type {[title: string, field: string, content: string | Buffer, answers: string[]][]} */
  const files = [
    ["Circus", "ropes", "3 8\n0\n3\n6\n2\n5\n4\n", ["5 3", "4 2"]],
    ["Circus", "ropes", '{"target": "9", "ropes": [7.0]}', ["5 2", "4 3"]],
    ["Circus", "queries", "position\r\n8\r\n", ["8 1"]],
    ["Circus", "queries", "1 10\n9\n", ["8 1"]],
    ["Wrong Queue", "indices", "Title\n2\n2 5\n1 2 # two pops\n3\n", ["3 6"]],
    ["Wrong Queue", "indices", '{"pops": [0, 1], "queries": [3, 3]}', ["3 0 3", "3 1 4"]],
    ["Autotune", "frequencies", Buffer.from("\ufeff2 1\r\n2\r\n6\r\n5\r\n", "utf16le"), ["5 1 6"]],
    ["Autotune", "frequencies", "20000000\n4\n", ["5 -1 4"]],
    ["Autotune", "frequencies", "[1, 20]", ["5 -4 1"]],
    ["Autotune", "frequencies", zstd('{"queries": [19]}'), ["19 1 20"]],
    ["Autotune", "frequencies", gzipSync("2 3\n2 6\n3 4 5\n"), ["3 -1 2", "4 2 6", "5 1 6"]],
    ["Autotune", "queries", gzipSync('{"frequencies": [2, 6], "queries": [7]}'), ["7 -1 6"]],
    ["Autotune", "queries", zstd("1\n100\n100\n"), ["1 1 2", "100 -94 6", "100 -94 6"]],
  ];
  for (const [title, field, content, answers] of files) {
    await switchTo(page, title);
    await openFile(page, field, content);
    assert.deepEqual(await rows(page, "answers"), answers, String(content));
    assert.equal(await page.locator(":is(.error, #question):visible").count(), 0, String(content));
  }
  assert.deepEqual(await storedIn(root, "autotune"), []);
});

test("the page asks what a file is if it could be either, and where a dropped list goes", async (t) => {
  const { page } = await playground(t, "#autotune?frequencies=0&queries=1");
  await openFile(page, "frequencies", "2 3 2 6 3 4 5");
  await press(page, "A contest input 2 frequencies and 3 queries");
  assert.deepEqual(await rows(page, "answers"), ["3 -1 2", "4 2 6", "5 1 6"]);
  await openFile(page, "frequencies", "2 3 2 6 3 4 5");
  await press(page, "Frequencies a list of 7 values");
  assert.deepEqual(await rows(page, "answers"), ["3 0 3", "4 0 4", "5 0 5"]);

  // R writes a list five to a line, and this one happens to add up as a contest input.
  await openFile(page, "queries", "2 3 5 7 11\n13 17\n");
  await shows(page, "#question", "wrapped");
  await page.click("#cancel-question");

  for (const [field, text] of Object.entries({ Frequencies: "10\n20\n", Queries: "12\n19\n" })) {
    await drop(page, text);
    await shows(page, "#question", "Which field is list.csv for?");
    await press(page, `${field} a list`);
    await settled(page);
  }
  assert.deepEqual(await rows(page, "answers"), ["12 -2 10", "19 1 20"]);

  await drop(page, "7\n");
  await page.click("#cancel-question");
  await shows(page, ".notice", "Opening list.csv was cancelled.");
  assert.deepEqual(await fields(page), ["10, 20", "12, 19"]);
});

test("a table offers its columns, opened or pasted", async (t) => {
  const { page } = await playground(t, "#autotune?frequencies=0&queries=1");
  const table = "time,pitch & co,note\n0.01,440,A\n0.02,494,B\n";
  await drop(page, table, "track.csv");
  await shows(page, "#question", "track.csv is a table");
  assert.deepEqual(await page.locator("#choices button").allTextContents(), [
    "time 0.01",
    "pitch & co 440",
    "note A",
  ]);
  await press(page, "pitch & co");
  await press(page, /^Queries$/);
  assert.deepEqual(await rows(page, "answers"), ["440 -440 0", "494 -494 0"]);
  await shows(page, "#queries-source", "From column “pitch & co” of track.csv.");

  await type(page, { frequencies: "1.5\t400\n2.5\t500" });
  await press(page, "column 2");
  assert.deepEqual(await rows(page, "answers"), ["440 -40 400", "494 6 500"]);
  await type(page, { frequencies: "400", queries: "id\thz\n1\t441\n2\t494" });
  await press(page, /^hz /);
  assert.deepEqual(await rows(page, "answers"), ["441 -41 400", "494 -94 400"]);
});

test("skipped lines are shown", async (t) => {
  const { page } = await playground(t, "#autotune");
  await type(page, { frequencies: "My notes\n\n880" });
  await shows(page, "#frequencies-source", /^Line 1 was read as a title\./);
  await openFile(page, "queries", "hz\n440\n\n494\n", "nulls.csv");
  await shows(
    page,
    "#queries-source",
    "From nulls.csv. Line 1 was read as the header. Line 3 is empty and was skipped.",
  );
  await openFile(page, "queries", gzipSync("hz\n440\n"), "hz.gz");
  await shows(page, "#queries-source", "From hz.gz. Line 1 was read as the header.");
  await type(page, { frequencies: "880", queries: "440" });
  await settled(page);
  assert.equal(await page.locator(".source:visible").count(), 0);
});

test("a number may be added after a space or on a new line, and a doubtful list is asked about", async (t) => {
  const { page } = await playground(t);
  await type(page, { queries: "5" });
  for (const added of [" 7", "\n7", ",\n7 1"]) {
    await type(page, { ropes: `0, 3, 6${added}` });
    assert.deepEqual(await rows(page, "steps"), ["query 5 1", "rope 6 1", "rope 7 1"], added);
  }

  await switchTo(page, "Autotune");
  for (const [text, list] of [
    ["800, 1 200", "800, 1, 200"],
    ["1 200\n800\n900", "1, 200, 800, 900"],
    ["1 44\n2\n3 49", "1, 44, 2, 3, 49"],
    ["1,5 2,5", "1, 5, 2, 5"],
    ["4, 5\n6, 7", "4, 5, 6, 7"],
  ]) {
    await type(page, { queries: text });
    await shows(page, ".field .choices button:first-child", "Make one list");
    assert.doesNotMatch(await page.innerText("#queries-error"), /separators\W+\w|Keep just|whole units/);
    await press(page, "Make one list");
    assert.equal(await page.inputValue("#queries"), list);
  }
});

test("a whole input that is pasted in one field can be shared out", async (t) => {
  const { page } = await playground(t);
  for (const text of ["1 9\n7\n1\n5", '{"target": 9, "ropes": [7], "queries": [5]}']) {
    await type(page, { target: "1", queries: text });
    await press(page, "Share it out");
    await settled(page);
    assert.deepEqual(await fields(page), ["9", "7", "5"]);
  }
});

test("grouped digits and a contest input with a wrong count are named for what they are", async (t) => {
  const { page } = await playground(t, "#autotune");
  await type(page, { queries: "1 000 000" });
  await shows(page, "#queries-error", /grouped/);
  await openFile(page, "queries", "2\t3\n2\t6\n3\t4\n");
  await shows(page, "#question", /It is not a contest input.*found/s);
});

test("every wrong field shows its own error at once, in the user's terms", async (t) => {
  const { page } = await playground(t);
  /** @param {Record<string, [text: string, error: RegExp]>} cases */
  async function expectErrors(cases) {
    for (const [name, [text]] of Object.entries(cases)) await page.fill(`#${name}`, text);
    for (const [name, [, error]] of Object.entries(cases)) await shows(page, `#${name}-error`, error);
    assert.doesNotMatch((await page.locator(".error").allInnerTexts()).join(), JARGON);
  }
  await expectErrors({
    target: ["0", /^This is 0, but it must be at least 1\.$/],
    ropes: ["0\n3.5", /^Line 2.*`3\.5`/],
    queries: ["4, -1", /^Value 2 is -1, but it must be at least 0\.$/],
  });
  await shows(page, "#status", "Out of date. Correct Target, Ropes and Queries");
  await expectErrors({
    target: ["8 9", /one whole number/],
    ropes: ["", /at least one/],
    queries: ["words", /number/],
  });
  await expectErrors({
    target: ["abc", /^This cannot be read as a whole number\. Write it in plain digits/],
  });
  await type(page, { target: "8" });
  await expectErrors({
    ropes: ["0 8", /^Value 2 is 8, but it must be below the target, 8\.$/],
    queries: ["4 5 9", /^Value 3 is 9/],
  });
  await expectErrors({ ropes: [`1 ${2n ** 64n}`, /18446744073709551616/], queries: ["2.5", /`2\.5`/] });
  assert.doesNotMatch(await page.innerText("#ropes-error"), /queries/i);
  await type(page, { ropes: "0 3 6", queries: "4" });
  assert.deepEqual(await rows(page, "answers"), ["4 2"]);
  assert.equal(await page.locator(".error:visible, [aria-invalid=true]").count(), 0);

  await switchTo(page, "Wrong Queue");
  await expectErrors({
    pops: ["1 2", /2 numbers here for 3 queries/],
    indices: ["5 2 5", /^Values 1 and 3 are both 5/],
  });
  await type(page, { pops: "1e18", indices: series(10, (at) => at + 2).join(" ") });
  await expectErrors({ queries: ["1 2", /value 2/i] });
});

test("the ranges are those that the server gives", async (t) => {
  const { root, page } = await playground(t, "#autotune");
  await type(page, { queries: "4000000000000000001" });
  await shows(page, "#queries-error", /4·10\^18/);
  const { problems } = await (await fetch(`${root}v1/problems`)).json();
  for (const problem of problems) problem.query.max = 77;
  await page.route(/v1\/problems/, (route) => route.fulfill({ json: { problems } }));
  await page.reload();
  await type(page, { queries: "78" });
  await shows(page, "#queries-error", "This is 78, but it must be at most 77.");
});

test("a refused file says why, and leaves the results in use", async (t) => {
  const { page } = await playground(t, "#autotune");
  /** @type {[content: string | Buffer, reason: RegExp][]} */
  const files = [
    ["2 2\n2\n6\n5\n", /input\.txt could not be read.*found/s],
    ["1\n2\nx\n", /Line 3.*`x`/],
    ["PK\x03\x04", /input\.txt failed.*workbook/],
    ['{"frequency": [1]}', /frequency\b.*frequencies/],
    ['{"frequencies": [1], "querys": [2]}', /querys\b.*queries/],
    ['{"frequensies": [1], "queries": [2]}', /frequensies\b.*frequencies/],
    ['{"frequencies": [1, 2.5]}', /value 2 of Frequencies/i],
    [gzipSync("1\n2\n").subarray(0, 14), /gzip/i],
    ["", /empty/],
  ];
  for (const [content, reason] of files) {
    await openFile(page, "frequencies", content);
    await shows(page, ":is(.notice.error, #question):visible", reason);
    if (!String(content).startsWith("{"))
      assert.doesNotMatch((await page.locator("#notices, #question").allInnerTexts()).join(), JARGON);
    assert.deepEqual(await rows(page, "answers"), ["3 -1 2", "4 2 6", "5 1 6"]);
  }
  await page.click("#answers tbody tr:nth-child(2)");
  await shows(page, "#reason", "a tie shifts up");
});

test("a long paste is answered without being laid out, and can be cleared", async (t) => {
  const { page } = await playground(t, "#autotune?frequencies=10&queries=1");
  await page.fill("#queries", "");
  await page.evaluate(() => navigator.clipboard.writeText("7\n".repeat(100_000)));
  await page.keyboard.press("Control+V");
  await shows(page, "#answers", "of 100,000");
  assert.equal((await rows(page, "answers"))[0], "7 3 10");
  assert.ok(await page.isHidden("#queries"));
  await press(page, "Clear queries");
  await page.keyboard.type("12");
  assert.deepEqual(await rows(page, "answers"), ["12 -2 10"]);
});

test("markup in users' text stays text, and the policy backs that up", async (t) => {
  const { root, page } = await playground(t);
  await type(page, { ropes: "1\n<b>x</b>" });
  await shows(page, "#ropes-error", "<b>x</b>");
  await openFile(page, "ropes", "{", "<b>name.json");
  await shows(page, ".notice", "<b>name.json");
  await openFile(page, "ropes", "a<b>x,b\n1,2\n3,4\n");
  await press(page, "a<b>x");
  await shows(page, "#ropes-source", "a<b>x");
  assert.equal(await page.locator("b").count(), 0);

  for (const path of ["", "docs", "web/worker/main.js"]) {
    const { headers } = await fetch(root + path);
    assert.match(headers.get("content-security-policy") ?? "", /^default-src 'none'; script-src 'self';/);
    assert.equal(headers.get("x-content-type-options"), "nosniff");
  }
  for (const name of ["absent.js", "%ff"]) {
    assert.equal((await (await fetch(`${root}web/${name}`)).json()).code, "not_found");
  }
});
