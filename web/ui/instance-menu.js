// The menu of stored instances, and what can be done with the picked one.

import { deleteStored, openStored, store } from "../actions/instances.js";
import { reasonFor } from "../api/refusal.js";
import { byId, setText } from "../base/dom.js";
import { changed } from "../base/state.js";
import { several } from "../base/words.js";
import { memoize } from "../model/derived.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../api/instances.js").Listing} Listing */

/** @type {Intl.DateTimeFormatOptions} */
const TIME_FORMAT = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };

const menu = /** @type {HTMLSelectElement} */ (byId("stored"));
const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));

/** @param {Workspace} workspace */
export function drawInstanceMenu(workspace) {
  const { listing, picked, input, jobs } = workspace;
  setUp(workspace);
  drawMenu(workspace, listing.latest, picked);
  byId("more").hidden = !listing.latest?.hasMore;
  const failure = listing.error && `The stored instances could not be listed. ${reasonFor(listing.error)}`;
  setText(byId("listing-error"), failure ?? "");

  const isElsewhere = picked !== input.storedId && !jobs.some(({ kind }) => kind === "fetch");
  byId("picked").hidden = !picked;
  byId("reopen").hidden = !isElsewhere;
  const { error } = workspace.description;
  setText(byId("description"), error ? reasonFor(error) : describePicked(workspace) || "…");
  const stored = `Stored as ${picked}${isElsewhere ? ". The fields now hold something else." : ""}`;
  setText(byId("stored-note"), picked ? stored : "Nothing is stored until you press Store.");
}

const setUp = memoize((/** @type {Workspace} */ workspace) => {
  const openPicked = () => openStored(workspace, menu.value);
  menu.onchange = openPicked;
  byId("reopen").onclick = openPicked;
  byId("store").onclick = () => store(workspace);
  byId("delete").onclick = () => confirmDelete(workspace, menu.value);
  byId("more").onclick = () => {
    workspace.pageCount++;
    changed();
  };
});

const drawMenu = memoize(
  /** @param {Workspace} workspace @param {Listing | undefined} listing @param {string | undefined} picked */
  (workspace, listing, picked) => {
    const options = (listing?.instances ?? []).map(({ id, size, posted }) => {
      const time = new Date(posted).toLocaleString([], TIME_FORMAT);
      return new Option(`${id.slice(0, 8)} · ${describeSize(workspace, size)} · ${time}`, id);
    });
    // What was just stored may belong on a page that has not been listed.
    if (picked && !options.some(({ value }) => value === picked))
      options.push(new Option(picked.slice(0, 8), picked));
    const prompt = new Option(listing && options.length === 0 ? "None yet" : "Pick one…", "");
    prompt.disabled = true;
    const items = [prompt, ...options];
    // Listing again must not disturb a menu that is open.
    const isSame =
      items.length === menu.length && items.every((item, at) => item.isEqualNode(menu.options[at]));
    if (!isSame) menu.replaceChildren(...items);
    menu.value = picked ?? "";
  },
);

/** "3 ropes". @param {Workspace} workspace @param {bigint} size */
const describeSize = ({ problem, view }, size) => several(size, view.listNoun, problem.list.name);

/** "3 ropes, target 8". Empty until that is known. @param {Workspace} workspace */
function describePicked(workspace) {
  const { latest } = workspace.description;
  if (!latest || latest.id !== workspace.picked) return "";
  const parameters = Object.entries(latest.parameters).map(([name, number]) => `${name} ${number}`);
  return [describeSize(workspace, latest.size), ...parameters].join(", ");
}

/** @param {Workspace} workspace @param {string} id */
function confirmDelete(workspace, id) {
  const description = describePicked(workspace);
  setText(byId("confirm-title"), `Delete instance ${id.slice(0, 8)}${description && ` (${description})`}?`);
  byId("really-delete").onclick = () => deleteStored(workspace, id);
  dialog.showModal();
}
