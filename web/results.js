// The answers, and the explanation of the selected one.

import { call } from "./api.js";
import * as autotune from "./autotune.js";
import { newestOnly, withProgress } from "./background.js";
import * as circus from "./circus.js";
import { showCommand } from "./command.js";
import { byId, counted, html, save } from "./dom.js";
import { PagedTable } from "./table.js";
import * as wrongQueue from "./wrong-queue.js";

/** @typedef {import("./editor.js").Batch} Batch */

/**
 * One query's explanation, with the batch that it belongs to and its place `at` there.
 * @typedef {Batch & {answers: BigInt64Array, at: number, query: bigint, answer: bigint, truncated: boolean,
 *   steps: Record<string, bigint>[]}} Scene
 */

/**
 * How a problem is shown. `focus` is the selected step.
 * @typedef {object} View
 * @property {string[]} headings Of a query and an answer.
 * @property {Record<string, string>} legend By CSS class.
 * @property {(scene: Scene) => import("./dom.js").Child[][]} caption The verdict, then the reason.
 * @property {(scene: Scene, focus: number, width: number) => SVGElement} draw
 */

/** @type {Record<string, View>} */
const VIEWS = { circus, "wrong-queue": wrongQueue, autotune };

/** @param {Batch} batch @param {number} at @param {AbortSignal} signal */
async function explain({ explainPath, body }, at, signal) {
  const reply = await call(`${explainPath}?nth=${at + 1}&integers=string`, { body, signal });
  return JSON.parse(await reply.text(), (_, value) => (typeof value === "string" ? BigInt(value) : value))
    .explanations[0];
}

export class Results {
  #element = byId("results");
  #picture = byId("picture");
  #answers = new PagedTable(byId("answers"), "Query", () => this.#explainSelected());
  #steps = new PagedTable(byId("steps"), "Step", () => this.#draw());
  /** @type {() => Promise<void>} */
  #explainSelected = async () => {};
  /** @type {Scene | undefined} */
  #scene;
  #report;
  #run;

  /** @param {(error: Error) => void} report */
  constructor(report) {
    this.#report = report;
    this.#run = newestOnly((error) => {
      this.#showScene(undefined);
      report(error);
    });
    addEventListener("resize", () => this.#draw());
  }

  hide() {
    this.#element.hidden = true;
    this.#answers.selected = 0;
    this.#showScene(undefined);
  }

  /** Dims what is shown, which no longer belongs to the input. */
  markStale() {
    this.#element.inert = true;
    this.#run(async () => {});
  }

  /** @param {Batch} batch @param {BigInt64Array} answers */
  async show(batch, answers) {
    const { headings } = VIEWS[batch.problem];
    const row = (/** @type {number} */ at) => [batch.queries[at], answers[at]];
    this.#answers.show({ headings, length: answers.length, row }, this.#answers.selected);
    this.#element.hidden = this.#element.inert = false;
    byId("download").onclick = () => withProgress("Downloading", this.#download(batch)).catch(this.#report);
    this.#explainSelected = () =>
      this.#run(async (signal) => {
        const at = this.#answers.selected;
        if (at >= answers.length) return this.#showScene(undefined);
        const explanation = await withProgress("Explaining", explain(batch, at, signal));
        this.#showScene({ ...batch, answers, at, ...explanation });
      });
    await Promise.all([showCommand(batch), this.#explainSelected()]);
  }

  /** @param {Batch} batch */
  async #download({ problem, path, body }) {
    const reply = await call(path, { body, accept: "text/plain" });
    save(await reply.blob(), `${problem}-answers.txt`);
  }

  /** @param {Scene | undefined} scene */
  #showScene(scene) {
    this.#scene = scene;
    byId("explanation").hidden = byId("steps").hidden = !scene;
    if (!scene) return;
    const { caption, legend } = VIEWS[scene.problem];
    const { steps, truncated } = scene;
    const [verdict, reason] = caption(scene);
    byId("verdict").replaceChildren(...verdict);
    byId("reason").replaceChildren(...reason);
    byId("legend").replaceChildren(
      ...Object.entries(legend).map(([kind, text]) => html("li", { class: kind }, text)),
    );
    byId("truncated").textContent = truncated ? `Only the first ${counted(steps.length)}` : "";
    this.#steps.show(
      { headings: Object.keys(steps[0]), length: steps.length, row: (at) => Object.values(steps[at]) },
      0,
    );
    this.#draw();
  }

  #draw() {
    if (!this.#scene) return;
    const picture = VIEWS[this.#scene.problem].draw(
      this.#scene,
      this.#steps.selected,
      this.#picture.clientWidth,
    );
    this.#picture.replaceChildren(picture);
  }
}
