// One problem's part of the state: its input, the results that follow from it, and the work under way.

import { blamesInput, hasStatus } from "./api.js";
import { Derived, memoize } from "./derived.js";
import { exampleOf } from "./input.js";
import { read } from "./read.js";
import { findMistakes } from "./rules.js";
import { explain, solve } from "./solve.js";
import { changed, pause } from "./state.js";
import { describe, list } from "./stored.js";
import { VIEWS } from "./views.js";
import { reasonFor, sentence } from "./words.js";

/** @typedef {import("./input.js").Entries} Entries */
/** @typedef {import("./input.js").Input} Input */
/** @typedef {import("./read.js").Reading} Reading */

/**
 * Something that happened, shown by the fields or by the stored instances until it is dismissed.
 * @typedef {{area: "input" | "stored", text: string, isError?: boolean, offersToken?: boolean}} Notice
 */

const TYPING_PAUSE_MS = 200;
/** An input can take hundreds of megabytes, so only this many are kept for Undo. */
const MOST_UNDOS = 10;

export class Workspace {
  /** @type {Input} */
  input;
  /** What Undo brings back, latest last. @type {Input[]} */
  past = [];
  /** What Redo brings back, next last. @type {Input[]} */
  future = [];
  /** The place of the selected query. */
  selected = 0;
  /** The selected step, which holds only for its scene. @type {{scene: object, at: number} | undefined} */
  step;
  /** The id in the menu of stored instances. @type {string | undefined} */
  picked;
  /** How many pages of that menu are wanted. */
  pageCount = 1;
  /** What the user asked for and is not done yet. Only the first runs. @type {import("./jobs.js").Job[]} */
  jobs = [];
  /** @type {Notice[]} */
  notices = [];

  /** By field. @type {Record<string, Derived<Reading>>} */
  readings = {};
  /** @type {Derived<import("./solve.js").Solution>} */
  solution = new Derived("Solving");
  /** @type {Derived<import("./views.js").Scene>} */
  scene = new Derived("Explaining");
  /** @type {Derived<import("./stored.js").Listing>} */
  listing = new Derived("Listing the stored instances");
  /** Of the picked instance. @type {Derived<import("./stored.js").Description>} */
  description = new Derived("Looking up the stored instance");

  /** The rules that the fields break, by field. @type {Map<string, string>} */
  #mistakes = new Map();
  #editedAt = -Infinity;

  /** @param {import("./api.js").Problem} problem */
  constructor(problem) {
    this.problem = problem;
    this.view = VIEWS[problem.name];
    /** The fields that a stored instance holds. */
    this.instanceFields = problem.parameter
      ? [problem.parameter.name, problem.list.name]
      : [problem.list.name];
    this.fields = [...this.instanceFields, problem.query.name];
    this.input = { entries: exampleOf(problem) };
    for (const name of this.fields) this.readings[name] = new Derived(`Reading the ${name}`);
  }

  /** Takes what the user typed. @param {string} field @param {import("./input.js").Entry} entry */
  edit(field, entry) {
    this.#editedAt = performance.now();
    this.input = this.#inputWith({ [field]: entry });
    this.future = [];
    changed();
  }

  /**
   * Puts other content in some fields, in a way that can be undone.
   * @param {Entries} entries @param {string} [storedId] The instance that they make up.
   */
  replace(entries, storedId) {
    this.past = [...this.past, this.input].slice(-MOST_UNDOS);
    this.future = [];
    this.#show(this.#inputWith(entries, storedId));
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /** What is wrong with a field, as a sentence. Empty if nothing is known to be. @param {string} field */
  errorIn(field) {
    const { error: unread } = this.readings[field];
    const { error: unsolved } = this.solution;
    if (blamesInput(unread)) return sentence(reasonFor(unread, field));
    if (blamesInput(unsolved) && unsolved.field === field) return sentence(reasonFor(unsolved, field));
    return this.#mistakes.get(field) ?? "";
  }

  /** @param {Notice} notice */
  notify(notice) {
    this.notices = [...this.notices, notice];
    changed();
  }

  /** Stops using an instance that is no longer stored. The fields keep their content. @param {string} id */
  forget(id) {
    if (this.input.storedId === id) this.input = { entries: this.input.entries };
    if (this.picked === id) this.picked = this.input.storedId;
    this.listing.refresh();
  }

  /** Starts the work that the state calls for, and withdraws each result whose input has changed. */
  advance() {
    const { problem, readings } = this;
    for (const name of this.fields) {
      readings[name].follow([this.input.entries[name]], async (signal, entry) => {
        await pause(this.#editedAt + TYPING_PAUSE_MS - performance.now(), signal);
        return read(problem.name, entry, signal);
      });
    }
    const { mistakes, batch } = this.#check(
      problem.parameter ? readings[problem.parameter.name].value : undefined,
      readings[problem.list.name].value,
      readings[problem.query.name].value,
    );
    this.#mistakes = mistakes;
    if (batch) this.selected = Math.min(this.selected, batch.queries.values.length - 1);

    this.solution.follow([batch], (signal, current) => this.#withStored((id) => solve(current, id, signal)));
    this.scene.follow([this.solution.value, this.selected], (signal, solution, at) =>
      this.#withStored((id) => explain(solution, at, id, signal)),
    );
    this.listing.follow([this.pageCount], (signal, pageCount) => list(problem, pageCount, signal));
    this.description.follow([this.picked], (signal, id) =>
      describe(problem, id, signal).catch((error) => {
        if (hasStatus(error, 404)) this.reportGone(id);
        throw error;
      }),
    );
  }

  /** @param {string} id An instance that the server no longer has. */
  reportGone(id) {
    if (id !== this.picked && id !== this.input.storedId) return;
    const text = `Instance ${id.slice(0, 8)} is no longer stored. The fields are solved as they stand.`;
    this.notify({ area: "stored", text });
    this.forget(id);
  }

  #check = memoize(
    /** @param {Reading | undefined} parameter @param {Reading | undefined} values @param {Reading | undefined} queries */
    (parameter, values, queries) => {
      const { problem } = this;
      const mistakes = findMistakes(problem, parameter, values, queries);
      const isReady =
        mistakes.size === 0 && (parameter || !problem.parameter) && values && queries?.values.length;
      return { mistakes, batch: isReady ? { problem, parameter, list: values, queries } : undefined };
    },
  );

  /**
   * Makes a request of the stored instance, or with the fields themselves if there is none or it has gone.
   * @template T
   * @param {(storedId: string | undefined) => Promise<T>} request
   */
  async #withStored(request) {
    const { storedId } = this.input;
    try {
      return await request(storedId);
    } catch (error) {
      if (!storedId || !hasStatus(error, 404)) throw error;
      this.reportGone(storedId);
      return request(undefined);
    }
  }

  /** @param {Entries} entries @param {string} [storedId] @returns {Input} */
  #inputWith(entries, storedId) {
    const keepsInstance = !this.instanceFields.some((name) => name in entries);
    return {
      entries: { ...this.input.entries, ...entries },
      storedId: keepsInstance ? this.input.storedId : storedId,
    };
  }

  /** @param {Input[]} from @param {Input[]} to */
  #travel(from, to) {
    const input = from.pop();
    if (!input) return;
    to.push(this.input);
    this.notices = [];
    this.#show(input);
  }

  /** @param {Input} input */
  #show(input) {
    this.input = input;
    this.picked = input.storedId;
    this.selected = 0;
    changed();
  }
}
