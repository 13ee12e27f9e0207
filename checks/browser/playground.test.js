import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import {
  behindPrefix,
  download,
  openFile,
  rows,
  settled,
  startServer,
  temporaryFolder,
  type,
  visit,
} from "./harness.js";

/** @typedef {import("./harness.js").Page} Page */

/** @param {number} length @param {(at: number) => number | bigint} value */
const series = (length, value) => Array.from({ length }, (_, at) => value(at));

/** @param {Page} page @param {string} kind */
const labels = (page, kind) => page.locator(`#picture text${kind}`).allTextContents();

/** @param {string} root @param {string} problem */
const storedIn = async (root, problem) =>
  (await (await fetch(`${root}v1/${problem}/instances`)).json()).instances;

/**
 * Runs the command that the page copies.
 * @param {Page} page @param {{cwd?: string, env?: NodeJS.ProcessEnv}} options
 */
async function runCommand(page, options = {}) {
  await page.click("#copy");
  await page.getByText("Copied").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  return execFileSync("sh", ["-c", command], { ...options, encoding: "utf8", stdio: "pipe" }).trim();
}

test("each problem goes from its example to a picture, behind a path prefix", async (t) => {
  const root = await behindPrefix(t, await startServer(t));
  const page = await visit(t, root);
  for (const { name, title, example } of (await (await fetch(`${root}v1/problems`)).json()).problems) {
    await page.getByRole("link", { name: title }).click();
    await page.getByRole("heading", { name: title }).waitFor();
    const reply = await fetch(`${root}v1/${name}/solve`, { method: "POST", body: JSON.stringify(example) });
    /** @type {number[]} */
    const answers = (await reply.json()).answers;
    assert.deepEqual(
      await rows(page, "answers"),
      answers.slice(0, 8).map((answer, at) => `${example.queries[at]} ${answer}`),
    );
    assert.ok((await labels(page, "")).includes(String(example.queries[0])));
    assert.ok((await page.innerText("#curl")).includes(`${root}v1/${name}/solve`));
  }
});

test("the pictures show the steps", async (t) => {
  const page = await visit(t, await startServer(t));
  await type(page, { target: "8", ropes: "6 0 3", queries: "4" });
  assert.deepEqual(await rows(page, "steps"), ["4 2", "6 2"]);
  assert.deepEqual(await labels(page, ".badge"), ["1", "2"]);
  assert.deepEqual(await labels(page, ".strong"), ["4", "6"]);
  assert.deepEqual(await labels(page, ".accent"), ["depth 2", "depth 2"]);
  assert.deepEqual(await labels(page, ".warm"), ["8"]);

  await page.getByRole("link", { name: "Wrong Queue" }).click();
  await type(page, { pops: "2", indices: "5, 2", queries: "3" });
  assert.deepEqual(await rows(page, "steps"), ["2 3", "1 4", "0 6"]);
  assert.deepEqual(await labels(page, ".traced"), ["6", "6", "6"]);
  assert.deepEqual(await labels(page, ".deleted"), ["2", "5", "3", "7", "4", "9"]);

  await page.getByRole("link", { name: "Autotune" }).click();
  await type(page, { frequencies: "2\n6", queries: "3\n4\n5" });
  assert.deepEqual(await rows(page, "steps"), ["2 -1", "6 3"]);
  assert.deepEqual(await labels(page, ".warm"), ["2", "6"]);
  assert.deepEqual(await labels(page, ":not(.warm)"), ["-1", "+3", "3", "+2", "4", "+1", "5"]);
  await page.click("#answers tbody tr:nth-child(2)");
  await page.getByText("a tie shifts up").waitFor();
});

