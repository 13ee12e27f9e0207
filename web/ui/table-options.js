// Shows how a field's table was read, and lets the user change it.

import { TABLE_OPTIONS } from "../api/parse.js";
import { html } from "../base/dom.js";
import { capitalized } from "../base/words.js";
import { memoize } from "../model/derived.js";
import { columnChoices, columnName } from "../model/report.js";

/** @typedef {import("../api/parse.js").Layout} Layout */
/** @typedef {import("../api/parse.js").Table} Table */

/** The label of each value of an option, apart from the column. */
const LABELS = {
  delimiter: { comma: "Comma", semicolon: "Semicolon", tab: "Tab", pipe: "Pipe |", space: "Spaces" },
  header: { true: "The first row", false: "None" },
  comment: { true: "Lines with # first", false: "None" },
  quotes: { true: "Enclose cells", false: "Ordinary text" },
};

export class TableOptions {
  #onChange;
  #menus;
  /** The place of the picked column, if the server found it. @type {number | null | undefined} */
  #place;

  /** @param {string} field @param {(change: Table) => void} onChange */
  constructor(field, onChange) {
    this.#onChange = onChange;
    this.#menus = TABLE_OPTIONS.map((option) => {
      const menu = html("select", { id: `${field}-${option}` });
      menu.onchange = () => this.#set(option, menu.value);
      return { option, menu };
    });
    const labels = this.#menus.map(({ option, menu }) => html("label", {}, capitalized(option), menu));
    const attributes = { class: "table-options", role: "group", "aria-label": `The table in ${field}` };
    this.element = html("div", attributes, ...labels);
  }

  draw = memoize(
    /**
     * @param {Table | undefined} table Without it, nothing is shown.
     * @param {Layout | undefined} layout @param {string | undefined} faulty The option that a refusal names.
     */
    (table, layout, faulty) => {
      this.element.hidden = !table;
      if (!table) return;
      this.#place = layout?.column;
      for (const { option, menu } of this.#menus) {
        const items = option === "column" ? columnItems(table, layout) : optionItems(option, table, layout);
        menu.replaceChildren(...items);
        menu.value = table[option] ?? "";
        menu.ariaInvalid = String(option === faulty);
      }
    },
  );

  /** @param {keyof Table} option @param {string} value */
  #set(option, value) {
    // With no header the picked column loses its name, so it is kept by its place.
    const losesName = option === "header" && value === "false" && this.#place;
    this.#onChange(losesName ? { header: value, column: String(this.#place) } : { [option]: value });
  }
}

/** An item for each column with its first cell, and for the picked one even if it is missing. @param {Table} table @param {Layout} [layout] */
function columnItems({ column }, layout) {
  const picked = column || "1";
  const items = columnChoices(layout).map(({ label, detail, table }, at) => {
    const value = picked === String(at + 1) ? picked : table.column;
    return new Option(detail ? `${label}: ${detail}` : label, value);
  });
  if (!items.some(({ value }) => value === picked)) items.push(new Option(columnName(picked), picked));
  return [new Option("None: it is a list", ""), ...items];
}

/** "Detect", with what was detected if it is in use, and then each value. @param {keyof typeof LABELS} option @param {Table} table @param {Layout} [layout] */
function optionItems(option, table, layout) {
  let found = "";
  if (layout?.columns?.length && !table[option]) {
    if (option === "delimiter") found = `: ${layout.delimiter ?? "none"}`;
    if (option === "header") found = layout.header ? `: line ${layout.header}` : ": none";
  }
  const values = Object.entries(LABELS[option]).map(([value, label]) => new Option(label, value));
  return [new Option(`Detect${found}`, ""), ...values];
}
