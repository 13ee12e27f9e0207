// The answers, and the explanation of the selected one. What belongs to an earlier input is dimmed.

import { blamesInput } from "./api.js";
import { inWorker } from "./background.js";
import { memoize } from "./derived.js";
import { byId, download, html, setEnabled, setText } from "./dom.js";
import { Job } from "./jobs.js";
import { LEAST_WIDTH } from "./sketch.js";
import { caseAt } from "./solve.js";
import { changed } from "./state.js";
import { PagedTable } from "./table.js";
import { capitalized, counted, listed, reasonFor, sentence } from "./words.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */
/** @typedef {import("./solve.js").Solution} Solution */
/** @typedef {import("./views.js").Scene} Scene */
/** @typedef {import("./views.js").View} View */

const answersTable = new PagedTable(byId("answers"), "Answer");
const stepsTable = new PagedTable(byId("steps"), "Step");

/** @param {Workspace} workspace */
export function drawResults(workspace) {
  const { view, readings, problem } = workspace;
  const hasNoQueries = readings[problem.query.name].value?.values.length === 0;
  const solution = hasNoQueries ? undefined : workspace.solution.latest;
  const scene = solution && workspace.scene.latest;
  const status = statusOf(workspace, hasNoQueries);
  setUp(workspace);

  byId("results").classList.toggle("empty", !solution);
  for (const id of ["verdict", "answers"]) byId(id).classList.toggle("stale", !workspace.solution.value);
  for (const id of ["reason", "picture", "legend", "steps"])
    byId(id).classList.toggle("stale", !workspace.scene.value);
  byId("status").hidden = !status.text;
  byId("status").classList.toggle("waiting", Boolean(status.isWaiting));
  byId("retry").hidden = !status.canRetry;
  setText(byId("status-text"), status.text);
  setEnabled(byId("download"), Boolean(workspace.solution.value));

  const selected = solution ? Math.min(workspace.selected, solution.answers.length - 1) : 0;
  if (solution) answersTable.draw(answerRows(view, solution), selected);
  drawVerdict(view, solution, selected);
  drawPeek(byId("verdict").textContent, workspace.solution.value ? "" : status.text);

  byId("steps").hidden = !scene;
  const step = scene ? selectedStep(workspace, scene) : 0;
  if (scene) stepsTable.draw(stepRows(view, scene), step);
  drawScene(view, scene, step, byId("picture").clientWidth);
}

/**
 * Why the results are missing or out of date. The text is empty if they are neither.
 * @param {Workspace} workspace @param {boolean} hasNoQueries
 * @returns {{text: string, isWaiting?: boolean, canRetry?: boolean}}
 */
function statusOf(workspace, hasNoQueries) {
  const { fields, readings, solution, scene } = workspace;
  if (scene.value) return { text: "" };
  const wrong = fields.filter((name) => workspace.errorIn(name)).map(capitalized);
  const prefix = solution.latest && !solution.value && !hasNoQueries ? "Out of date. " : "";
  if (wrong.length > 0) return { text: `${prefix}Correct ${listed(wrong)} to get answers.` };
  if (hasNoQueries) return { text: "Type a query, or open a file of them, to see its answer." };
  const { error } = [...Object.values(readings), solution, scene].find((work) => work.error) ?? {};
  if (error) return { text: prefix + sentence(reasonFor(error)), canRetry: !blamesInput(error) };
  return { text: `${prefix}${solution.value ? "Explaining" : "Solving"}…`, isWaiting: true };
}

/** A new scene opens on the step that holds the query. @param {Workspace} workspace @param {Scene} scene */
function selectedStep({ step, view }, scene) {
  if (step?.scene === scene) return step.at;
  return view.isTracedBack ? scene.steps.length - 1 : 0;
}

const setUp = memoize((/** @type {Workspace} */ workspace) => {
  const { view, readings, solution, scene } = workspace;
  const legend = Object.entries(view.legend).map(([kind, text]) => html("li", { class: kind }, text));
  byId("legend").replaceChildren(...legend);
  answersTable.onSelect = (at) => {
    workspace.selected = at;
    changed();
  };
  stepsTable.onSelect = (at) => {
    workspace.step = scene.latest && { scene: scene.latest, at };
    changed();
  };
  byId("retry").onclick = () => {
    for (const work of [...Object.values(readings), solution, scene]) if (work.error) work.refresh();
  };
  byId("download").onclick = () => solution.value && downloadAnswers(workspace, solution.value);
  byId("peek").onclick = () => byId("results").scrollIntoView();
});

/** @param {Workspace} workspace @param {Solution} solution */
function downloadAnswers(workspace, { answers }) {
  new Job("download", "Downloading the answers").run(workspace, async ({ signal }) => {
    const lines = await inWorker("toLines", answers, signal);
    download(new File([lines], `${workspace.problem.name}-answers.txt`));
  });
}

const answerRows = memoize((/** @type {View} */ view, /** @type {Solution} */ { batch, answers }) => {
  const { problem, parameter, queries } = batch;
  const columns = new Map([["query", queries.values]]);
  if (problem.parameter && parameter && parameter.values.length > 1)
    columns.set(problem.parameter.name, parameter.values);
  columns.set(view.answerHeading, answers);
  const cells = (/** @type {number} */ at) => Array.from(columns.values(), (column) => column[at]);
  return { headings: [...columns.keys()], length: answers.length, cells };
});

const stepRows = memoize((/** @type {View} */ view, /** @type {Scene} */ { steps }) => {
  const cells = (/** @type {number} */ at) => view.stepCells(steps[at], at);
  return { headings: view.stepHeadings, length: steps.length, cells };
});

const drawVerdict = memoize(
  /** @param {View} view @param {Solution | undefined} solution @param {number} selected */
  (view, solution, selected) =>
    byId("verdict").replaceChildren(...(solution ? view.verdict(caseAt(solution, selected)) : [])),
);

/** On a phone the results are below the fields, so a bar repeats their headline. @param {string} verdict @param {string} status */
function drawPeek(verdict, status) {
  setText(byId("peek"), status || verdict);
  byId("peek").classList.toggle("note", status !== "");
}

const drawScene = memoize(
  /** @param {View} view @param {Scene | undefined} scene @param {number} step @param {number} width */
  (view, scene, step, width) => {
    byId("reason").replaceChildren(...(scene ? view.reason(scene) : []));
    const picture = scene && view.draw(scene, step, Math.max(width, LEAST_WIDTH));
    byId("picture").replaceChildren(...(picture ? [picture] : []));
    const end = view.isTracedBack ? "last" : "first";
    setText(byId("truncated"), scene?.truncated ? `Only the ${end} ${counted(scene.steps.length)}` : "");
  },
);
