// With replies delayed or failed: nothing old is shown as current, and no work or input is lost in silence.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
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
import { create, startServer, storedIn } from "./servers.js";

/** @typedef {import("./harness.js").Page} Page */

const RESULTS = ["verdict", "trial", "answers", "reason", "picture", "steps", "share"];
/** A Circus whose one query, 5, needs depth 2. */
const CONTEST = "1 9\n7\n1\n5\n";

/** The parts of the results that are at full brightness. @param {Page} page */
const bright = (page) =>
  page.evaluate(
    (ids) => ids.filter((id) => getComputedStyle(document.querySelectorAll(`#${id}`)[0]).opacity === "1"),
    RESULTS,
  );

test("each result is bright only while its own input stands", async (t) => {
  const { proxy, page } = await playground(t);
  assert.deepEqual(await bright(page), RESULTS);
  const solving = proxy.hold(/solve$/);
  let explaining = proxy.hold(/explain/);
  await type(page, { queries: "1 7" });
  assert.deepEqual(await bright(page), []);
  await solving.met;
  assert.deepEqual(await bright(page), []);
  assert.equal(await page.locator(":is(#download, #copy, #copy-link):not([aria-disabled=true])").count(), 0);

  solving.release();
  await explaining.met;
  await shows(page, "#share:not(.stale)", "[1, 7]");
  assert.deepEqual(await bright(page), ["verdict", "trial", "answers", "share"]);
  assert.match(await page.innerText("#verdict"), /^Query 1 /);
  explaining.release();
  await settled(page);

  explaining = proxy.hold(/explain/);
  await page.click("#answers tbody tr:nth-child(2)");
  assert.deepEqual(await bright(page), ["verdict", "trial", "answers", "share"]);
  assert.equal(await page.innerText("#verdict"), "Query 7 needs depth 1");
  explaining.release();
  assert.deepEqual(await rows(page, "steps"), ["query 7 1"]);
  assert.deepEqual(await bright(page), RESULTS);
});

test("a slow reply is given up, and does not hold back a newer input", async (t) => {
  const { proxy, page } = await playground(t);
  for (const [pattern, query, answer] of /** @type {const} */ ([
    [/parse/, "7", "7 1"],
    [/solve$/, "5", "5 3"],
    [/explain/, "4", "4 2"],
  ])) {
    const slow = proxy.hold(pattern);
    await type(page, { queries: "1" });
    await slow.met;
    slow.stop();
    await Promise.all([page.waitForEvent("requestfailed"), type(page, { queries: query })]);
    await settled(page);
    slow.release();
    assert.deepEqual(await rows(page, "answers"), [answer]);
  }
});

test("a file opens whatever is done meanwhile, and Store waits for it", async (t) => {
  const { root, proxy, page } = await playground(t);
  const reading = proxy.hold(/as=solve/);
  await openFile(page, "ropes", CONTEST);
  await reading.met;
  await type(page, { queries: "1" });
  assert.deepEqual(await page.locator("#busy span").first().textContent(), "Opening input.txt…");
  await page.click("#store");
  await switchTo(page, "Autotune");
  await shows(page, "#busy", "Circus: Storing is next");
  assert.deepEqual(await storedIn(root, "circus"), []);

  reading.release();
  await settled(page);
  assert.deepEqual(await storedIn(root, "circus"), [{ target: 9, ropes: [7] }]);
  await switchTo(page, "Circus");
  assert.deepEqual(await rows(page, "answers"), ["5 2"]);
  await press(page, "Undo");
  assert.deepEqual(await fields(page), ["8", "0, 3, 6", "1"]);
});

test("typing does not cancel a Store, which keeps what there was when it was pressed", async (t) => {
  const { root, proxy, page } = await playground(t);
  const storing = proxy.hold(/^POST .*instances$/);
  await page.click("#store");
  await type(page, { target: "9" });
  await storing.met;
  storing.release();
  await shows(page, "#stored-note", /^Stored as \w{32}\. The fields now hold something else\.$/);
  assert.deepEqual(await storedIn(root, "circus"), [{ target: 8, ropes: [0, 3, 6] }]);
  assert.deepEqual(await rows(page, "answers"), ["4 4", "5 4"]);
});

test("long work can be cancelled, and the page says so", async (t) => {
  const { root, proxy, page } = await playground(t);
  proxy.hold(/as=solve/);
  await openFile(page, "ropes", CONTEST);
  await page.click("#store");
  await press(page, "Cancel: Opening input.txt");
  await shows(page, "#notices", "Opening input.txt was cancelled.");
  await shows(page, "#notices", "Storing failed. The input that it waited for did not open.");
  assert.deepEqual(await storedIn(root, "circus"), []);

  const solving = proxy.hold(/solve$/);
  await type(page, { queries: "7" });
  await press(page, "Cancel: Solving");
  await shows(page, "#status", "Out of date. Solving was cancelled.");
  assert.deepEqual(await bright(page), []);
  solving.stop();
  await press(page, "Try again");
  assert.deepEqual(await rows(page, "answers"), ["7 1"]);
});

