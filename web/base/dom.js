// Builds the page's nodes. Strings only ever become text nodes, so nothing is read as markup.

/** @typedef {Node | string} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** An element of index.html. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Attributes} attributes @param {string} label @param {() => void} onClick */
export function button(attributes, label, onClick) {
  const element = html("button", attributes, label);
  element.onclick = onClick;
  return element;
}

/** Leaves equal text alone, so that it stays selected and is not announced again. @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Makes the function that draws a row for each item, with the item's text in the row's first span. A row lasts as
 * long as its item, so that it is announced once, and its buttons can be pressed while others come and go.
 * @template Item
 * @param {HTMLElement} parent @param {(item: Item) => HTMLElement} makeRow
 * @returns {(texts: Map<Item, string>) => void}
 */
export function lastingRows(parent, makeRow) {
  /** @type {Map<Item, HTMLElement>} */
  const rows = new Map();
  return (texts) => {
    for (const [item, row] of rows) {
      if (texts.has(item)) continue;
      row.remove();
      rows.delete(item);
    }
    for (const [item, text] of texts) {
      const row = rows.get(item) ?? parent.appendChild(makeRow(item));
      rows.set(item, row);
      setText(row.getElementsByTagName("span")[0], text);
    }
  };
}

/** Unlike `disabled`, this keeps a button's focus and its place in the order of Tab. @param {Element} element @param {boolean} isEnabled */
export function setEnabled(element, isEnabled) {
  element.ariaDisabled = String(!isEnabled);
}

/**
 * An integer whose thousands are set apart by style alone, so that it copies as bare digits.
 * @param {bigint} value
 */
export function digits(value) {
  const text = String(value);
  const groups = text.length > 5 ? text.split(/\B(?=(?:\d{3})+$)/) : [text];
  return html("span", { class: "digits" }, ...groups.map((group) => html("span", {}, group)));
}

/**
 * A template tag for a sentence with integers in it.
 * @type {(words: TemplateStringsArray, ...values: (bigint | string)[]) => Child[]}
 */
export const phrase = (words, ...values) =>
  words.flatMap((word, at) => {
    const value = values[at] ?? "";
    return [word, typeof value === "bigint" ? digits(value) : value];
  });

/** Hands the user a file. @param {File} file */
export function download(file) {
  const href = URL.createObjectURL(file);
  html("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
