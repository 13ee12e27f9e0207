// The columns of a table, as choices.

import { html } from "../base/dom.js";

/** The server lists the names that fit in a few hundred bytes, so a list this long may lack some. */
const FEWEST_WHEN_CUT = 8;

/**
 * A choice for each column that the server listed.
 * @param {string[]} names A column that has no name is listed by its place.
 */
export const columnChoices = (names) =>
  names.map((name, at) => {
    const place = String(at + 1);
    // A name is the stricter way to pick, since it also says which line is the header.
    const isUsable = /^\p{L}[^…\\]*$/u.test(name) && names.indexOf(name) === names.lastIndexOf(name);
    return {
      name,
      label: name === place ? `column ${place}` : name,
      table: { column: isUsable ? name : place },
    };
  });

/**
 * A box in which to name a column that the server may not have listed, if there can be one.
 * @param {number} listedCount @param {(column: string) => void} onPick
 */
export function otherColumn(listedCount, onPick) {
  if (listedCount < FEWEST_WHEN_CUT) return [];
  const label = "Another, by name or place";
  const box = html("input", { required: "", placeholder: label, "aria-label": label });
  const form = html("form", { class: "row" }, box, html("button", {}, "Pick"));
  form.onsubmit = (event) => {
    event.preventDefault();
    onPick(box.value.trim());
  };
  return [form];
}

/** "column 2", "column “hz”". @param {string} column */
export const columnName = (column) => (/^\d+$/.test(column) ? `column ${column}` : `column “${column}”`);
