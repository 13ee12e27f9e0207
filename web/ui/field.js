// One field of the editor: its text, what that was read as, and what is wrong with it.

import { openFile } from "../actions/open-file.js";
import { TABLE_OPTIONS } from "../api/parse.js";
import { Refusal } from "../api/refusal.js";
import { button, html, setText } from "../base/dom.js";
import { capitalized, counted } from "../base/words.js";
import { memoize } from "../model/derived.js";
import { entryOf, isLong, isTableFile, MOST_EDITABLE, PREVIEW_LENGTH } from "../model/input.js";
import { asOneList, WholeInput } from "../model/reading.js";
import { columnChoices, columnName, describeSkipped } from "../model/report.js";
import { choiceButton } from "./choice-button.js";
import { tableOptions } from "./table-options.js";

/** @typedef {import("../model/input.js").Entry} Entry */
/** @typedef {import("../model/reading.js").Reading} Reading */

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
  #tableOptions;
  /** How the text was last read. It stays in the menus while the next reading is under way. @type {import("../api/parse.js").Layout | undefined} */
  #layout;
  /** Other ways to read the text or the file. */
  #remedies = html("div", { class: "choices" });

  /** @param {import("../model/workspace.js").Workspace} workspace @param {string} name As in JSON. */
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
    this.#box.oninput = () => this.#typed();
    // The browser's own Undo can still come from a menu or a gesture, or spill over from another box.
    this.#box.onbeforeinput = (event) => {
      if (!event.inputType.startsWith("history")) return;
      event.preventDefault();
      if (this.#box.matches(":focus"))
        workspace.travel(event.inputType === "historyUndo" ? "past" : "future");
    };
    this.#box.onpaste = (event) => this.#pasted(event);

    const clear = button({ "aria-label": `Clear ${name}` }, "Clear", () => {
      workspace.replace({ [name]: { text: "" } });
      queueMicrotask(() => this.#box.focus());
    });
    this.#folded = html("div", { class: "folded row" }, this.#preview, clear);

    const heading = html("div", { class: "row" }, html("label", { for: name }, capitalized(name)));
    if (!isParameter) heading.append(this.#count, ...this.#filePicker());
    this.#tableOptions = tableOptions(name, (change) => this.#readAs(change));
    const below = [this.#source, this.#error, this.#remedies, this.#tableOptions.element];
    this.element = html("div", { class: "field" }, heading, hint, this.#box, this.#folded, ...below);
  }

  draw() {
    const { input, readings } = this.#workspace;
    const name = this.#name;
    const entry = input.entries[name];
    const { value: reading, error, isRunning } = readings[name];
    const refusal = error instanceof Refusal ? error : undefined;
    if (!isRunning) this.#layout = reading?.report ?? refusal?.members.report;
    this.#drawEntry(entry, isTableFile(entry) ? reading : undefined);
    setText(this.#count, reading ? counted(reading.values.length) : "");
    setText(this.#source, describeSource(entry, reading?.report));
    this.#drawRemedies(entry, refusal, this.#layout);
    const faulty = TABLE_OPTIONS.find((option) => option === refusal?.members.field);
    this.#tableOptions.draw(entry.table, this.#layout, faulty);
    const message = this.#workspace.errorIn(name);
    this.#drawError(message && message + remedyFor(entry, refusal, faulty));
  }

  /** A table from a file shows the values that were read from it. */
  #drawEntry = memoize((/** @type {Entry} */ entry, /** @type {Reading | undefined} */ reading) => {
    const shown = reading ? entryOf(reading.values) : entry;
    const isFolded = isLong(shown);
    const text = isFolded ? "" : shown.text;
    this.#box.hidden = isFolded;
    this.#folded.hidden = !isFolded;
    this.#preview.textContent = isFolded ? shown.text.slice(0, PREVIEW_LENGTH) : "";
    if (this.#box.value === text) return;
    // Undo changes what stands before the caret, so the caret keeps its distance from the end.
    const caret = text.length - (this.#box.value.length - (this.#box.selectionEnd ?? 0));
    this.#box.value = text;
    this.#box.setSelectionRange(caret, caret);
  });

  #drawError = memoize((/** @type {string} */ message) => {
    setText(this.#error, message);
    this.#box.ariaInvalid = String(message !== "");
    // Someone who is typing in another field must keep that one in sight.
    const typedIn = document.activeElement?.closest(".field > :is(input, textarea)") ?? this.#box;
    if (message && typedIn === this.#box) this.#error.scrollIntoView({ block: "nearest" });
  });

  #drawRemedies = memoize(
    /** @param {Entry} entry @param {Refusal | undefined} refusal @param {import("../api/parse.js").Layout | undefined} layout */
    (entry, refusal, layout) => {
      const workspace = this.#workspace;
      const { text, file, table } = entry;
      const remedies = this.#remedies;
      remedies.replaceChildren();
      if (refusal instanceof WholeInput) {
        const shareOut = () => openFile(workspace, new Blob([text]), this.#name);
        remedies.append(button({}, "Share it out among the fields", shareOut));
      }
      if (this.#name === workspace.problem.parameter?.name) return;
      const list = refusal && asOneList(entry, refusal);
      if (list) {
        const tidy = () => workspace.replace({ [this.#name]: { text: list } });
        remedies.append(button({}, "Make one list of all the numbers", tidy));
      }
      for (const choice of table || refusal ? columnChoices(layout) : [])
        remedies.append(choiceButton(choice, () => this.#readAs(choice.table)));
      if (!table && (file || (refusal && text.includes("\n"))))
        remedies.append(button({ class: "link" }, "Read it as a table", () => this.#readAs({ column: "1" })));
    },
  );

  /** Reads the field's text or file again, with some of a table's options changed. @param {import("../api/parse.js").Table} change */
  #readAs(change) {
    const { text, file, table, origin } = this.#workspace.input.entries[this.#name];
    const entry = { text: file ? "" : text, file, table: { ...table, ...change }, origin: file && origin };
    this.#workspace.replace({ [this.#name]: entry });
  }

  #typed() {
    const before = this.#workspace.input.entries[this.#name];
    const text = this.#box.value;
    // The options outlast corrections to their table, but not the table.
    const table = !before.file && mayBeTable(text) ? before.table : undefined;
    this.#workspace.type(this.#name, { text, table });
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

/**
 * The page's own last sentence for a refusal that a control below it settles.
 * @param {Entry} entry @param {Refusal | undefined} refusal @param {string} [option] The table's option that it names.
 */
function remedyFor({ table }, refusal, option) {
  if (table && option && option !== "column")
    return ` Set “${capitalized(option)}” below to say how it is meant.`;
  const lacksColumn = table ? option === "column" : refusal?.members.report?.columns?.length;
  return lacksColumn ? " Pick a column below." : "";
}

/** Whether several lines have several cells. @param {string} text */
function mayBeTable(text) {
  const wideLines = text.split("\n").filter((line) => /[,;|\s]\S/.test(line.trim()));
  return wideLines.length > 1;
}

/** Says where a field's values came from, and what was left out. @param {Entry} entry @param {Reading["report"]} report */
function describeSource({ origin, table }, report) {
  const skipped = report ? describeSkipped(report) : "";
  const source = [table?.column && columnName(table.column), origin?.name].filter(Boolean).join(" of ");
  const leftOut = origin && !table ? origin.skipped : skipped;
  return source ? `From ${source}. ${leftOut}`.trim() : leftOut;
}
