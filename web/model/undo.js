// The inputs that Undo and Redo bring back.

import { isBulky } from "./input.js";

/** @typedef {import("./input.js").Input} Input */

const MOST_STEPS = 1000;
/** A bulky entry can take hundreds of megabytes, so the steps may hold only this many. */
const MOST_BULKY_ENTRIES = 20;

export class UndoHistory {
  /** What Undo brings back, latest last. @type {Input[]} */
  past = [];
  /** What Redo brings back, next last. @type {Input[]} */
  future = [];
  /** @type {WeakSet<Input>} */
  #replaced = new WeakSet();

  /** Keeps an input that is about to be changed. @param {Input} input */
  record(input) {
    this.past = [...this.past, input].slice(-MOST_STEPS);
    this.future = [];
    while (countBulky(this.past) > MOST_BULKY_ENTRIES) this.past.shift();
  }

  /** Keeps an input that is about to be replaced at a stroke, as by Reset, a file or a link. @param {Input} input */
  recordReplaced(input) {
    this.record(input);
    this.#replaced.add(input);
  }

  /** Those inputs of the past that were replaced, and not only typed over. */
  get replaced() {
    return this.past.filter((input) => this.#replaced.has(input));
  }

  /** The input before `present`, if there is one. @param {Input} present */
  undo(present) {
    if (this.past.length > 0) this.future.push(present);
    return this.past.pop();
  }

  /** The input after `present`, if there is one. @param {Input} present */
  redo(present) {
    if (this.future.length > 0) this.past.push(present);
    return this.future.pop();
  }

  /** The latest input of a draft, if there is one. @param {string | undefined} draft Its key. */
  latestOf(draft) {
    return [...this.past, ...this.future.toReversed()].findLast((input) => input.draft === draft);
  }
}

/** @param {Input[]} inputs */
const countBulky = (inputs) =>
  new Set(inputs.flatMap(({ entries }) => Object.values(entries).filter(isBulky))).size;
