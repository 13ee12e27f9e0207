// One problem's part of the state: its input, the results that follow from it, and the work under way.

import { describe, list } from "../api/instances.js";
import { blamesInput, hasStatus, isMissingInstance, reasonFor } from "../api/refusal.js";
import { explain, solve } from "../api/solve.js";
import { changed, pause } from "../base/state.js";
import { sentence } from "../base/words.js";
import { VIEWS } from "../pictures/views.js";
import { Derived, memoize } from "./derived.js";
import { areAlike, exampleOf, isTableFile, randomKey } from "./input.js";
import { findMistakes } from "./limits.js";
import { asOneList, read, WholeInput } from "./reading.js";
import { UndoHistory } from "./undo.js";

/** @typedef {import("./input.js").Entries} Entries */
/** @typedef {import("./input.js").Entry} Entry */
/** @typedef {import("./input.js").Input} Input */
/** @typedef {import("./reading.js").Reading} Reading */
/** @typedef {import("./input.js").Selection} Selection */

/**
 * Something that happened. It is shown until it is dismissed, or until the user next changes or does anything.
 * @typedef {object} Notice
 * @property {string} text
 * @property {boolean} [isError]
 * @property {boolean} [outlastsTyping] Whether it stays while the user types.
 * @property {() => void} [retry] Does again what was not allowed, once there is another token. The notice stays until then.
 * @property {Input} [replaced] An input that the user may want back.
 */

/** Typed text is read after this long with no key pressed. */
const TYPING_PAUSE_MS = 200;

export class Workspace {
  /** @type {Input} */
  input;
  history = new UndoHistory();
  /** It is replaced and never changed, as an input is. @type {Selection} */
  selection = { query: 0 };
  /** The id in the menu of stored instances. @type {string | undefined} */
  picked;
  /** How many pages of that menu are wanted. */
  pageCount = 1;
  /** What the user asked for and is not done yet, oldest first. @type {import("./jobs.js").Job[]} */
  jobs = [];
  /** @type {Notice[]} */
  notices = [];

  /** By field. @type {Record<string, Derived<Reading>>} */
  readings = {};
  /** @type {Derived<import("../api/solve.js").Solution>} */
  solution = new Derived("Solving");
  /** @type {Derived<import("../pictures/views.js").Scene>} */
  scene = new Derived("Explaining");
  /** What comes of the depth that the user is trying. @type {Derived<import("../pictures/figure.js").Figure>} */
  trial = new Derived("Trying that depth");
  /** @type {Derived<import("../api/instances.js").Listing>} */
  listing = new Derived("Listing the stored instances");
  /** Of the picked instance. @type {Derived<import("../api/instances.js").Description>} */
  description = new Derived("Looking up the stored instance");

  /** The rules that the fields break, by field. @type {Map<string, string>} */
  #mistakes = new Map();
  /** The entry that was typed last. @type {Entry | undefined} */
  #typed;

  /** @param {import("../api/client.js").Problem} problem */
  constructor(problem) {
    this.problem = problem;
    this.view = VIEWS[problem.name];
    /** The fields that a stored instance holds. */
    this.instanceFields = problem.parameter
      ? [problem.parameter.name, problem.list.name]
      : [problem.list.name];
    this.fields = [...this.instanceFields, problem.query.name];
    this.input = { entries: exampleOf(problem), draft: randomKey() };
    for (const name of this.fields) this.readings[name] = new Derived(`Reading the ${name}`);
  }