test("the page recovers by itself when the server is back, with its stored list", async (t) => {
  const { root, proxy, page } = await playground(t, "#autotune");
  for (const [at, loseServer] of [() => proxy.cut(/./), () => proxy.loseServer()].entries()) {
    const outage = loseServer();
    await type(page, { queries: String(10 + at) });
    await openFile(page, "frequencies", `${20 + at}\n`);
    await shows(page, "#offline", "cannot be reached");
    const id = await create(root, "autotune", [at]);
    outage.stop();
    assert.deepEqual(await rows(page, "answers"), [`${10 + at} 10 ${20 + at}`]);
    await page.locator(`#stored [value="${id}"]`).waitFor({ state: "attached" });
    assert.equal(await page.locator(":is(#offline, .error):visible").count(), 0);
  }

  const outage = proxy.cut(/ v1\//);
  await page.reload();
  await shows(page, "#offline", "cannot be reached");
  outage.stop();
  assert.deepEqual(await rows(page, "answers"), ["11 10 21"]);
});

test("a busy server is tried again, and other failures are shown and spoil nothing else", async (t) => {
  const { proxy, page } = await playground(t);
  const busy = proxy.refuse(/solve$|^GET .*instances\?/, 503, "there is no room just now");
  await switchTo(page, "Autotune");
  await shows(page, "#status", "There is no room just now.");
  await shows(page, "#listing-error", "There is no room just now.");
  busy.stop();
  await settled(page);
  await page.locator("#listing-error").waitFor({ state: "hidden" });

  proxy.refuse(/^POST .*instances$/, 507, "the store has no space");
  await page.click("#store");
  await shows(page, "#notices", "Storing failed. The store has no space.");
  assert.deepEqual(await bright(page), RESULTS);

  const broken = proxy.cut(/explain/);
  await page.click("#answers tbody tr:nth-child(2)");
  await shows(page, "#status", "The connection broke");
  assert.deepEqual(await bright(page), ["verdict", "trial", "answers", "share"]);
  broken.stop();
  await press(page, "Try again");
  await shows(page, "#reason", "a tie shifts up");
});

test("the token is asked for whichever request needs it", async (t) => {
  const { proxy, page } = await playground(t);
  const actions = [
    () => type(page, { queries: "4.0, 5" }),
    () => page.click("#answers tbody tr:nth-child(2)"),
    () => openFile(page, "ropes", CONTEST),
    () => page.click("#store"),
  ];
  for (const [at, act] of actions.entries()) {
    proxy.upstream = await startServer(t, "--token", `secret-${at}`);
    await act();
    await page.fill("#token", `secret-${at}`);
    await page.keyboard.press("Enter");
    await settled(page);
  }
  await shows(page, "#description", "1 rope, target 9");
  assert.equal(await page.locator(":is(.error, #token-form):visible").count(), 0);
});

test("input survives a reload and a visit to the reference, and each tab keeps its own", async (t) => {
  const { proxy, page } = await playground(t);
  await type(page, { target: "half typed" });
  await switchTo(page, "Autotune");
  await openFile(page, "frequencies", series(20_000, (at) => 10 * at).join("\n"), "long.txt");
  await type(page, { queries: "12 199999" });
  await settled(page);
  await page.click("#answers tbody tr:nth-child(2)");

  const other = await page.context().newPage();
  await other.goto(`${proxy.root}#autotune?frequencies=1&queries=2`);
  await settled(other);

  async function visitReference() {
    await page.getByRole("link", { name: "API reference" }).click();
    await page.getByRole("link", { name: "← Playground" }).click();
  }
  for (const leave of [() => page.reload(), visitReference]) {
    await leave();
    assert.deepEqual(await rows(page, "answers"), ["12 -2 10", "199999 -9 199990"]);
    assert.equal(await page.innerText("#verdict"), "Query 199999 shifts down by 9");
    await shows(page, "#frequencies-source", "From long.txt.");
  }
  await switchTo(page, "Circus");
  assert.equal(await page.inputValue("#target"), "half typed");
});

test("a long list that the browser did not keep is reported", async (t) => {
  const { page } = await playground(t, "#autotune");
  await openFile(page, "frequencies", series(20_000, Number).join("\n"));
  await settled(page);
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.clearDataForOrigin", {
    origin: new URL(page.url()).origin,
    storageTypes: "indexeddb",
  });
  await page.reload();
  await shows(page, "#notices", "did not keep the long list in Frequencies");
  assert.deepEqual(await fields(page), ["", "3, 4, 5"]);
});
