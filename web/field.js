// One input of the editor: its text, the integers in it, and its error.

import { inWorker } from "./background.js";
import { counted, html } from "./dom.js";

/** Laying out a text box takes seconds at full size, so longer text is only previewed. */
const MOST_EDITABLE = 20_000;

export class Field {
  #text = "";
  /** @type {Promise<import("./read.js").List> | undefined} */
  #reading;
  #count = html("span", { class: "note" });
  #preview = html("code");
  #error = html("p", { class: "error", role: "alert" });
  #box;
  #folded;

  /**
   * @param {string} name As in JSON.
   * @param {"parameter" | "list" | "queries"} role
   * @param {{edited: (field: Field) => void, opened: (file: File, field: Field) => void}} listener
   */
  constructor(name, role, listener) {
    this.name = name;
    this.role = role;
    const edit = (/** @type {string} */ text) => {
      this.text = text;
      listener.edited(this);
    };

    this.#error.id = `${name}-error`;
    const attributes = {
      id: name,
      spellcheck: "false",
      autocomplete: "off",
      "aria-describedby": this.#error.id,
    };
    const box = (this.#box = html(role === "parameter" ? "input" : "textarea", attributes));
    box.oninput = () => edit(box.value);
    box.onpaste = (event) => {
      const pasted = event.clipboardData?.getData("text") ?? "";
      if (pasted.length <= MOST_EDITABLE) return;
      event.preventDefault();
      edit(box.value.slice(0, box.selectionStart ?? 0) + pasted + box.value.slice(box.selectionEnd ?? 0));
    };

    const clear = html("button", { "aria-label": `Clear ${name}` }, "Clear");
    clear.onclick = () => {
      edit("");
      box.focus();
    };
    this.#folded = html("div", { class: "folded row", hidden: "" }, this.#preview, clear);

    const picker = html("input", { type: "file", hidden: "" });
    picker.onchange = () => {
      if (picker.files?.[0]) listener.opened(picker.files[0], this);
      picker.value = "";
    };
    const open = html("button", { class: "link", "aria-label": `Open file for ${name}` }, "Open file");
    open.onclick = () => picker.click();

    const extras = role === "parameter" ? [] : [this.#count, open, picker];
    const heading = html("div", { class: "row" }, html("label", { for: name }, name), ...extras);
    this.element = html("div", { class: "field" }, heading, box, this.#folded, this.#error);
  }

  get text() {
    return this.#text;
  }

  set text(text) {
    const isLong = text.length > MOST_EDITABLE;
    this.#text = text;
    this.#reading = undefined;
    this.#box.hidden = isLong;
    this.#folded.hidden = !isLong;
    this.#preview.textContent = isLong ? text.slice(0, 200) : "";
    if (this.#box.value !== text) this.#box.value = isLong ? "" : text;
  }

  /** @param {string} message Empty for none. */
  set error(message) {
    this.#error.textContent = message;
    this.#box.ariaInvalid = String(message !== "");
  }

  /** The integers, and the field as a member of a JSON object. An error carries this as its `field`. */
  async read() {
    const text = this.#text;
    try {
      const { values, json } = await (this.#reading ??= inWorker("readList", text, this.role === "list"));
      this.#count.textContent = counted(values.length);
      const isNumber = this.role === "parameter" && !text.trimStart().startsWith("[");
      if (isNumber && values.length !== 1) throw new Error(`${this.name} must be one whole number`);
      return { values, member: new Blob([`"${this.name}": `, isNumber ? json.slice(1, -1) : json]) };
    } catch (error) {
      this.#reading = undefined;
      this.#count.textContent = "";
      // The server calls whatever it reads for the page "queries", and counts columns in its wrapping.
      const message = /** @type {Error} */ (error).message
        .replace(/queries(?=\[)|^queries/, this.name)
        .replace(/, column \d+/, "");
      throw Object.assign(new Error(message, { cause: error }), { field: this });
    }
  }
}
