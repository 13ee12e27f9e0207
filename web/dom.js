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

/** @param {number} count */
export const counted = (count) => count.toLocaleString("en");

/**
 * An integer whose thousands are set apart by style alone, so that it copies as bare digits.
 * @param {bigint | string} value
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

/** Hands the user a file. @param {Blob} content @param {string} name */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
