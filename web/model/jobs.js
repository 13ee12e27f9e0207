// Work that the user asked for. It goes on whatever is typed meanwhile, and never ends in silence.

import { hasStatus, reasonFor } from "../api/refusal.js";
import { changed, until } from "../base/state.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */

/** @typedef {{label: string, detail?: string, table?: import("../api/parse.js").Table}} Choice */
/** @typedef {{text: string, note?: string, choices: Choice[], answer?: Choice}} Question */

export class Job {
  /** What it is waiting for the user to decide. @type {Question | undefined} */
  question;
  hasStarted = false;
  hasSucceeded = false;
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

  /**
   * Waits for the user to pick one of `choices`.
   * @template {Choice} Option
   * @param {string} text @param {Option[]} choices @param {string} [note]
   */
  async ask(text, choices, note) {
    /** @type {Question} */
    const question = { text, note, choices };
    this.question = question;
    changed();
    await until(() => question.answer, this.signal);
    this.question = undefined;
    changed();
    return /** @type {Option} */ (question.answer);
  }

  /**
   * Does `work`, and says so if it fails or is cancelled. Work that fills or stores the fields waits its turn.
   * @param {Workspace} workspace @param {(job: Job) => Promise<void>} work
   */
  async run(workspace, work) {
    const { entries } = workspace.input;
    if (workspace.jobs.length === 0) workspace.notices = [];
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
      const outlastsTyping = workspace.input.entries !== entries;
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
      return { text, retry };
    }
    return { text: `${this.label} failed. ${reasonFor(error)}`, isError: true };
  }
}
