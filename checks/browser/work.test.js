// A person's work outlasts typos, other tabs, links and upgrades.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fields, openFile, playground, press, rows, series, settled, shows, type, visit } from "./harness.js";
import { create, startServer } from "./servers.js";

/** @typedef {import("./harness.js").Page} Page */

/** A Circus whose one query, 5, needs depth 2. */
const CONTEST = "1 9\n7\n1\n5\n";
const LINK = "#circus?target=3&ropes=2&queries=1";

/** @param {Page} page @param {string} target */
const hasTarget = (page, target) =>
  page.waitForFunction(
    (text) => document.getElementsByTagName("input").namedItem("target")?.value === text,
    target,
  );

/** Waits until the browser holds a long list, so that leaving the page cannot lose it. @param {Page} page */
async function written(page) {
  const mayLeave = () => dispatchEvent(new Event("beforeunload", { cancelable: true }));
  await page.waitForFunction(mayLeave);
}

test("Undo takes back a typo, and nothing else", async (t) => {
  const { page } = await playground(t, "#autotune");
  await page.fill("#frequencies", "");
  await page.keyboard.type("440 494 5233x");
  await shows(page, "#frequencies-error", "5233x");
  await press(page, "Undo");
  await press(page, "Undo");
  assert.equal(await page.inputValue("#frequencies"), "440 494 523");
  assert.equal((await rows(page, "answers"))[0], "3 437 440");
  await press(page, "Redo");
  assert.equal(await page.inputValue("#frequencies"), "440 494 5233");
});

test("Reset, a file, a stored instance and a link can each be undone and redone", async (t) => {
  const root = await startServer(t);
  const id = await create(root, "circus", { target: 20, ropes: [11] });
  const page = await visit(t, root);
  const typed = ["7", "1 2  3", "4"];
  await type(page, { target: typed[0], ropes: typed[1], queries: typed[2] });
  /** @type {[replace: () => Promise<unknown>, fields: string[]][]} */
  const replacements = [
    [() => press(page, "Reset"), ["8", "0, 3, 6", "4, 5"]],
    [() => openFile(page, "ropes", CONTEST), ["9", "7", "5"]],
    [() => page.selectOption("#stored", id), ["20", "11", "4"]],
    [() => page.goto(root + LINK), ["3", "2", "1"]],
  ];
  for (const [replace, replaced] of replacements) {
    await replace();
    await hasTarget(page, replaced[0]);
    assert.deepEqual(await fields(page), replaced);
    await press(page, "Undo");
    assert.deepEqual(await fields(page), typed);
    await press(page, "Redo");
    assert.deepEqual(await fields(page), replaced);
    await press(page, "Undo");
  }
});

test("what Reset or a file replaced can be brought back after a reload or a visit to the reference", async (t) => {
  const { proxy, page } = await playground(t);
  const typed = ["7", "1 2  3", "4"];
  await type(page, { target: typed[0], ropes: typed[1], queries: typed[2] });
  await press(page, "Reset");
  await page.reload();
  await press(page, "Undo");
  assert.deepEqual(await fields(page), typed);

  await openFile(page, "ropes", CONTEST);
  await hasTarget(page, "9");
  await type(page, { queries: "1" });
  await page.goto(`${proxy.root}docs`);
  await page.getByRole("link", { name: "← Playground" }).click();
  await press(page, "Undo");
  assert.deepEqual(await fields(page), ["9", "7", "5"]);
  await press(page, "Undo");
  assert.deepEqual(await fields(page), typed);
  await page.reload();
  await press(page, "Redo");
  await press(page, "Redo");
  assert.deepEqual(await fields(page), ["9", "7", "1"]);
});

test("the keys for Undo and Redo take the page's own steps, and what changes nothing is no step", async (t) => {
  const { page } = await playground(t);
  await page.locator("#target").selectText();
  await page.keyboard.type("9");
  await press(page, "Reset");
  await press(page, "Reset");
  for (const presses of [1, 2]) {
    await page.keyboard.press("Control+z");
    assert.equal(await page.inputValue("#target"), "9", `after ${presses}`);
  }
  await page.focus("#target");
  for (const [keys, target] of [
    ["Control+z", "8"],
    ["Control+z", "8"],
    ["Control+Shift+Z", "9"],
    ["Control+y", "8"],
  ]) {
    await page.keyboard.press(keys);
    assert.equal(await page.inputValue("#target"), target, keys);
  }

  await page.press("#ropes", "Control+Home");
  await page.keyboard.type("1, x");
  // This is the command that a menu sends.
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchKeyEvent", { type: "keyDown", commands: ["undo"] });
  await page.keyboard.type("2, ");
  assert.equal(await page.inputValue("#ropes"), "1, 2, 0, 3, 6");

  await press(page, "Reset");
  await page.press("#depth", "1");
  for (let presses = 0; presses < 3; presses++) await page.press("#depth", "Control+z");
  assert.deepEqual(await fields(page), ["8", "0, 3, 6", "4, 5"]);
});

