// Starts the playground, and ties what the user does to the editor and the results.

import { answersTo, call } from "./api.js";
import { inWorker, newestOnly, withProgress } from "./background.js";
import { byId, html } from "./dom.js";
import { Editor } from "./editor.js";
import { Results } from "./results.js";
import { fetchStored, listStored, menu, showStored } from "./stored.js";
import "./token.js";

const TYPING_PAUSE_MS = 200;

/** One for each problem, so that edits outlast a visit to another. @type {Editor[]} */
let editors;
/** @type {Editor} */
let editor;

const results = new Results(showError);
const run = newestOnly(showError);

/** Shows an error beside the input that it is about, or clears them all. @param {Error} [error] */
function showError(error) {
  const blamed = error && editor.blamedFor(error);
  for (const field of editor.fields) field.error = error && field === blamed ? error.message : "";
  byId("error").textContent = error && !blamed ? error.message : "";
}

/**
 * Changes the input, if `prepare` is given, and answers it.
 * @param {(signal: AbortSignal) => Promise<unknown>} [prepare]
 */
function solve(prepare) {
  results.markStale();
  return run(async (signal) => {
    await prepare?.(signal);
    signal.throwIfAborted();
    showStored(editor.storedId);
    const batch = await withProgress("Reading the input", editor.batch());
    const answers = await withProgress("Solving", answersTo(batch.path, batch.body, signal));
    showError();
    await results.show(batch, answers);
  });
}

const edited = () => solve(() => new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS)));

/** @param {File} file @param {import("./field.js").Field} field Takes the file if it is a list. */
function opened(file, field) {
  solve(async (signal) => {
    const names = editor.fields.map(({ name }) => name);
    const reading = inWorker("readFile", file, editor.problem.name, names, field.name);
    const texts = await withProgress(`Reading ${file.name}`, reading).catch((cause) => {
      throw Object.assign(new Error(`${file.name}: ${cause.message}`, { cause }), { field });
    });
    signal.throwIfAborted();
    editor.fill(texts);
  });
}

/** @param {AbortSignal} signal */
async function store(signal) {
  const body = await editor.instance();
  const reply = await call(`${editor.problem.name}/instances`, { body, signal });
  editor.storedId = (await reply.json()).id;
}

/** @param {AbortSignal} signal */
async function openStored(signal) {
  const id = menu.value;
  if (id) editor.fill(await fetchStored(editor.problem, id, signal));
  editor.storedId = id;
}

function showProblem() {
  editor = editors.find(({ problem }) => location.hash === `#${problem.name}`) ?? editors[0];
  const { name, title, summary } = editor.problem;
  for (const link of byId("problems").querySelectorAll("a"))
    link.ariaCurrent = String(link.hash === `#${name}`);
  byId("title").textContent = title;
  byId("summary").textContent = summary;
  byId("fields").replaceChildren(...editor.fields.map(({ element }) => element));
  showError();
  results.hide();
  listStored(name);
  solve();
}

/** @param {DragEvent} event */
function dragged(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  const [file] = event.dataTransfer.files;
  const isOnQueries = event.composedPath().includes(editor.queries.element);
  if (event.type === "drop" && file) opened(file, isOnQueries ? editor.queries : editor.list);
}

async function start() {
  /** @type {{problems: import("./api.js").Problem[]}} */
  const { problems } = await (await call("problems")).json();
  editors = problems.map((problem) => new Editor(problem, { edited, opened }));
  byId("problems").append(...problems.map(({ name, title }) => html("a", { href: `#${name}` }, title)));
  byId("example").onclick = () => solve(async () => editor.fillWithExample());
  byId("store").onclick = () => solve((signal) => withProgress("Storing", store(signal)));
  menu.onchange = () => solve((signal) => withProgress("Fetching the instance", openStored(signal)));
  document.ondragover = document.ondragleave = document.ondrop = dragged;
  window.onhashchange = showProblem;
  byId("playground").hidden = false;
  showProblem();
}

start().catch((error) => (byId("start-error").textContent = error.message));
