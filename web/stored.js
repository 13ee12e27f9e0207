// The menu of stored instances.

import { call } from "./api.js";
import { newestOnly } from "./background.js";
import { byId } from "./dom.js";

export const menu = /** @type {HTMLSelectElement} */ (byId("stored"));
const more = byId("more");
const note = byId("stored-note");
const run = newestOnly((error) => (note.textContent = error.message));

/** @param {string} id @param {string} posted */
function offer(id, posted) {
  if (Array.from(menu.options).some(({ value }) => value === id)) return;
  const time = new Date(posted).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  menu.add(new Option(`${id.slice(0, 8)} · ${time}`, id));
}

/** Fills the menu, or adds the page that follows `after`. @param {string} problem */
export function listStored(problem, after = "") {
  if (!after) menu.replaceChildren(new Option("Pick one…", ""));
  more.hidden = true;
  return run(async (signal) => {
    const reply = await call(`${problem}/instances${after && `?after=${after}`}`, { signal });
    const { instances, next } = await reply.json();
    for (const { id, posted } of instances) offer(id, posted);
    more.hidden = !next;
    more.onclick = () => listStored(problem, next);
  });
}

/** Says which instance the editor holds. @param {string} id Empty if it is not stored. */
export function showStored(id) {
  if (id) offer(id, new Date().toISOString());
  menu.value = id;
  note.textContent = id ? `Stored as ${id}` : "Editing stores nothing.";
}

/**
 * The fields of a stored instance.
 * @param {import("./api.js").Problem} problem @param {string} id @param {AbortSignal} signal
 */
export async function fetchStored(problem, id, signal) {
  const path = `${problem.name}/instances/${id}`;
  const { parameters } = await (await call(`${path}?integers=string`, { signal })).json();
  const values = await (await call(`${path}/values`, { accept: "text/plain", signal })).text();
  return { ...parameters, [problem.list.name]: values.trimEnd().replaceAll("\n", ", ") };
}