test("an error stands beside its input until it is mended", async (t) => {
  const page = await visit(t, await startServer(t));
  await type(page, { target: "8", ropes: "0, 3, 6", queries: "4, 9" });
  assert.match(await page.innerText("#queries-error:visible"), /queries\[1\] is 9/);
  await type(page, { queries: "4", ropes: "0\n3.5" });
  assert.match(await page.innerText("#ropes-error:visible"), /line 2.*3\.5/);
  await type(page, { ropes: "2.5" });
  assert.doesNotMatch(await page.innerText("#ropes-error:has-text('2.5')"), /curl/);
  await type(page, { ropes: "0, 3, 6", target: "0" });
  assert.match(await page.innerText("#target-error:visible"), /target/);
  await type(page, { target: "8" });
  assert.deepEqual(await rows(page, "answers"), ["4 2"]);
  assert.equal(await page.locator(".error:visible, [aria-invalid=true]").count(), 0);
  await type(page, { queries: "" });
  await page.locator("#explanation").waitFor({ state: "hidden" });
  assert.equal(await page.locator("#answers tbody tr, .error:visible").count(), 0);
});

test("integers above 2^53 stay exact", async (t) => {
  const page = await visit(t, await startServer(t), "#autotune");
  await type(page, { frequencies: "-1e18", queries: "9007199254740993" });
  assert.deepEqual(await rows(page, "answers"), ["9007199254740993 -1009007199254740993"]);
  assert.deepEqual(await labels(page, ".accent"), ["-1009007199254740993"]);
  assert.equal(await readFile(await download(page, "#download"), "utf8"), "-1009007199254740993\n");
  assert.equal(await runCommand(page), '{"answers":[-1009007199254740993]}');
  await type(page, { queries: String(2n ** 64n + 1n) });
  assert.match(await page.innerText("#queries-error:visible"), /queries\[0\]/);
});

test("an instance is stored only on request, and can be picked again", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root);
  await type(page, { target: "9007199254740993", ropes: "7 1 7", queries: "9007199254740990" });
  await settled(page);
  assert.deepEqual(await storedIn(root, "circus"), []);
  await page.click("#store");
  await page.getByText("Stored as").waitFor();
  const [{ id }] = await storedIn(root, "circus");

  await page.reload();
  await page.selectOption("#stored", id);
  await page.getByText(`Stored as ${id}`).waitFor();
  await type(page, { queries: "9007199254740990" });
  assert.deepEqual(await rows(page, "answers"), ["9007199254740990 3"]);
  assert.deepEqual(
    [await page.inputValue("#target"), await page.inputValue("#ropes")],
    ["9007199254740993", "1, 7"],
  );
  assert.match(await page.innerText("#curl"), new RegExp(`${id}/queries`));
  assert.equal(await runCommand(page), '{"answers":[3]}');

  await type(page, { target: "9007199254740994" });
  assert.deepEqual(await rows(page, "answers"), ["9007199254740990 4"]);
  assert.equal((await storedIn(root, "circus")).length, 1);
});

test("the menu of stored instances reaches past its first page", async (t) => {
  const root = await startServer(t);
  await Promise.all(
    series(101, Number).map((at) =>
      fetch(`${root}v1/autotune/instances`, { method: "POST", body: `[${at}]` }),
    ),
  );
  const page = await visit(t, root, "#autotune");
  await page.click("#more");
  await page.locator("#stored option").nth(101).waitFor({ state: "attached" });
  assert.ok(await page.isHidden("#more"));
});

test("it asks for the token, and keeps it out of the command", async (t) => {
  const page = await visit(t, await startServer(t, "--token", "open-sesame"));
  await page.fill("#token", "wrong");
  await page.keyboard.press("Enter");
  await page.getByText("refused that token").waitFor();
  await page.fill("#token", "open-sesame");
  await page.keyboard.press("Enter");
  await settled(page);
  await page.reload();
  await type(page, { target: "8.0", ropes: "0 3 6", queries: "5" });
  assert.deepEqual(await rows(page, "answers"), ["5 3"]);
  assert.doesNotMatch(await page.content(), /open-sesame/);
  assert.equal(
    await runCommand(page, { env: { PATH: process.env.PATH, SOLVERD_TOKEN: "open-sesame" } }),
    '{"answers":[3]}',
  );
});

