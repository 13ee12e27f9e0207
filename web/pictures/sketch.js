// An SVG picture in the making, at its real size in pixels, whose labels keep out of each other's way.

import { svg } from "../base/dom.js";

/** The same for every picture, so that the tables below stay put while rows are picked. */
export const HEIGHT = 350;
/** How many steps a picture shows at once, and how many rows a table does. */
export const PAGE = 8;
/** Below this width a picture shows less, so that it stays legible. */
export const NARROW = 500;
/** A picture with less room is drawn at this width and scaled down, since its margins must fit. */
export const LEAST_WIDTH = 200;
const LETTER_WIDTH = 7.4;
const LINE_HEIGHT = 16;

/** @param {string} text */
export const widthOf = (text) => text.length * LETTER_WIDTH;

export class Sketch {
  /** @type {{x: number, y: number, width: number}[]} */
  #taken = [];
  #shapes = svg("g", {});
  #labels = svg("g", {});

  /** @param {number} width */
  constructor(width) {
    this.width = width;
    const attributes = {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "img",
      "aria-labelledby": "verdict reason",
    };
    this.element = svg("svg", attributes, this.#shapes, this.#labels);
  }

  /**
   * @param {string} kind Its CSS classes.
   * @param {string} tag @param {import("../base/dom.js").Attributes} attributes
   */
  shape(kind, tag, attributes) {
    this.#shapes.append(svg(tag, { class: kind, ...attributes }));
  }

  /** @param {string} kind @param {string} d */
  path(kind, d) {
    this.shape(kind, "path", { d });
  }

  /**
   * An arrowhead with its tip at `x`, `y` that points along `dx`, `dy`.
   * @type {(kind: string, x: number, y: number, dx: number, dy: number) => void}
   */
  arrowhead = (kind, x, y, dx, dy) => {
    const transform = `translate(${x} ${y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
    this.shape(`${kind} head`, "path", { d: "M0 0 l-9 4.5 v-9 z", transform });
  };

  /**
   * Centres `text` on the first of `spots` that is free, and says whether there was one. So the
   * labels that matter most go first.
   * @param {string} kind @param {string} text @param {number[][]} spots
   */
  label(kind, text, ...spots) {
    const width = widthOf(text) + 8;
    const spot = spots
      .map(([x, y]) => ({ x: Math.max(width / 2, Math.min(x, this.width - width / 2)), y, width }))
      .find(({ x, y }) =>
        this.#taken.every(
          (other) =>
            Math.abs(other.y - y) >= LINE_HEIGHT || Math.abs(other.x - x) >= (other.width + width) / 2,
        ),
      );
    if (!spot) return false;
    this.#taken.push(spot);
    this.#labels.append(svg("text", { class: kind, x: spot.x, y: spot.y }, text));
    return true;
  }

  /**
   * A label on a pill, or a dot if there is no room.
   * @param {string} kind @param {string} text @param {number[]} spot
   */
  badge(kind, text, [x, y]) {
    const width = Math.max(22, widthOf(text) + 10);
    const pill = { class: `${kind} badge`, x: x - width / 2, y: y - 11, width, height: 22, rx: 11 };
    if (this.label(pill.class, text, [x, y])) this.#labels.lastElementChild?.before(svg("rect", pill));
    else this.shape("dot", "circle", { cx: x, cy: y, r: 3.5 });
  }
}
