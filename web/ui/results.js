// The answers, and the explanation of the selected one. What belongs to an earlier input is dimmed.

import { blamesInput, reasonFor } from "../api/refusal.js";
import { caseAt } from "../api/solve.js";
import { byId, download, html, setEnabled, setText } from "../base/dom.js";
import { state } from "../base/state.js";
import { capitalized, listed } from "../base/words.js";
import { memoize } from "../model/derived.js";
import { Job } from "../model/jobs.js";
import { figureOf } from "../pictures/figure.js";
import { LEAST_WIDTH } from "../pictures/sketch.js";
import { inWorker } from "../worker/call.js";
import { drawDepth } from "./depth-control.js";
import { drawPeek } from "./dock.js";
import { PagedTable } from "./paged-table.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../api/solve.js").Solution} Solution */
/** @typedef {import("../pictures/figure.js").Figure} Figure */
/** @typedef {import("../pictures/views.js").View} View */

const answersTable = new PagedTable(byId("answers"), "Answer");
const stepsTable = new PagedTable(byId("steps"), "Step");

/** @param {Workspace} workspace */
export function drawResults(workspace) {
  const { view, readings, problem } = workspace;
  const hasNoQueries = readings[problem.query.name].value?.values.length === 0;
  const solution = hasNoQueries ? undefined : workspace.solution.latest;
  const figure = solution && latestFigure(workspace);
  const status = statusOf(workspace, hasNoQueries);
  setUp(workspace);

  byId("results").classList.toggle("empty", !solution);
  for (const id of ["verdict", "trial", "answers"])
    byId(id).classList.toggle("stale", !workspace.solution.value);
  for (const id of ["reason", "picture", "legend", "steps"])
    byId(id).classList.toggle("stale", !hasFigure(workspace));
  byId("status").hidden = !status.text;
  byId("status").classList.toggle("waiting", Boolean(status.isWaiting));
  byId("retry").hidden = !status.canRetry;
  setText(byId("status-text"), status.text);
  setEnabled(byId("download"), Boolean(workspace.solution.value));

  const selected = solution ? Math.min(workspace.selection.query, solution.answers.length - 1) : 0;
  if (solution) answersTable.draw(answerRows(view, solution), selected);
  drawVerdict(view, solution, selected);
  drawPeek(byId("verdict").textContent, workspace.solution.value ? "" : status.text);
  drawDepth(workspace, solution?.answers[selected]);

  byId("steps").hidden = !figure;
  const step = figure ? Math.min(workspace.selection.step ?? figure.firstStep, figure.rows.length - 1) : 0;
  if (figure) stepsTable.draw(figure.rows, step);
  drawCaptions(figure);
  drawPicture(figure, step, byId("picture").clientWidth);
}

/** Whether the figure for the present input and selection is known. @param {Workspace} workspace */
const hasFigure = ({ scene, trial, smallerDepth }) =>
  Boolean(smallerDepth === undefined ? scene.value : trial.value);

const explanationOf = memoize(figureOf);

/** The figure to show, which may be out of date. @param {Workspace} workspace */
function latestFigure({ view, scene, trial, smallerDepth }) {
  if (smallerDepth !== undefined && trial.latest) return trial.latest;
  return scene.latest && explanationOf(view, scene.latest);
}

/**
 * Why the results are missing or out of date. The text is empty if they are neither.
 * @param {Workspace} workspace @param {boolean} hasNoQueries
 * @returns {{text: string, isWaiting?: boolean, canRetry?: boolean}}
 */
function statusOf(workspace, hasNoQueries) {
  const { fields, solution } = workspace;
  if (hasFigure(workspace)) return { text: "" };
  const wrong = fields.filter((name) => workspace.errorIn(name)).map(capitalized);
  const prefix = solution.latest && !solution.value && !hasNoQueries ? "Out of date. " : "";
  if (wrong.length > 0) return { text: `${prefix}Correct ${listed(wrong)} to get answers.` };
  if (hasNoQueries) return { text: "Type a query, or open a file of them, to see its answer." };
  const { error } = workspace.stages.find((work) => work.error) ?? {};
  if (error) return { text: prefix + reasonFor(error), canRetry: !blamesInput(error) };
  if (state.isOffline || state.overdue.size > 0) return { text: `${prefix}Waiting for the server…` };
  return { text: `${prefix}${solution.value ? "Explaining" : "Solving"}…`, isWaiting: true };
}

const setUp = memoize((/** @type {Workspace} */ workspace) => {
  const { solution } = workspace;
  answersTable.onSelect = (query) => {
    if (query !== workspace.selection.query) workspace.select({ query });
  };
  stepsTable.onSelect = (step) => workspace.select({ ...workspace.selection, step });
  byId("retry").onclick = () => {
    for (const work of workspace.stages) if (work.error) work.refresh();
  };
  byId("download").onclick = () => solution.value && downloadAnswers(workspace, solution.value);
});

/** @param {Workspace} workspace @param {Solution} solution */
function downloadAnswers(workspace, { answers }) {
  new Job("download", "Downloading the answers").run(workspace, async ({ signal }) => {
    const lines = await inWorker("toLines", answers, signal);
    download(new File([lines], `${workspace.problem.name}-answers.txt`));
  });
}

const answerRows = memoize((/** @type {View} */ view, /** @type {Solution} */ solution) => {
  const { problem, parameter } = solution.batch;
  /** @type {NonNullable<View["moreColumns"]>} */
  const columns = { query: (solved) => solved.query };
  if (problem.parameter && parameter && parameter.values.length > 1)
    columns[problem.parameter.name] = (solved) => solved.parameter;
  columns[view.answerHeading] = (solved) => solved.answer;
  Object.assign(columns, view.moreColumns);
  const cells = (/** @type {number} */ at) =>
    Object.values(columns).map((cell) => cell(caseAt(solution, at)));
  return { headings: Object.keys(columns), length: solution.answers.length, cells };
});

const drawVerdict = memoize(
  /** @param {View} view @param {Solution | undefined} solution @param {number} selected */
  (view, solution, selected) =>
    byId("verdict").replaceChildren(...(solution ? view.verdict(caseAt(solution, selected)) : [])),
);

const drawCaptions = memoize((/** @type {Figure | undefined} */ figure) => {
  const legend = Object.entries(figure?.legend ?? {}).map(([kind, text]) =>
    html("li", { class: kind }, text),
  );
  byId("legend").replaceChildren(...legend);
  byId("reason").replaceChildren(...(figure?.reason ?? []));
  setText(byId("steps-title"), figure?.title ?? "");
  setText(byId("truncated"), figure?.note ?? "");
});

const drawPicture = memoize(
  /** @param {Figure | undefined} figure @param {number} step @param {number} width */
  (figure, step, width) =>
    byId("picture").replaceChildren(...(figure ? [figure.draw(step, Math.max(width, LEAST_WIDTH))] : [])),
);
