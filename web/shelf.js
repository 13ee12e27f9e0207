// The menu of stored instances, and what can be done with the picked one.

import { memoize } from "./derived.js";
import { byId, setText } from "./dom.js";
import { noticesIn } from "./notices.js";
import { changed } from "./state.js";
import { deleteStored, openStored, store } from "./stored.js";
import { reasonFor, sentence, several } from "./words.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */
/** @typedef {import("./stored.js").Listing} Listing */

/** @type {Intl.DateTimeFormatOptions} */
const TIME_FORMAT = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };

const menu = /** @type {HTMLSelectElement} */ (byId("stored"));
const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
const drawNotices = noticesIn("stored");

/** @param {Workspace} workspace */
export function drawShelf(workspace) {
  const { listing, picked, input, jobs } = workspace;
  setUp(workspace);
  drawMenu(listing.latest, picked);
  byId("more").hidden = !listing.latest?.hasMore;
  const failure =
    listing.error && `The stored instances could not be listed. ${sentence(reasonFor(listing.error))}`;
  setText(byId("listing-error"), failure ?? "");

  const isElsewhere = picked !== input.storedId && !jobs.some(({ kind }) => kind === "fetch");
  byId("picked").hidden = !picked;
  byId("reopen").hidden = !isElsewhere;
  setText(byId("description"), describePicked(workspace));
  const stored = `Stored as ${picked}${isElsewhere ? ". The fields now hold something else." : ""}`;
  setText(byId("stored-note"), picked ? stored : "Nothing is stored until you press Store.");
  drawNotices(workspace, workspace.notices);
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
  (/** @type {Listing | undefined} */ listing, /** @type {string | undefined} */ picked) => {
    const options = (listing?.instances ?? []).map(({ id, posted }) => {
      const time = new Date(posted).toLocaleString([], TIME_FORMAT);
      return new Option(`${id.slice(0, 8)} · ${time}`, id);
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

/** "3 ropes, target 8". @param {Workspace} workspace */
function describePicked({ problem, view, description: { value, error } }) {
  if (!value) return error ? sentence(reasonFor(error)) : "…";
  const parameters = Object.entries(value.parameters).map(([name, number]) => `${name} ${number}`);
  return [several(value.size, view.listNoun, problem.list.name), ...parameters].join(", ");
}

/** @param {Workspace} workspace @param {string} id */
function confirmDelete(workspace, id) {
  const description = workspace.description.value ? ` (${describePicked(workspace)})` : "";
  setText(byId("confirm-title"), `Delete instance ${id.slice(0, 8)}${description}?`);
  byId("keep").onclick = () => dialog.close();
  byId("really-delete").onclick = () => {
    dialog.close();
    deleteStored(workspace, id);
  };
  dialog.showModal();
}
