// What goes wrong is said in sight, in the user's terms, and for no longer than it is true.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  drop,
  enterColumn,
  enterToken,
  isInSight,
  openFile,
  PHONE,
  playground,
  press,
  rows,
  settled,
  shows,
  type,
  visit,
} from "./harness.js";
import { create, startServer, storedIn } from "./servers.js";

/** @typedef {import("./harness.js").Page} Page */

const TOKENS = ["--token", "open-sesame", "--read-token", "just-looking"];

/** @param {Page} page */
const complaints = (page) => page.locator(":is(.error, .notice):visible").allInnerTexts();

test("a refusal to store is in sight, in a low window and on a phone", async (t) => {
  const root = await startServer(t, ...TOKENS);
  const id = await create(root, "circus", { target: 9, ropes: [7] }, { authorization: "Bearer open-sesame" });
  for (const options of [{ viewport: { width: 1536, height: 730 } }, PHONE]) {
    const page = await visit(t, root, "", options);
    await enterToken(page, "just-looking");
    await page.selectOption("#stored", id);
    await settled(page);
    await page.click("#store");
    await shows(page, ".notice", "Storing is not allowed");
    assert.ok(await isInSight(page, ".notice"));
  }
});

test("a mistyped token is refused and the working one kept, and the right one stores what was refused", async (t) => {
  const page = await visit(t, await startServer(t, ...TOKENS));
  await enterToken(page, "just-looking");
  await page.click("#store");
  await press(page, "Use another token");
  await enterToken(page, "open-sesamy");
  await shows(page, "#token-error", "refused that token");
  await page.click("#keep-token");
  await type(page, { queries: "7" });
  assert.deepEqual(await rows(page, "answers"), ["7 1"]);

  await page.click("#store");
  await press(page, "Use another token");
  await enterToken(page, "open-sesame");
  await page.locator("#token-form").waitFor({ state: "hidden" });
  await shows(page, "#stored-note", "Stored as");
  assert.deepEqual(await complaints(page), []);
});

test("a refused Store outlasts edits until the other token comes", async (t) => {
  const page = await visit(t, await startServer(t, ...TOKENS));
  await enterToken(page, "just-looking");
  await page.click("#store");
  await shows(page, ".notice", "Storing is not allowed");
  await type(page, { target: "9" });
  await press(page, "Undo");
  await press(page, "Reset");
  await openFile(page, "ropes", "7\n");
  await settled(page);
  await press(page, "Use another token");
  await enterToken(page, "open-sesame");
  await shows(page, "#description", "3 ropes, target 8");
});

