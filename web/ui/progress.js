// The work under way, each piece with a button that cancels it, and whether the server can be reached.

import { button, byId, html, setText } from "../base/dom.js";
import { state } from "../base/state.js";

/** @typedef {{label: string, cancel: () => void}} Work */

/** A row lasts as long as its work, so that its button can be pressed while others come and go. @type {Map<Work, HTMLElement>} */
const rows = new Map();

export function drawProgress() {
  byId("offline").hidden = !state.isOffline;
  byId("overdue").hidden = state.isOffline || state.overdue.size === 0;
  const labels = underWay();
  for (const [work, row] of rows) {
    if (labels.has(work)) continue;
    row.remove();
    rows.delete(work);
  }
  for (const [work, label] of labels) {
    const row = rows.get(work) ?? addRow(work);
    setText(row.children[0], label);
  }
}

byId("resend").onclick = () => {
  for (const request of state.overdue) request.abort();
};

/** @param {Work} work */
function addRow(work) {
  const cancel = button({ class: "link", "aria-label": `Cancel: ${work.label}` }, "Cancel", () =>
    work.cancel(),
  );
  const row = html("div", {}, html("span"), html("progress", { "aria-label": work.label }), cancel);
  byId("busy").append(row);
  rows.set(work, row);
  return row;
}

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
