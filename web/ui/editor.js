// The problem's statement and its fields, and the ways to replace what is in them.

import { openFile } from "../actions/open-file.js";
import { byId, html, setEnabled, setText } from "../base/dom.js";
import { changed, state } from "../base/state.js";
import { memoize } from "../model/derived.js";
import { exampleOf } from "../model/input.js";
import { choiceButton } from "./choice-button.js";
import { Field } from "./field.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../model/jobs.js").Question} Question */

/** @param {Workspace} workspace */
export function drawEditor(workspace) {
  for (const field of setUp(workspace)) field.draw();
  setEnabled(byId("undo"), workspace.history.past.length > 0);
  setEnabled(byId("redo"), workspace.history.future.length > 0);
  drawQuestion(workspace.jobs[0]?.question);
}

const addLinks = memoize(() => {
  const links = state.workspaces.map(({ problem }) => html("a", { href: `#${problem.name}` }, problem.title));
  // The link to the problem on show is not followed, or Back would have a step that changes nothing.
  for (const link of links) link.onclick = () => link.ariaCurrent !== "true";
  byId("problems").append(...links);
  return links;
});

/** Draws what changes only with the problem, and gives its fields. */
const setUp = memoize((/** @type {Workspace} */ workspace) => {
  const { problem, view } = workspace;
  for (const link of addLinks()) link.ariaCurrent = String(link.hash === `#${problem.name}`);
  setText(byId("title"), problem.title);
  setText(byId("statement"), view.statement);
  const fields = workspace.fields.map((name) => new Field(workspace, name));
  byId("fields").replaceChildren(...fields.map(({ element }) => element));

  byId("undo").onclick = () => workspace.travel("past");
  byId("redo").onclick = () => workspace.travel("future");
  byId("example").onclick = () =>
    workspace.open({ entries: exampleOf(problem), draft: workspace.input.draft });
  byId("cancel-question").onclick = () => workspace.jobs[0].cancel();
  return fields;
});

const drawQuestion = memoize((/** @type {Question | undefined} */ question) => {
  const element = byId("question");
  element.hidden = !question;
  if (!question) return;
  setText(byId("question-text"), question.text);
  setText(byId("question-note"), question.note ?? "");
  /** @param {import("../model/jobs.js").Choice} choice */
  const answer = (choice) => {
    question.answer = choice;
    changed();
  };
  const buttons = question.choices.map((choice) => choiceButton(choice, () => answer(choice)));
  byId("choices").replaceChildren(...buttons);
  const box = /** @type {HTMLInputElement} */ (byId("column"));
  box.value = "";
  byId("column-form").hidden = question.choices.some(({ field }) => field);
  byId("column-form").onsubmit = (event) => {
    event.preventDefault();
    answer({ label: box.value, table: { column: box.value.trim() } });
  };
  element.scrollIntoView({ block: "nearest" });
  // The focus stays with someone who is typing.
  if (!document.activeElement?.matches("textarea, input")) element.focus();
});

// The browser's own Undo knows nothing of Reset, files or links, so the page's takes its place. Other boxes keep theirs.
document.addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  const isUndoOrRedo = key === "z" || (key === "y" && event.ctrlKey);
  if (!isUndoOrRedo || document.activeElement?.matches("input:not(.field > *), dialog *")) return;
  event.preventDefault();
  const way = key === "y" || event.shiftKey ? "future" : "past";
  // Away from the fields, the key takes back a Reset or a file, and leaves typing alone.
  const mayUndo = !state.current?.input.isTyped || document.activeElement?.matches(".field > *");
  if (way === "future" || mayUndo) state.current?.travel(way);
});

/** @param {DragEvent} event */
function dragged(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type !== "drop" || !state.current) return;
  for (const file of event.dataTransfer.files) openFile(state.current, file);
}

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
  document.addEventListener(type, dragged);