test("markup in users' text stays text, and the policy backs that up", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root);
  await type(page, { ropes: "1\n<b>x</b>" });
  assert.match(await page.innerText("#ropes-error:visible"), /<b>x<\/b>/);
  await openFile(page, "ropes", "{", "<b>name.json");
  await page.getByText("<b>name.json:").waitFor();
  await openFile(page, "ropes", `<b>title</b>\n${"1\n".repeat(20_000)}`);
  await page.getByText("<b>title</b>").waitFor();
  assert.equal(await page.locator("b").count(), 0);

  for (const path of ["", "docs", "web/worker.js"]) {
    const { headers } = await fetch(root + path);
    assert.match(headers.get("content-security-policy") ?? "", /^default-src 'none'; script-src 'self';/);
    assert.equal(headers.get("x-content-type-options"), "nosniff");
  }
  for (const name of ["absent.js", "%ff"])
    assert.equal((await (await fetch(`${root}web/${name}`)).json()).code, "not_found");
});

test("it works by keyboard", async (t) => {
  const page = await visit(t, await startServer(t));
  const { keyboard } = page;
  /** @param {string} selector */
  async function tabTo(selector) {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      assert.ok(presses < 20, `Tab does not reach ${selector}`);
      await keyboard.press("Tab");
    }
  }
  await settled(page);
  await tabTo("[href='#autotune']");
  await keyboard.press("Enter");
  for (const [field, text] of [
    ["#frequencies", "0"],
    ["#queries", "1 2 3 4 5 6 7 8 9 10"],
  ]) {
    await tabTo(field);
    await keyboard.press("Control+A");
    await keyboard.type(text);
  }
  await settled(page);
  await tabTo("#answers tr");
  for (const [key, sample] of Object.entries({ ArrowDown: 2, PageDown: 10, ArrowUp: 9, Home: 1 })) {
    await keyboard.press(key);
    await page.getByRole("heading", { name: `Sample ${sample} shifts` }).waitFor();
  }
  await tabTo("#steps tr");
  await tabTo("#copy");
});

test("it fits a phone, in light and dark", async (t) => {
  const page = await visit(t, await startServer(t), "#wrong-queue", {
    viewport: { width: 340, height: 700 },
  });
  await type(page, { pops: "100000000000000000", queries: "100000000000000000" });
  await settled(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  const brightness = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await brightness()) > 200);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await brightness()) < 50);
});

test("a full-size instance shows progress, and only the part that matters", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root, "#wrong-queue");
  const [indices, queries] = [
    series(500_000, (at) => 1 + at * 1_999_993),
    series(500_000, (at) => 1e12 - at * 1_999_999),
  ];
  const body = `500000\n${indices.join(" ")}\n500000 1000000000000\n${queries.join("\n")}\n`;
  const expected = await (await fetch(`${root}v1/wrong-queue/solve`, { method: "POST", body })).text();
  await settled(page);
  await Promise.all([page.locator("progress").waitFor(), openFile(page, "indices", body)]);
  await settled(page);
  await page.fill("#answers input", "500000");
  await page.keyboard.press("Enter");
  assert.equal((await rows(page, "answers")).at(-1), `${queries.at(-1)} ${expected.split("\n").at(-2)}`);
  assert.equal(await page.innerText("#truncated"), "Only the first 1,000");
  assert.ok((await page.locator("*").count()) < 1000);
  assert.ok((await readFile(await download(page, "#download"), "utf8")) === expected);

  const cwd = await temporaryFolder(t);
  await copyFile(await download(page, "#download-request"), join(cwd, "request.json"));
  execFileSync("sh", ["-c", `${await page.innerText("#curl")} -H 'Accept: text/plain' -so answers`], { cwd });
  assert.ok((await readFile(join(cwd, "answers"), "utf8")) === expected);
});

test("a route of over 1,000 steps near 10^18 is drawn a page at a time", async (t) => {
  const page = await visit(t, await startServer(t));
  const target = 10n ** 18n;
  const ropes = series(1500, (at) => target - BigInt(10 * at + 10));
  await openFile(
    page,
    "ropes",
    `{"target": ${target}, "ropes": [${ropes}], "queries": [${target - 15_010n}]}`,
  );
  await settled(page);
  await page.press("#steps [aria-selected=true]", "End");
  assert.equal((await rows(page, "steps")).at(-1), `${target - 5020n} 10`);
  assert.deepEqual(await labels(page, ".focus"), ["1000"]);
  assert.equal((await labels(page, ".strong"))[0], "…980");
});
