// Work that the user asked for. It goes on whatever is typed meanwhile, and never ends in silence.

import { hasStatus, reasonFor } from "../api/refusal.js";
import { changed, state, until } from "../base/state.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */

/** @typedef {{label: string, detail?: string, field?: string, table?: import("../api/parse.js").Table}} Choice */
/**
 * @typedef {object} Question
 * @property {string} text
 * @property {string} [note]
 * @property {Choice[]} choices Unless one of them names a field, the user may instead type any column.
 * @property {Choice} [answer]
 */

export class Job {
  /** What it is waiting for the user to decide. @type {Question | undefined} */
  question;
  hasStarted = false;
  hasSucceeded = false;
  /** What the fields held when it was asked for. @type {import("./input.js").Entries} */
  #entries = {};
  #controller = new AbortController();
  signal = this.#controller.signal;

  /**
   * @param {"open" | "fetch" | "store" | "delete" | "download"} kind
   * @param {string} label Starts a sentence: "Opening ropes.csv".
   */
  constructor(kind, label) {
    this.kind = kind;
    this.label = label;
  }

  /** Whether it puts something in the fields. */
  get opens() {
    return this.kind === "open" || this.kind === "fetch";
  }

  cancel() {
    this.#controller.abort();
  }

  /** Waits for the user's answer. @param {Question} question */
  async ask(question) {
    this.question = question;
    changed();
    await until(() => question.answer, this.signal);
    this.question = undefined;
    changed();
    return /** @type {Choice} */ (question.answer);
  }

  /**
   * Puts what was opened in the fields, and says so if the user had changed them meanwhile.
   * @param {Workspace} workspace @param {import("./input.js").Entries} entries @param {string} [storedId]
   */
  fill(workspace, entries, storedId) {
    const replaced = workspace.input;
    workspace.replace(entries, storedId);
    if (Object.keys(entries).every((name) => replaced.entries[name] === this.#entries[name])) return;
    workspace.notify({ text: `${this.label} replaced your later input.`, replaced, outlastsTyping: true });
  }

  /**
   * Does `work`, and says so if it fails or is cancelled. Work that fills or stores the fields waits its turn.
   * @param {Workspace} workspace @param {(job: Job) => Promise<void>} work
   */
  async run(workspace, work) {
    this.#entries = workspace.input.entries;
    if (workspace.jobs.length === 0) workspace.clearNotices();
    // Whoever opens something else has no more use for a question about an earlier file.
    if (this.opens) workspace.jobs.find((job) => job.question)?.cancel();
    workspace.jobs = [...workspace.jobs, this];
    changed();
    try {
      if (this.opens || this.kind === "store") await until(() => workspace.jobs[0] === this, this.signal);
      this.hasStarted = true;
      changed();
      await work(this);
      this.hasSucceeded = true;
    } catch (error) {
      // Someone who typed meanwhile may be typing still, and the next key must not hide the outcome.
      const outlastsTyping = workspace.input.entries !== this.#entries;
      const retry = () => new Job(this.kind, this.label).run(workspace, work);
      workspace.notify({ ...this.#outcome(/** @type {Error} */ (error), retry), outlastsTyping });
    }
    workspace.jobs = workspace.jobs.filter((job) => job !== this);
    changed();
  }

  /** @param {Error} error @param {() => void} retry */
  #outcome(error, retry) {
    const writes = this.kind === "store" || this.kind === "delete";
    if (this.signal.aborted) {
      return { text: `${this.label} was cancelled.${writes ? " The server may have done it already." : ""}` };
    }
    if (writes && hasStatus(error, 403)) {
      const text = `${this.label} is not allowed: ${error.message}. Everything else works as before.`;
      return { text, retry: state.token ? retry : undefined };
    }
    return { text: `${this.label} failed. ${reasonFor(error)}`, isError: true };
  }
}
