// One field of the editor: its text, what that was read as, and what is wrong with it.

import { Refusal } from "./api.js";
import { columnChoices, columnName, otherColumn } from "./columns.js";
import { memoize } from "./derived.js";
import { button, html, setText } from "./dom.js";
import { openFile } from "./files.js";
import { isLong, MOST_EDITABLE, PREVIEW_LENGTH } from "./input.js";
import { SeveralFields } from "./read.js";
import { capitalized, counted } from "./words.js";

/** @typedef {import("./input.js").Entry} Entry */

export class Field {
  #workspace;
  #name;
  #box;
  /** Stands in for the box while the entry is too long to edit. */
  #folded;
  #preview = html("code");
  #count = html("span", { class: "note" });
  #source;
  #error;
  /** Other ways to read text that was refused. */
  #remedies = html("div", { class: "choices" });

  /** @param {import("./workspace.js").Workspace} workspace @param {string} name As in JSON. */
  constructor(workspace, name) {
    this.#workspace = workspace;
    this.#name = name;
    const isParameter = name === workspace.problem.parameter?.name;
    const hint = html("p", { id: `${name}-hint`, class: "note" }, workspace.view.hints[name]);
    this.#source = html("p", { id: `${name}-source`, class: "source note", role: "status" });
    this.#error = html("p", { id: `${name}-error`, class: "error", role: "alert" });

    this.#box = html(isParameter ? "input" : "textarea", {
      id: name,
      spellcheck: "false",
      autocomplete: "off",
      "aria-describedby": `${hint.id} ${this.#source.id} ${this.#error.id}`,
    });
    this.#box.oninput = () => this.#edit(this.#box.value);
    this.#box.onpaste = (event) => this.#pasted(event);

    const clear = button({ "aria-label": `Clear ${name}` }, "Clear", () => {
      workspace.replace({ [name]: { text: "" } });
      queueMicrotask(() => this.#box.focus());
    });
    this.#folded = html("div", { class: "folded row" }, this.#preview, clear);

    const heading = html("div", { class: "row" }, html("label", { for: name }, capitalized(name)));
    if (!isParameter) heading.append(this.#count, ...this.#filePicker());
    const parts = [heading, hint, this.#box, this.#folded, this.#source, this.#error, this.#remedies];
    this.element = html("div", { class: "field" }, ...parts);
  }

  draw() {
    const { input, readings } = this.#workspace;
    const name = this.#name;
    const entry = input.entries[name];
    const { value: reading, error: unread } = readings[name];
    this.#drawEntry(entry);
    setText(this.#count, reading ? counted(reading.values.length) : "");
    setText(this.#source, describeSource(entry, reading?.skipped));

    const message = this.#workspace.errorIn(name);
    setText(this.#error, message);
    this.#box.ariaInvalid = String(message !== "");
    this.#drawRemedies(entry, unread);
  }

  #drawEntry = memoize((/** @type {Entry} */ entry) => {
    const isFolded = isLong(entry);
    const text = isFolded ? "" : entry.text;
    this.#box.hidden = isFolded;
    this.#folded.hidden = !isFolded;
    this.#preview.textContent = isFolded ? entry.text.slice(0, PREVIEW_LENGTH) : "";
    if (this.#box.value !== text) this.#box.value = text;
  });

  #drawRemedies = memoize((/** @type {Entry} */ entry, /** @type {Error | undefined} */ error) => {
    const workspace = this.#workspace;
    const columns = (error instanceof Refusal && error.columns) || [];
    const pick = (/** @type {string} */ column) => workspace.edit(this.#name, { text: entry.text, column });
    const remedies = [
      ...columnChoices(columns).map(({ label, column }) => button({}, label, () => pick(column))),
      ...otherColumn(columns.length, pick),
    ];
    if (error instanceof SeveralFields) {
      remedies.unshift(
        button({}, "Share it out among the fields", () =>
          openFile(workspace, new Blob([entry.text]), this.#name),
        ),
      );
    }
    this.#remedies.replaceChildren(...remedies);
  });

  /** @param {string} text */
  #edit(text) {
    // A picked column outlasts corrections to its table, but not the table.
    const column = text.trim().includes("\n") ? this.#workspace.input.entries[this.#name].column : undefined;
    this.#workspace.edit(this.#name, { text, column });
  }

  /** Keeps a long paste out of the box, which would take seconds to lay it out. @param {ClipboardEvent} event */
  #pasted(event) {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (pasted.length <= MOST_EDITABLE) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = this.#box;
    const text = value.slice(0, selectionStart ?? 0) + pasted + value.slice(selectionEnd ?? 0);
    this.#workspace.replace({ [this.#name]: { text } });
  }

  #filePicker() {
    const picker = html("input", { id: `${this.#name}-file`, type: "file", hidden: "" });
    picker.onchange = () => {
      if (picker.files?.[0]) openFile(this.#workspace, picker.files[0], this.#name);
      picker.value = "";
    };
    const attributes = { class: "link", "aria-label": `Open file for ${this.#name}` };
    return [button(attributes, "Open file", () => picker.click()), picker];
  }
}

/** Says where a field's values came from, and what was left out. @param {Entry} entry */
function describeSource({ origin, column }, skipped = "") {
  const sources = origin
    ? [origin.column && columnName(origin.column), origin.name]
    : [column && columnName(column)];
  const source = sources.filter(Boolean).join(" of ");
  return `${source && `From ${source}.`} ${origin?.skipped ?? skipped}`.trim();
}
