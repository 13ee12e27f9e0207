// Opens, stores and deletes the server's instances.

import { call, callForIntegers, callForJson } from "../api/client.js";
import { describe } from "../api/instances.js";
import { blamesInput, isMissingInstance } from "../api/refusal.js";
import { bodyOf } from "../api/solve.js";
import { capitalized } from "../base/words.js";
import { entryOf } from "../model/input.js";
import { Job } from "../model/jobs.js";
import { findMistakes } from "../model/limits.js";
import { read } from "../model/reading.js";

/** @typedef {import("../model/input.js").Entries} Entries */
/** @typedef {import("../model/workspace.js").Workspace} Workspace */

/** Tells this browser's other tabs that what is stored has changed. */
export const storeChanges = new BroadcastChannel("solverd-store");

/** Puts a stored instance in the fields. @param {Workspace} workspace @param {string} id */
export function openStored(workspace, id) {
  fetchStored(workspace, id, (entries, job) => job.fill(workspace, entries, id));
}

/**
 * Fills in the instance that a link names. That is part of opening the link, so the selection stays.
 * @param {Workspace} workspace @param {string} id
 */
export function openLinked(workspace, id) {
  const linked = workspace.input.entries;
  fetchStored(workspace, id, (entries) => {
    if (!holdsInstance(workspace, linked)) return;
    const { input } = workspace;
    workspace.input = { ...input, entries: { ...input.entries, ...entries }, storedId: id };
  });
}

/** @param {Workspace} workspace @param {string} id @param {(entries: Entries, job: Job) => void} use */
function fetchStored(workspace, id, use) {
  const { problem } = workspace;
  workspace.picked = id;
  new Job("fetch", `Opening instance ${id.slice(0, 8)}`).run(workspace, async (job) => {
    const { signal } = job;
    // An arrow key picks each instance that it passes in the menu, and only the last is wanted.
    const isOutdated = () => workspace.jobs.slice(1).some(({ kind }) => kind === "fetch");
    if (isOutdated()) return;
    try {
      const { parameters } = await describe(problem, id, signal);
      const values = await callForIntegers(`${problem.name}/instances/${id}/values`, { signal });
      const entries = Object.entries(parameters).map(([name, text]) => [name, { text }]);
      if (!isOutdated()) use({ ...Object.fromEntries(entries), [problem.list.name]: entryOf(values) }, job);
    } catch (error) {
      if (!isMissingInstance(error)) throw error;
      workspace.reportGone(id);
    }
  });
}

/** Whether the fields still hold the instance that `entries` hold. @param {Workspace} workspace @param {Entries} entries */
const holdsInstance = ({ instanceFields, input }, entries) =>
  instanceFields.every((name) => input.entries[name] === entries[name]);

/** Stores the fields, once any file that is on its way into them has arrived. @param {Workspace} workspace */
export function store(workspace) {
  const awaited = workspace.jobs.filter((job) => job.opens);
  /** Another try, with another token, stores what the first would have. @type {Entries | undefined} */
  let entries;
  new Job("store", "Storing").run(workspace, async ({ signal }) => {
    if (awaited.some((job) => !job.hasSucceeded))
      throw new Error("the input that it waited for did not open");
    entries ??= workspace.input.entries;
    const body = await instanceBody(workspace, entries, signal);
    const path = `${workspace.problem.name}/instances`;
    const { id } = await callForJson(path, { body, signal }).finally(() => workspace.listing.refresh());
    storeChanges.postMessage(id);
    if (holdsInstance(workspace, entries)) workspace.input = { ...workspace.input, storedId: id };
    workspace.picked = id;
  });
}

/** @param {Workspace} workspace @param {Entries} entries @param {AbortSignal} signal */
async function instanceBody({ problem }, entries, signal) {
  /** @param {string} name */
  const notCorrect = (name) => new Error(`${capitalized(name)} must be corrected first`);
  /** @param {string} name */
  const readField = (name) =>
    read(problem, entries[name], signal).catch((error) => {
      throw blamesInput(error) ? notCorrect(name) : error;
    });
  const parameter = problem.parameter ? await readField(problem.parameter.name) : undefined;
  const values = await readField(problem.list.name);
  const [wrongField] = findMistakes(problem, parameter, values, undefined).keys();
  if (wrongField) throw notCorrect(wrongField);
  if (parameter && parameter.values.length > 1) {
    throw new Error(`a stored instance has one number of ${problem.parameter?.name}, not one for each query`);
  }
  return bodyOf({ problem, parameter, list: values });
}

/** @param {Workspace} workspace @param {string} id */
export function deleteStored(workspace, id) {
  const name = `instance ${id.slice(0, 8)}`;
  new Job("delete", `Deleting ${name}`).run(workspace, async ({ signal }) => {
    await call(`${workspace.problem.name}/instances/${id}`, { method: "DELETE", signal });
    storeChanges.postMessage(id);
    workspace.forget(id);
    workspace.notify({ text: `Deleted ${name}. The fields are as they were.` });
  });
}
