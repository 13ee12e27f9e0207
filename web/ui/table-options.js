// Shows how a field's table was read, and lets the user change it.

import { TABLE_OPTIONS } from "../api/parse.js";
import { html } from "../base/dom.js";
import { capitalized } from "../base/words.js";
import { memoize } from "../model/derived.js";

/** @typedef {import("../api/parse.js").Layout} Layout */
/** @typedef {import("../api/parse.js").Table} Table */

/** The label of each value of an option, apart from the column. */
const LABELS = {
  delimiter: { comma: "Comma", semicolon: "Semicolon", tab: "Tab", pipe: "Pipe |", space: "Spaces" },
  header: { true: "The first row", false: "None" },
  comment: { true: "Lines with # first", false: "None" },
  quotes: { true: "Enclose cells", false: "Ordinary text" },
};

/** A field's controls, and the function that draws them. @param {string} field @param {(change: Table) => void} onChange */
export function tableOptions(field, onChange) {
  const box = html("input", { id: `${field}-column`, placeholder: "Name or place", autocomplete: "off" });
  const controls = TABLE_OPTIONS.map((option) => {
    const control = option === "column" ? box : html("select", { id: `${field}-${option}` });
    return { option, control };
  });
  const labels = controls.map(({ option, control }) => html("label", {}, capitalized(option), control));
  const attributes = { class: "table-options", role: "group", "aria-label": `The table in ${field}` };
  const element = html("div", attributes, ...labels);

  // Only another table changes the box, so that a reply cannot replace a name that is being typed.
  const drawColumn = memoize((/** @type {Table} */ { column }) => (box.value = column ?? ""));

  /**
   * @param {Table | undefined} table Without it, nothing is shown.
   * @param {Layout | undefined} layout @param {string | undefined} faulty The option that a refusal names.
   */
  function draw(table, layout, faulty) {
    element.hidden = !table;
    if (!table) return;
    drawColumn(table);
    for (const { option, control } of controls) {
      control.ariaInvalid = String(option === faulty);
      control.onchange = () => onChange(changeFor(option, control.value.trim(), layout));
      if (option === "column") continue;
      control.replaceChildren(...optionItems(option, table, layout));
      control.value = table[option] ?? "";
    }
  }
  return { element, draw: memoize(draw) };
}

/** @param {keyof Table} option @param {string} value @param {Layout} [layout] @returns {Table} */
function changeFor(option, value, layout) {
  // With no header the picked column loses its name, so it is kept by its place.
  const losesName = option === "header" && value === "false" && layout?.column;
  return losesName ? { header: value, column: String(layout.column) } : { [option]: value };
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