test("a file or a stored instance that arrives late says that it replaced some typing", async (t) => {
  const { root, proxy, page } = await playground(t);
  const id = await create(root, "circus", { target: 20, ropes: [11] });
  await page.reload();
  for (const open of [() => page.selectOption("#stored", id), () => openFile(page, "ropes", "7\n")]) {
    const slow = proxy.hold(/values$|parse/);
    await open();
    await type(page, { ropes: "1 2" });
    slow.release();
    await shows(page, ".notice", /^Opening .* replaced your later input/);
    await press(page, "Bring it back");
    assert.deepEqual(await fields(page), ["8", "1 2", "4, 5"]);
    await press(page, "Reset");
  }
});

test("Reset in a duplicated tab leaves the first tab its long list", async (t) => {
  const { page } = await playground(t, "#autotune?frequencies=0&queries=199999");
  await openFile(page, "frequencies", series(20_000, (at) => 10 * at).join("\n"));
  await settled(page);
  await written(page);
  // As in a duplicated tab, the session storage of one that a page opens starts as a copy.
  const [copy] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open("./"))]);
  assert.deepEqual(await rows(copy, "answers"), ["199999 -9 199990"]);
  await press(copy, "Reset");
  await copy.reload();
  assert.equal((await rows(copy, "answers")).length, 3);

  await page.reload();
  assert.deepEqual(await rows(page, "answers"), ["199999 -9 199990"]);
});

test("a link says that it replaced some work, and there are three ways back", async (t) => {
  const { proxy, page } = await playground(t);
  await page.goto(`${proxy.root}#circus?target=5&ropes=4&queries=1`);
  await hasTarget(page, "5");
  assert.equal(await page.locator(".notice").count(), 0, "the example is nobody's work");

  // This is too long for the address, so Back cannot find it there.
  const work = ["9000", series(900, Number).join(" "), "4 5"];
  await type(page, { target: work[0], ropes: work[1], queries: work[2] });
  async function undoAfterReload() {
    await page.reload();
    await settled(page);
    await press(page, "Undo");
  }
  for (const from of [`${proxy.root}${LINK}`, `${proxy.root}docs`]) {
    for (const goBack of [() => press(page, "Bring it back"), () => page.goBack(), undoAfterReload]) {
      await page.goto(from);
      if (from.endsWith("docs")) await page.goto(proxy.root + LINK);
      await shows(page, ".notice", "The link replaced your input.");
      assert.deepEqual(await fields(page), ["3", "2", "1"]);
      await goBack();
      if (page.url().endsWith("docs")) await page.goBack();
      await hasTarget(page, work[0]);
      assert.deepEqual(await fields(page), work);
    }
  }
});

test("without IndexedDB the page works, and says what a reload lost", async (t) => {
  const { page } = await playground(t, "#autotune");
  await page.addInitScript(() => {
    const names = Object.getOwnPropertyNames(window).filter((name) => /^(IDB|indexedDB)/.test(name));
    for (const name of names) Reflect.deleteProperty(window, name);
  });
  page.on("dialog", (dialog) => dialog.accept());
  await page.reload();
  await openFile(page, "frequencies", series(5000, (at) => 10 * at).join("\n"));
  assert.deepEqual(await rows(page, "answers"), ["3 -3 0", "4 -4 0", "5 5 10"]);
  await page.reload();
  await shows(page, "#notices", "did not keep the long list in Frequencies");
});

test("a tab that was open during an upgrade from 0.3.0 keeps its input", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root, "healthz");
  const origin = { key: "0", name: "a.txt", isOnDisk: true, isList: true, skipped: "" };
  const entries = {
    frequencies: { text: "440, 494", origin },
    queries: { text: "id,hz\n1,441\n2,490", table: { column: "hz" } },
  };
  const autotune = { entries, draft: "0", selection: { query: 1 }, drafts: [] };
  const saved = JSON.stringify({ current: "autotune", problems: { autotune } });
  await page.evaluate((text) => sessionStorage.setItem("solverd-input", text), saved);
  await page.goto(`${root}#autotune`);
  assert.deepEqual(await rows(page, "answers"), ["441 -1 440", "490 4 494"]);
  assert.equal(await page.innerText("#verdict"), "Query 490 shifts up by 4");
});

test("with storage blocked the page works, and the address keeps a small case", async (t) => {
  const { page } = await playground(t);
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied", "SecurityError");
    };
    for (const name of ["sessionStorage", "indexedDB"]) Object.defineProperty(window, name, { get });
  });
  page.on("dialog", (dialog) => dialog.accept());
  await page.reload();
  await type(page, { queries: "7" });
  await page.waitForURL(/queries=7&/);
  await page.reload();
  assert.deepEqual(await rows(page, "answers"), ["7 1"]);
});
