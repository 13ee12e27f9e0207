// The address after its `#`: a problem, and perhaps a case, as in `#circus?target=8&ropes=0+3+6&queries=4+5&nth=2`.
// A browser never sends this part to the server.

import { changed, state } from "./state.js";

/** Mail and chat programs may cut a longer one. */
const MOST_LINK_LENGTH = 2000;

/**
 * A link to a batch and one of its queries, if they fit in one.
 * @param {import("./solve.js").Batch} batch @param {number} selected
 */
export function linkTo({ problem, parameter, list, queries }, selected) {
  const members = new URLSearchParams();
  /** @param {string} name @param {import("./lists.js").List} field */
  const add = (name, { values }) => members.set(name, values.subarray(0, MOST_LINK_LENGTH).join(" "));
  if (problem.parameter && parameter) add(problem.parameter.name, parameter);
  add(problem.list.name, list);
  add(problem.query.name, queries);
  members.set("nth", String(selected + 1));
  const { href } = new URL(`#${problem.name}?${members}`, location.href);
  return href.length <= MOST_LINK_LENGTH ? href : undefined;
}

/** Shows the problem that the address names. A case in it is only ever text for the fields, as if typed. */
export function followAddress() {
  const [, name, search] = /^#?([^?]*)\??(.*)/s.exec(location.hash) ?? [];
  const named = state.workspaces.find(({ problem }) => problem.name === name);
  const workspace = named ?? state.current ?? state.workspaces[0];
  state.current = workspace;
  workspace.listing.refresh();
  const members = new URLSearchParams(search);
  if (named && named.fields.some((field) => members.has(field))) {
    // A one-line box would hide a line break.
    const textOf = (/** @type {string} */ field) => (members.get(field) ?? "").replace(/[\r\n]+/g, " ");
    named.replace(Object.fromEntries(named.fields.map((field) => [field, { text: textOf(field) }])));
    const nth = Number(members.get("nth"));
    if (Number.isInteger(nth) && nth > 0) named.selected = nth - 1;
  }
  // The case leaves the address, or a reload would put it back over later edits.
  if (location.hash) history.replaceState(null, "", `#${workspace.problem.name}`);
  changed();
}
