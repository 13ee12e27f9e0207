// A table of any length that shows one page at a time: the page of its selected row.

import { counted, digits, html } from "./dom.js";

export const PAGE = 8;

/** @type {Record<string, number>} */
const KEY_MOVES = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -PAGE,
  PageDown: PAGE,
  Home: -Infinity,
  End: Infinity,
};

/** @typedef {{headings: string[], length: number, row: (at: number) => (bigint | string)[]}} Rows */

export class PagedTable {
  selected = 0;
  /** @type {Rows} */
  #rows = { headings: [], length: 0, row: () => [] };
  #table = html("table", { role: "grid" });
  #previous = html("button", { "aria-label": "Previous page" }, "‹");
  #next = html("button", { "aria-label": "Next page" }, "›");
  #jump = html("input", { type: "number", min: 1 });
  #total = html("span");
  #pager;
  #onSelect;

  /** @param {HTMLElement} parent @param {string} noun What a row is. @param {() => void} onSelect */
  constructor(parent, noun, onSelect) {
    this.#onSelect = onSelect;
    const position = html("label", {}, noun, this.#jump, this.#total);
    this.#pager = html("div", { class: "pager" }, this.#previous, position, this.#next);
    parent.append(html("div", { class: "scroller" }, this.#table), this.#pager);
    this.#table.ariaLabel = `${noun} table`;
    this.#previous.onclick = () => this.#select(this.selected - PAGE);
    this.#next.onclick = () => this.#select(this.selected + PAGE);
    this.#jump.onchange = () => this.#select(Math.trunc(Number(this.#jump.value)) - 1);
    this.#table.onkeydown = (event) => {
      if (!(event.key in KEY_MOVES)) return;
      event.preventDefault();
      this.#select(this.selected + KEY_MOVES[event.key], true);
    };
  }

  /** @param {Rows} rows @param {number} selected */
  show(rows, selected) {
    const { headings, length } = (this.#rows = rows);
    this.selected = Math.max(0, Math.min(selected, length - 1));
    const first = this.selected - (this.selected % PAGE);
    const head = html("tr", {}, ...["#", ...headings].map((heading) => html("th", {}, heading)));
    const body = Array.from({ length: Math.min(PAGE, length - first) }, (_, offset) =>
      this.#row(first + offset),
    );
    this.#table.replaceChildren(html("thead", {}, head), html("tbody", {}, ...body));
    this.#pager.hidden = length <= PAGE;
    this.#jump.value = String(this.selected + 1);
    this.#total.textContent = `of ${counted(length)}`;
  }

  /** @param {number} at */
  #row(at) {
    const isSelected = at === this.selected;
    const cells = [String(at + 1), ...this.#rows.row(at)].map((value) => html("td", {}, digits(value)));
    const row = html("tr", { tabindex: isSelected ? 0 : -1, "aria-selected": String(isSelected) }, ...cells);
    row.onclick = () => at === this.selected || this.#select(at, true);
    return row;
  }

  /** @param {number} at */
  #select(at, takeFocus = false) {
    this.show(this.#rows, at);
    if (takeFocus) this.#table.querySelectorAll("tr")[1 + (this.selected % PAGE)].focus();
    this.#onSelect();
  }
}
