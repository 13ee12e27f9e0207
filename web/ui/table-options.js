// Shows how a field's table is read, and lets the user change it.

import { columnChoices, columnName, otherColumn } from "../actions/columns.js";
import { html, setText } from "../base/dom.js";
import { capitalized } from "../base/words.js";
import { Derived, memoize } from "../model/derived.js";
import { TABLE_OPTIONS } from "../model/input.js";
import { listColumns, sourceOf } from "../model/reading.js";

/** @typedef {import("../model/input.js").Entry} Entry */
/** @typedef {import("../model/input.js").Table} Table */

/** The label of each value of an option. The columns are added to these. */
const LABELS = {
  column: { "": "None: it is a list" },
  delimiter: {
    "": "Detect",
    comma: "Comma",
    semicolon: "Semicolon",
    tab: "Tab",
    pipe: "Pipe |",
    space: "Spaces",
  },
  header: { "": "Detect", true: "The first row", false: "None" },
  comment: { "": "Detect", true: "Lines with # first", false: "None" },
};
const PREVIEW_LINES = 3;
const PREVIEW_WIDTH = 200;

export class TableOptions {
  #problem;
  #onChange;
  /** @type {Derived<string[]>} */
  #columns = new Derived("Listing the columns");
  #preview = html("pre", { class: "note" });
  #other = html("div", { class: "choices" });
  #menus;

  /** @param {import("../api/client.js").Problem} problem @param {string} field @param {(change: Table) => void} onChange */
  constructor(problem, field, onChange) {
    this.#problem = problem;
    this.#onChange = onChange;
    this.#menus = TABLE_OPTIONS.map((option) => {
      const menu = html("select", { id: `${field}-${option}` });
      menu.onchange = () => this.#set(option, menu.value);
      return { option, menu };
    });
    const labels = this.#menus.map(({ option, menu }) => html("label", {}, capitalized(option), menu));
    const attributes = { class: "table-options", role: "group", "aria-label": `The table in ${field}` };
    this.element = html("div", attributes, this.#preview, ...labels, this.#other);
  }

  /** @param {Entry | undefined} entry Without one, nothing is shown. @param {string} [faulty] The option that a refusal names. */
  draw(entry, faulty) {
    this.element.hidden = !entry;
    this.#columns.follow([entry], (signal, current) =>
      listColumns(this.#problem, sourceOf(current), signal, current.table),
    );
    if (entry) this.#drawMenus(entry, this.#columns.latest, faulty);
  }

  /** @param {keyof Table} option @param {string} value */
  #set(option, value) {
    const place = this.#menus[0].menu.selectedIndex;
    const isListed = place > 0 && place <= (this.#columns.value?.length ?? 0);
    // With no header the picked column loses its name, so it is kept by its place.
    const losesName = option === "header" && value === "false" && isListed;
    this.#onChange(losesName ? { header: value, column: String(place) } : { [option]: value });
  }

  #drawMenus = memoize(
    /** @param {Entry} entry @param {string[] | undefined} names @param {string | undefined} faulty */
    ({ table = {}, file }, names = [], faulty) => {
      const lines = file?.start.split(/\r\n?|\n/, PREVIEW_LINES) ?? [];
      setText(this.#preview, lines.map((line) => line.slice(0, PREVIEW_WIDTH)).join("\n"));
      for (const { option, menu } of this.#menus) {
        const items = Object.entries(LABELS[option]).map(([value, label]) => new Option(label, value));
        if (option === "column") items.push(...columnItems(names, table.column));
        menu.replaceChildren(...items);
        menu.value = table[option] ?? "";
        menu.ariaInvalid = String(option === faulty);
      }
      this.#other.replaceChildren(...otherColumn(names.length, (column) => this.#onChange({ column })));
    },
  );
}

/** An item for each listed column, and for the picked one whether it is listed or not. @param {string[]} names @param {string} [picked] */
function columnItems(names, picked) {
  const items = columnChoices(names).map(
    ({ label, table }, at) => new Option(label, picked === String(at + 1) ? picked : table.column),
  );
  const isMissing = picked && !items.some(({ value }) => value === picked);
  return isMissing ? [...items, new Option(columnName(picked), picked)] : items;
}
