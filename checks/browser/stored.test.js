// Storing, picking and deleting instances, with and without the right to.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import {
  enterToken,
  fields,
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
import { create, FaultyProxy, startServer, storedIn } from "./servers.js";

/** @typedef {import("./harness.js").Page} Page */

/** @param {Page} page @param {string} id */
const leavesMenu = (page, id) => page.locator(`#stored [value="${id}"]`).waitFor({ state: "detached" });

test("an instance is stored only on request, and can be picked again", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root);
  await type(page, { target: "9007199254740993", ropes: "7 1 7", queries: "9007199254740990" });
  await settled(page);
  assert.deepEqual(await storedIn(root, "circus"), []);
  await page.click("#store");
  await shows(page, "#description", "2 ropes, target 9007199254740993");
  const id = await page.inputValue("#stored");

  const other = await visit(t, root);
  await other.selectOption("#stored", id);
  await type(other, { queries: "9007199254740990" });
  assert.deepEqual(await rows(other, "answers"), ["9007199254740990 3"]);
  assert.deepEqual(await fields(other), ["9007199254740993", "1, 7", "9007199254740990"]);
  await shows(other, "#curl", `${id}/queries`);
  assert.equal(await runCommand(other), '{"answers":[3]}');

  await type(other, { target: "9007199254740994" });
  assert.deepEqual(await rows(other, "answers"), ["9007199254740990 4"]);
  await other.click("#reopen");
  assert.deepEqual(await rows(other, "answers"), ["9007199254740990 3"]);

  await type(other, { ropes: "1 x" });
  await other.click("#store");
  await shows(other, "#notices", "Storing failed. Ropes must be corrected first.");
  assert.equal((await storedIn(root, "circus")).length, 1);
});

test("deleting asks first, and says that it goes for everyone", async (t) => {
  const { root, page } = await playground(t, "#wrong-queue");
  await page.click("#store");
  await shows(page, "#description", "2 indices, pops 2");
  const id = await page.inputValue("#stored");
  await page.click("#delete");
  await shows(page, "dialog", /2 indices, pops 2.*for everyone/s);
  await page.keyboard.press("Enter");
  await settled(page);
  assert.equal((await storedIn(root, "wrong-queue")).length, 1);

  await page.click("#delete");
  await press(page, "Delete for everyone");
  await leavesMenu(page, id);
  assert.deepEqual(await storedIn(root, "wrong-queue"), []);
  await type(page, { queries: "3" });
  assert.deepEqual(await rows(page, "answers"), ["3 6"]);
});

test("an instance that has gone leaves the menu, and its fields are solved as they stand", async (t) => {
  const { root, page } = await playground(t);
  const ids = await Promise.all([10, 20, 30].map((frequency) => create(root, "autotune", [frequency])));
  const remove = (/** @type {string} */ id) =>
    fetch(`${root}v1/autotune/instances/${id}`, { method: "DELETE" });
  await switchTo(page, "Autotune");
  /** @type {[id: string, act: () => Promise<unknown>, answers: string[]][]} */
  const cases = [
    [ids[0], () => type(page, { queries: "1 2" }), ["1 9 10", "2 8 10"]],
    [ids[1], () => page.click("#answers tbody tr:nth-child(2)"), ["1 19 20", "2 18 20"]],
  ];
  for (const [id, act, answers] of cases) {
    await page.selectOption("#stored", id);
    await shows(page, "#description", "1 frequency");
    await settled(page);
    await remove(id);
    await act();
    await leavesMenu(page, id);
    await shows(page, "#notices", `Instance ${id.slice(0, 8)} is no longer stored`);
    assert.deepEqual(await rows(page, "answers"), answers);
    await shows(page, "#curl", "autotune/solve");
  }

  await remove(ids[2]);
  await page.selectOption("#stored", ids[2]);
  await leavesMenu(page, ids[2]);
  assert.deepEqual(await rows(page, "answers"), ["1 19 20", "2 18 20"]);
  assert.equal(await page.locator(".notice").count(), 1);
});

