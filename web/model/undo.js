// The inputs that Undo and Redo bring back.

import { isBulky } from "./input.js";

/** @typedef {import("./input.js").Input} Input */
/** Where Undo leads, or Redo. @typedef {"past" | "future"} Way */

const MOST_STEPS = 1000;
/** A bulky entry can take hundreds of megabytes, so the steps may hold only this many. */
const MOST_BULKY_ENTRIES = 20;

export class UndoHistory {
  /** What Undo brings back, latest last. @type {Input[]} */
  past = [];
  /** What Redo brings back, next last. @type {Input[]} */
  future = [];

  /** Keeps an input that is about to be changed. @param {Input} input */
  record(input) {
    this.past = [...this.past, input].slice(-MOST_STEPS);
    this.future = [];
    while (countBulky(this.past) > MOST_BULKY_ENTRIES) this.past.shift();
  }

  /** Takes the nearest input of the past or the future, if there is one. @param {Way} way @param {Input} present */
  travel(way, present) {
    const behind = way === "past" ? this.future : this.past;
    if (this[way].length > 0) behind.push(present);
    return this[way].pop();
  }

  /** The latest input of a draft, if there is one. @param {string | undefined} draft Its key. */
  latestOf(draft) {
    return [...this.past, ...this.future.toReversed()].findLast((input) => input.draft === draft);
  }
}

/** @param {Input[]} inputs */
const countBulky = (inputs) =>
  new Set(inputs.flatMap(({ entries }) => Object.values(entries).filter(isBulky))).size;
