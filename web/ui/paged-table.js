// A table of any length that shows one page at a time: the page of its selected row.

import { button, digits, html } from "../base/dom.js";
import { capitalized, counted } from "../base/words.js";
import { memoize } from "../model/derived.js";
import { PAGE } from "../pictures/sketch.js";

/** @type {Record<string, number>} */
const KEY_MOVES = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -PAGE,
  PageDown: PAGE,
  Home: -Infinity,
  End: Infinity,
};

/** @typedef {import("../pictures/figure.js").Rows} Rows */

export class PagedTable {
  /** Told of the row that the user picks. The table changes only when it is drawn. @type {(at: number) => void} */
  onSelect = () => {};
  #length = 0;
  #selected = 0;
  #table = html("table", { role: "grid" });
  #jump = html("input", { type: "number", min: 1 });
  #total = html("span");
  #pager;

  /** @param {HTMLElement} parent @param {string} noun What a row is. */
  constructor(parent, noun) {
    const previous = button({ "aria-label": "Previous page" }, "‹", () => this.#move(-PAGE));
    const next = button({ "aria-label": "Next page" }, "›", () => this.#move(PAGE));
    const jump = html("label", {}, noun, this.#jump, this.#total);
    this.#pager = html("div", { class: "pager" }, previous, jump, next);
    parent.append(this.#table, this.#pager);
    this.#table.ariaLabel = `${noun} table`;
    this.#jump.onchange = () => {
      this.#jump.value = String(this.#select(Math.trunc(Number(this.#jump.value)) - 1) + 1);
    };
    this.#table.onkeydown = (event) => {
      if (!(event.key in KEY_MOVES)) return;
      event.preventDefault();
      this.#move(KEY_MOVES[event.key]);
    };
  }

  draw = memoize((/** @type {Rows} */ { headings, length, cells }, /** @type {number} */ selected) => {
    this.#length = length;
    this.#selected = selected;
    const first = selected - (selected % PAGE);
    const places = Array.from({ length: Math.min(PAGE, length - first) }, (_, offset) => first + offset);
    const head = html("tr", {}, ...["#", ...headings].map((heading) => html("th", {}, capitalized(heading))));
    const rows = places.map((at) => this.#row(at, cells(at)));
    const hadFocus = this.#table.contains(document.activeElement);
    this.#table.replaceChildren(html("thead", {}, head), html("tbody", {}, ...rows));
    if (hadFocus) rows[selected - first].focus();
    this.#pager.hidden = length <= PAGE;
    this.#jump.value = String(selected + 1);
    this.#total.textContent = `of ${counted(length)}`;
  });

  /** @param {number} at @param {ReturnType<Rows["cells"]>} cells */
  #row(at, cells) {
    const isSelected = at === this.#selected;
    const contents = [BigInt(at + 1), ...cells].map((cell) => (Array.isArray(cell) ? cell : [digits(cell)]));
    const attributes = { tabindex: isSelected ? 0 : -1, "aria-selected": String(isSelected) };
    const row = html("tr", attributes, ...contents.map((content) => html("td", {}, ...content)));
    row.onclick = () => this.#select(at);
    return row;
  }

  /** @param {number} rows */
  #move(rows) {
    this.#select(this.#selected + rows);
  }

  /** Picks the nearest row that there is, and gives its place. @param {number} wanted */
  #select(wanted) {
    const at = Math.max(0, Math.min(wanted, this.#length - 1));
    this.onSelect(at);
    return at;
  }
}