test("a 404 that does not name the id is not taken for a missing instance", async (t) => {
  const { proxy, page } = await playground(t);
  await page.click("#store");
  await shows(page, "#curl", "/instances/");
  proxy.refuse(/queries$/, 404, "there is no such route");
  await type(page, { queries: "7" });
  await shows(page, "#status", "There is no such route.");
  await shows(page, "#stored-note", /^Stored as \w+$/);
});

test("an instance that is deleted elsewhere leaves the note, the menu and the command", async (t) => {
  const { root, proxy, page } = await playground(t);
  /** @param {string} id */
  async function deleteInOtherTab(id) {
    const other = await page.context().newPage();
    await other.goto(proxy.root);
    await other.selectOption("#stored", id);
    await other.click("#delete");
    await press(other, "Delete for everyone");
  }
  /** A headless page always has the focus, so the user's return is only announced. @param {string} id */
  async function deleteByProgram(id) {
    await fetch(`${root}v1/circus/instances/${id}`, { method: "DELETE" });
    await page.evaluate(() => dispatchEvent(new Event("focus")));
  }
  for (const remove of [deleteInOtherTab, deleteByProgram]) {
    await page.click("#store");
    await shows(page, "#curl", "/instances/");
    const id = await page.inputValue("#stored");
    await remove(id);
    await leavesMenu(page, id);
    await shows(page, "#notices", "no longer stored");
    await shows(page, "#stored-note", "Nothing is stored");
    await shows(page, "#curl", "circus/solve");
  }
});

test("the menu gives each instance's size, newest first, and reaches past its first page", async (t) => {
  const { root, page } = await playground(t);
  for (const size of [3, 1, 4, 2]) {
    await create(root, "autotune", series(size, Number));
    await setTimeout(20);
  }
  await page.route(/limit=/, (route) =>
    route.continue({
      url: route
        .request()
        .url()
        .replace(/limit=\d+/, "limit=3"),
    }),
  );
  await switchTo(page, "Autotune");
  await page.click("#more");
  await page.locator("#more").waitFor({ state: "hidden" });
  const [, ...items] = await page.locator("#stored option").allTextContents();
  assert.deepEqual(
    items.map((item) => item.split(" · ")[1]),
    ["2 frequencies", "4 frequencies", "1 frequency", "3 frequencies"],
  );
});

test("with a read token, the page says that it cannot write and carries on", async (t) => {
  const root = await startServer(t, "--token", "open-sesame", "--read-token", "just-looking");
  const id = await create(root, "autotune", [10], { authorization: "Bearer open-sesame" });
  const page = await visit(t, root, "#autotune");
  await enterToken(page, "wrong");
  await shows(page, "#token-error", "refused that token");
  await enterToken(page, "just-looking");
  await page.selectOption("#stored", id);
  await page.click("#delete");
  await press(page, "Delete for everyone");
  await shows(page, "#notices", /Deleting .* is not allowed.*token/);
  assert.deepEqual(await rows(page, "answers"), ["3 7 10", "4 6 10", "5 5 10"]);

  await shows(page, "#needs", "Set SOLVERD_TOKEN");
  assert.doesNotMatch(await page.content(), /just-looking/);
  const env = { PATH: process.env.PATH, SOLVERD_TOKEN: "just-looking" };
  assert.equal(await runCommand(page, { env }), '{"answers":[7,6,5]}');

  await press(page, "Use another token");
  await enterToken(page, "open-sesame");
  await leavesMenu(page, id);
  await page.reload();
  await page.click("#store");
  await shows(page, "#stored-note", "Stored as");
});

test("on a read-only server, the page says that it cannot store and carries on", async (t) => {
  const { root } = await FaultyProxy.start(t, await startServer(t, "--read-only"));
  const page = await visit(t, root);
  await page.click("#store");
  await shows(page, "#notices", /Storing is not allowed.*read.only/);
  await type(page, { queries: "7" });
  assert.deepEqual(await rows(page, "answers"), ["7 1"]);
});
