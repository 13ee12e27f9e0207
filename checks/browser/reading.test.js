import assert from "node:assert/strict";
import { test } from "node:test";
import { openFile, rows, settled, startServer, visit } from "./harness.js";

/** Lists, each of which the page must read or refuse just as the API does. */
const LISTS = [
  ...[
    "1\n2\n3",
    "1\r\n2\r\n",
    "1\r2\r",
    "1 2  3",
    "1\t2",
    "1, 2, 3,",
    "1;2",
    "\n 1 \n\n,,\n2,\n",
    "1\u00a0\n2",
    "1,500",
  ],
  ...[
    "Samples 2026\nhz\n1\n2",
    "A title\n1,2",
    "# note\n1\n# 5\n2",
    '"4"\n+5\n007\n−3',
    "4.0\n1.5e9",
    "4.000000000000000000e+00 5",
  ],
  ...[
    "[1, 2.0, 1.5E+9]",
    '["9007199254740993"]',
    "9007199254740993\n1",
    "100, 200, 300",
    "10, 020",
    "\t1\n\t2",
  ],
  ...[
    "0,5\n1,6",
    "1,500\n2,500",
    "a,b\n1,2",
    ",hz\n0,440",
    "1,000,000",
    "1 000 000",
    "1, 2 3",
    "1;2,5",
    '"1,500"',
    "1\u00a0500",
  ],
  ...[
    "4.5",
    "1.000\n2",
    "1.23457e+06",
    "1.23E+11",
    "1\nx\n2",
    "NaN\n1",
    "#N/A\n1",
    '""\n1',
    "1,,2",
    "1\t\t2",
    ",1\n,2",
    "1\n#2",
  ],
  ...["words", "[1, 2", "[1.5]", "[[1]]", "1 # note", "0x10", "-", "1e999999999"],
  ...[
    "\u200b2\n5",
    '"# a, b"\n1',
    "0, 100",
    "1,00,000",
    "1,050.00",
    "1;000",
    "1\t, 2",
    "$4\n5",
    "a b\n1 2",
    "a,b,\n1,2,",
  ],
];

test("the page reads a list as the API does", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root);
  const created = await fetch(`${root}v1/autotune/instances`, { method: "POST", body: "[0]" });
  const queries = new URL(`${created.headers.get("location")}/queries`, root);
  /** @type {(input: string[]) => Promise<string>} */
  const readInPage = async ([module, text]) => {
    const { readList } = await import(module);
    return readList(text, false).then(
      (/** @type {{values: BigInt64Array}} */ { values }) => values.join(),
      () => "refused",
    );
  };
  const [byPage, byApi] = [new Map(), new Map()];
  for (const text of LISTS) {
    const reply = await fetch(queries, { method: "POST", body: text, headers: { accept: "text/plain" } });
    const shifts = (await reply.text()).trim().split("\n");
    byApi.set(text, reply.ok ? shifts.map((shift) => -BigInt(shift)).join() : "refused");
    byPage.set(text, await page.evaluate(readInPage, [`${root}web/read.js`, text]));
  }
  assert.deepEqual(byPage, byApi);
});

test("a file may be a contest input, JSON or a list", async (t) => {
  const root = await startServer(t);
  const page = await visit(t, root);
  /** @type {[title: string, field: string, content: string | Buffer, answers: string[]][]} */
  const files = [
    ["Circus", "ropes", "3 8\n0\n3\n6\n2\n5\n4\n", ["5 3", "4 2"]],
    ["Circus", "ropes", '{"target": "9", "ropes": [7.0]}', ["5 2", "4 3"]],
    ["Circus", "queries", "position\r\n8\r\n", ["8 1"]],
    ["Wrong Queue", "indices", "Title\n2\n2 5\n1 2 # two pops\n3\n", ["3 6"]],
    ["Wrong Queue", "indices", '{"pops": [0, 1], "queries": [3, 3]}', ["3 3", "3 4"]],
    ["Autotune", "frequencies", Buffer.from("\ufeff2 1\r\n2\r\n6\r\n5\r\n", "utf16le"), ["5 1"]],
    ["Autotune", "frequencies", "[1, 20]", ["5 -4"]],
  ];
  for (const [title, field, content, answers] of files) {
    await page.getByRole("link", { name: title }).click();
    await openFile(page, field, content);
    assert.deepEqual(await rows(page, "answers"), answers, String(content));
  }

  for (const [content, mention] of [
    ["2 2\n2\n6\n5\n", /input\.txt: .*found/],
    ['{"frequency": [1]}', /frequency\b.*frequencies/],
  ]) {
    await openFile(page, "frequencies", String(content));
    await page.locator("#frequencies-error", { hasText: mention }).waitFor();
  }
  assert.deepEqual((await (await fetch(`${root}v1/autotune/instances`)).json()).instances, []);
});

test("a dropped list goes to the field that it lands on", async (t) => {
  const page = await visit(t, await startServer(t), "#autotune");
  for (const [selector, text] of [
    ["header", "10\n20\n"],
    ["#queries", "12\n19\n"],
  ]) {
    await settled(page);
    const dataTransfer = await page.evaluateHandle((content) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], "list.csv"));
      return transfer;
    }, text);
    await page.dispatchEvent(selector, "drop", { dataTransfer });
  }
  assert.deepEqual(await rows(page, "answers"), ["12 -2", "19 1"]);
});

test("a long paste is answered without being laid out, and can be cleared", async (t) => {
  const page = await visit(t, await startServer(t), "#autotune");
  await page.fill("#frequencies", "10");
  await page.fill("#queries", "");
  await page.evaluate(() => navigator.clipboard.writeText("7\n".repeat(100_000)));
  await page.keyboard.press("Control+V");
  await page.getByText("of 100,000").waitFor();
  assert.equal((await rows(page, "answers"))[0], "7 3");
  assert.ok(await page.isHidden("#queries"));
  await page.getByRole("button", { name: "Clear queries" }).click();
  await page.keyboard.type("12");
  assert.deepEqual(await rows(page, "answers"), ["12 -2"]);
});
