// The work under way, each piece with a button that cancels it, and whether the server can be reached.

import { button, byId, html, lastingRows } from "../base/dom.js";
import { state } from "../base/state.js";

/** @typedef {{label: string, cancel: () => void}} Work */

const drawRows = lastingRows(byId("busy"), (/** @type {Work} */ work) => {
  const attributes = { class: "link", "aria-label": `Cancel: ${work.label}` };
  const cancel = button(attributes, "Cancel", () => work.cancel());
  return html("div", {}, html("span"), html("progress", { "aria-label": work.label }), cancel);
});

export function drawProgress() {
  byId("offline").hidden = !state.isOffline;
  byId("overdue").hidden = state.isOffline || state.overdue.size === 0;
  drawRows(underWay());
}

byId("resend").onclick = () => {
  for (const request of state.overdue) request.abort();
};

/** Every problem's jobs, and the results that the problem on show is waiting for. */
function underWay() {
  /** @type {Map<Work, string>} */
  const labels = new Map();
  for (const workspace of state.workspaces) {
    const isCurrent = workspace === state.current;
    const where = isCurrent ? "" : `${workspace.problem.title}: `;
    for (const job of workspace.jobs) {
      if (!job.question) labels.set(job, `${where}${job.label}${job.hasStarted ? "…" : " is next"}`);
      else if (!isCurrent) labels.set(job, `${where}${job.label} needs your answer`);
    }
    if (!isCurrent) continue;
    for (const work of workspace.stages) {
      if (work.isRunning) labels.set(work, `${work.label}…`);
    }
  }
  return labels;
}