  /** Takes what the user typed, as one step for Undo. @param {string} field @param {Entry} entry */
  type(field, entry) {
    this.#typed = entry;
    this.input = { ...this.#step(this.#inputWith({ [field]: entry })), isTyped: true };
    this.notices = this.notices.filter((notice) => notice.outlastsTyping || notice.retry);
    this.select({ query: this.selection.query });
  }

  /**
   * Puts other content in some fields, in a way that can be undone.
   * @param {Entries} entries @param {string} [storedId] The instance that they make up.
   */
  replace(entries, storedId) {
    this.#show(this.#step(this.#inputWith(entries, storedId)), { query: 0 });
  }

  /** Turns to another input altogether, in a way that can be undone. @param {Input} input @param {Selection} selection */
  open(input, selection = { query: 0 }) {
    this.clearNotices();
    this.#show(this.#step(input), selection);
  }

  /** Undoes or redoes one step. @param {import("./undo.js").Way} way */
  travel(way) {
    const input = this.history.travel(way, this.input);
    if (!input) return;
    this.clearNotices();
    this.#show(input, { query: this.selection.query });
  }

  /** @param {Selection} selection */
  select(selection) {
    this.selection = selection;
    changed();
  }

  /** The work that leads to the results, in order. */
  get stages() {
    return [...Object.values(this.readings), this.solution, this.scene, this.trial];
  }

  /** The depth that the user is trying, if it is a whole number below the answer. */
  get smallerDepth() {
    const text = this.selection.depth?.trim() ?? "";
    const answer = this.solution.value?.answers[this.selection.query];
    if (!this.view.tryDepth || answer === undefined || !/^\d+$/.test(text)) return undefined;
    return BigInt(text) < answer ? BigInt(text) : undefined;
  }

  /** What is wrong with a field, as a sentence. Empty if nothing is known to be. @param {string} field */
  errorIn(field) {
    const { error: unread } = this.readings[field];
    const { error: unsolved } = this.solution;
    const entry = this.input.entries[field];
    // What the server says of lines, titles and tables does not suit a box for one number.
    if (field === this.problem.parameter?.name && hasStatus(unread, 400) && !(unread instanceof WholeInput))
      return "This cannot be read as a whole number. Write it in plain digits, such as 1500.";
    // A button mends this, so the server's advice is not needed.
    if (unread && asOneList(entry, unread)) return sentence(unread.message);
    if (blamesInput(unread)) return reasonFor(unread, { isFile: isTableFile(entry) });
    if (blamesInput(unsolved) && unsolved.members.field === field) return reasonFor(unsolved);
    return this.#mistakes.get(field) ?? "";
  }

  /** Shows a notice, in place of any that says the same. @param {Notice} notice */
  notify(notice) {
    this.notices = [...this.notices.filter(({ text }) => text !== notice.text), notice];
    changed();
  }

  clearNotices() {
    this.notices = this.notices.filter((notice) => notice.retry);
  }

  /** Stops using an instance that is no longer stored. The fields keep their content. @param {string} id */
  forget(id) {
    if (this.input.storedId === id) this.input = { ...this.input, storedId: undefined };
    if (this.picked === id) this.picked = this.input.storedId;
    this.listing.refresh();
  }

  /** Asks again what is stored, since others store and delete too. */
  refreshStored() {
    this.listing.refresh();
    this.description.refresh();
  }

  /** Starts the work that the state calls for, and withdraws each result whose input has changed. */
  advance() {
    const { problem, readings } = this;
    for (const name of this.fields) {
      readings[name].follow([this.input.entries[name]], async (signal, entry) => {
        if (entry === this.#typed) await pause(TYPING_PAUSE_MS, signal);
        return read(problem, entry, signal);
      });
    }
    const { mistakes, batch } = this.#check(
      problem.parameter ? readings[problem.parameter.name].value : undefined,
      readings[problem.list.name].value,
      readings[problem.query.name].value,
    );
    this.#mistakes = mistakes;
    const lastQuery = batch ? batch.queries.values.length - 1 : Infinity;
    if (this.selection.query > lastQuery) this.selection = { query: lastQuery };

    this.solution.follow([batch], (signal, current) => this.#withStored((id) => solve(current, id, signal)));
    this.scene.follow([this.solution.value, this.selection.query], (signal, solution, at) =>
      this.#withStored((id) => explain(solution, at, id, signal)),
    );
    this.trial.follow(
      [this.view.tryDepth, this.scene.value, this.smallerDepth],
      (signal, tryDepth, scene, depth) => tryDepth(scene, depth, signal),
    );
    this.listing.follow([this.pageCount], (signal, pageCount) => list(problem, pageCount, signal));
    this.description.follow([this.picked], (signal, id) =>
      describe(problem, id, signal).catch((error) => {
        if (isMissingInstance(error)) this.reportGone(id);
        throw error;
      }),
    );
  }

  /** @param {string} id An instance that the server no longer has. */
  reportGone(id) {
    if (id !== this.picked && id !== this.input.storedId) return;
    const text = `Instance ${id.slice(0, 8)} is no longer stored. The fields are solved as they stand.`;
    this.notify({ text, outlastsTyping: true });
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
      if (!storedId || !isMissingInstance(error)) throw error;
      this.reportGone(storedId);
      return request(undefined);
    }
  }

  /** @param {Entries} entries @param {string} [storedId] @returns {Input} */
  #inputWith(entries, storedId) {
    const keepsInstance = !this.instanceFields.some((name) => name in entries);
    return {
      draft: this.input.draft,
      entries: { ...this.input.entries, ...entries },
      storedId: keepsInstance ? this.input.storedId : storedId,
    };
  }

  /** Gives the input to turn to. Only a change of the fields is a step for Undo. @param {Input} next @returns {Input} */
  #step(next) {
    const { entries, draft, storedId } = this.input;
    if (areAlike(entries, next.entries)) return { ...next, draft, storedId: next.storedId ?? storedId };
    this.history.record(this.input);
    return next;
  }

  /** @param {Input} input @param {Selection} selection */
  #show(input, selection) {
    this.input = input;
    this.picked = input.storedId;
    this.select(selection);
  }
}