test("a proxy's page for logging in is never taken for the server's reply", async (t) => {
  const { root, proxy, page } = await playground(t);
  const reason = /The reply was not the server's/;
  await page.click("#store");
  await shows(page, "#description", "3 ropes");
  let login = proxy.askToLogIn(/ v1\//);
  await page.click("#delete");
  await press(page, "Delete for everyone");
  await shows(page, ".notice.error", reason);
  assert.equal((await storedIn(root, "circus")).length, 1);
  await type(page, { queries: "7" });
  await shows(page, "#status", reason);

  login.stop();
  login = proxy.askToLogIn(/queries$/);
  await press(page, "Try again");
  await login.met;
  await shows(page, "#status", reason);
  login.stop();
  await press(page, "Try again");
  assert.deepEqual(await rows(page, "answers"), ["7 1"]);

  proxy.upstream = await startServer(t, ...TOKENS);
  await type(page, { queries: "5" });
  proxy.askToLogIn(/problems/);
  await enterToken(page, "open-sesame");
  await shows(page, "#token-error", "the token was not tried");
});

test("a worker that fails to load is reported, and can be tried again", async (t) => {
  const { proxy, page } = await playground(t);
  const fault = proxy.refuse(/worker\/main/, 500, "not just now");
  await page.reload();
  await shows(page, "#status", "did not load");
  fault.stop();
  await press(page, "Try again");
  assert.deepEqual(await rows(page, "answers"), ["4 2", "5 3"]);
});

test("a message goes when its cause does", async (t) => {
  const { page } = await playground(t);
  await type(page, { ropes: "{0, 3, 6}" });
  await shows(page, "#ropes-error", "without curly braces");
  await openFile(page, "queries", "{");
  await shows(page, ".notice", "failed");
  await type(page, { ropes: "0, 3, 6" });
  await settled(page);
  assert.deepEqual(await complaints(page), []);

  for (const list of ["4\n5", "4, 5", "4,\n5,\n", "My queries\n4\n5"]) {
    await type(page, { queries: "9,1\n9,2" });
    await press(page, "column 2");
    await shows(page, "#queries-source", "From column 2");
    await type(page, { queries: list });
    assert.deepEqual(await rows(page, "answers"), ["4 2", "5 3"]);
    assert.doesNotMatch(await page.innerText("#editor"), /column/i);
  }
});

test("errors in typed text speak of no file, flag or URL, and quote the text as it is", async (t) => {
  const { page } = await playground(t);
  /** @type {[text: string, error: RegExp][]} */
  const cases = [
    ["ropes.txt", /`ropes\.txt` is not a number/],
    ["1\n1.23457e+06", /rounded.*all its digits/],
    [" hz\n----\n 1\n 2", /drawn for reading/],
    ["1\n1.000", /grouped/],
    ["a,b\n1,2\n3,4", /is a table.* Pick a column below\.$/],
    ["[1, 1.5]", /Value 2: `1\.5` is a fraction/],
  ];
  for (const [text, error] of cases) {
    await type(page, { ropes: text });
    await shows(page, "#ropes-error", error);
    assert.doesNotMatch(await page.innerText("#ropes-error"), /file|sav(e|ing)|export|curl|--\w|\?\w|Use /i);
  }
  await type(page, { ropes: '1\n"x. Use y"' });
  await shows(page, "#ropes-error", /Use.*is not a number/);
});

test("the focus stays near a control that goes away", async (t) => {
  const { page } = await playground(t, "#autotune");
  /** @param {string} control @param {string} region Where the focus must be afterwards. */
  async function use(control, region) {
    const element = await page.locator(control).elementHandle();
    await element?.press("Enter");
    await element?.waitForElementState("hidden");
    await settled(page);
    assert.equal(await page.locator(`${region} :focus:visible`).count(), 1, control);
  }
  await type(page, { queries: "a,b\n1,2\n3,4" });
  await use(".field button:has-text('b 2')", ".field:has(#queries)");
  await drop(page, "7\n");
  await use("#choices button:has-text('Queries')", "#editor");
  await drop(page, "");
  await use(".notice button", "main");
  await page.click("#store");
  await page.press("#delete", "Enter");
  await use("#really-delete", "#editor");

  await openFile(page, "queries", "a,b\n1,2\n3,4");
  await press(page, /^b /);
  await enterColumn(page, "a", "#queries-column");
  await shows(page, "#queries-source", "column “a”");
  await settled(page);
  assert.equal(await page.locator("#queries-column:focus").count(), 1);
});

test("a server that hangs is reported, from the first request on, and can be asked again", async (t) => {
  const { proxy, page } = await playground(t);
  await page.clock.install();
  const starting = proxy.hold(/v1\/problems/);
  await page.reload();
  await shows(page, "#loading", "Loading the playground");
  await starting.met;
  await page.clock.fastForward("00:08");
  await shows(page, "#overdue", "has not replied");
  starting.stop();
  await press(page, "Send again");
  await settled(page);

  const solving = proxy.hold(/solve$/);
  await type(page, { queries: "7" });
  await solving.met;
  await page.clock.fastForward("00:08");
  await shows(page, "#status", "Waiting for the server");
  solving.release();
  assert.deepEqual(await rows(page, "answers"), ["7 1"]);
  await page.locator("#overdue").waitFor({ state: "hidden" });
});
