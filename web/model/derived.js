// Values that follow from others, and are current only while those others stand.

import { hasStatus } from "../api/refusal.js";
import { changed } from "../base/state.js";

const RETRY_MS = 2000;

/** @param {unknown[] | undefined} left @param {unknown[] | undefined} right */
const areSame = (left, right) =>
  left?.length === right?.length && !left?.some((item, at) => item !== right?.[at]);

/**
 * Makes a function that calls `compute` again only when an argument is a different object or value.
 * @template {unknown[]} Inputs
 * @template Output
 * @param {(...inputs: Inputs) => Output} compute
 * @returns {(...inputs: Inputs) => Output}
 */
export function memoize(compute) {
  /** @type {{inputs: Inputs, output: Output} | undefined} */
  let last;
  return (...inputs) => {
    if (!last || !areSame(last.inputs, inputs)) last = { inputs, output: compute(...inputs) };
    return last.output;
  };
}

/**
 * A value that takes time to work out. A change of its inputs withdraws it at once and aborts the
 * work, so a slow reply can never pass for the answer to a newer question.
 * @template T
 */
export class Derived {
  /** The value for the present inputs, once it is known. @type {T | undefined} */
  value;
  /** The last value for any inputs. It may be shown, but only as out of date. @type {T | undefined} */
  latest;
  /** Why the present inputs have no value. @type {Error | undefined} */
  error;
  isRunning = false;
  /** @type {unknown[] | undefined} */
  #inputs;
  #controller = new AbortController();

  /** @param {string} label What the work is called while it runs: "Solving". */
  constructor(label) {
    this.label = label;
  }

  /**
   * Starts `compute` if the inputs have changed. While one of them is missing there is no value.
   * @template {unknown[]} Inputs
   * @param {[...Inputs]} inputs
   * @param {(signal: AbortSignal, ...inputs: {[At in keyof Inputs]: NonNullable<Inputs[At]>}) => Promise<T>} compute
   */
  follow(inputs, compute) {
    if (areSame(this.#inputs, inputs)) return;
    this.#stop(undefined);
    this.#inputs = inputs;
    this.value = undefined;
    if (inputs.includes(undefined)) return;
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    this.isRunning = true;
    this.#run(() => Reflect.apply(compute, undefined, [signal, ...inputs]), signal);
  }

  cancel() {
    this.#stop(new Error(`${this.label} was cancelled.`));
    changed();
  }

  /** Works the value out afresh. */
  refresh() {
    this.#inputs = undefined;
    changed();
  }

  /** @param {Error | undefined} error */
  #stop(error) {
    this.#controller.abort();
    this.isRunning = false;
    this.error = error;
  }

  /** @param {() => Promise<T>} compute @param {AbortSignal} signal */
  async #run(compute, signal) {
    try {
      const value = await compute();
      signal.throwIfAborted();
      this.value = value;
      this.latest = value;
      this.#stop(undefined);
    } catch (error) {
      if (signal.aborted) return;
      if (hasStatus(error, 503)) {
        // The server is busy or its store is away, and neither lasts.
        this.error = /** @type {Error} */ (error);
        setTimeout(() => signal.aborted || this.#run(compute, signal), RETRY_MS);
      } else {
        this.#stop(/** @type {Error} */ (error));
      }
    }
    changed();
  }
}
