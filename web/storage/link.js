// A case as the part of an address after its `#`, as in `#circus?target=8&ropes=0+3+6&queries=4+5&nth=2`.
// A browser never sends this part to the server.

import { optionsOf, TABLE_OPTIONS } from "../api/parse.js";
import { isBulky } from "../model/input.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../model/input.js").Entry} Entry */

/** Mail and chat programs may cut a longer one. */
const MOST_LINK_LENGTH = 2000;
/** The member that an address has in place of a case that does not fit. */
export const TOO_LARGE = "too-large-for-a-link";

/**
 * A link to all that a workspace shows, if that fits in one. It holds the fields as they were typed, or
 * failing that only their values, or failing that only the queries and the id of the stored instance.
 * @param {Workspace} workspace
 */
export function linkTo(workspace) {
  const { problem, fields, input, readings } = workspace;
  /** @param {string} name @returns {Entry | undefined} */
  function asValues(name) {
    const values = readings[name].value?.values;
    return values && values.length <= MOST_LINK_LENGTH ? { text: values.join(" ") } : undefined;
  }
  const asTyped = (/** @type {string} */ name) =>
    isBulky(input.entries[name]) ? asValues(name) : input.entries[name];
  return (
    linkWith(workspace, fields, asTyped) ??
    linkWith(workspace, fields, asValues) ??
    (input.storedId ? linkWith(workspace, [problem.query.name], asValues) : undefined)
  );
}

/** @param {Workspace} workspace @param {string[]} fields @param {(name: string) => Entry | undefined} entryFor */
function linkWith({ problem, input, selection }, fields, entryFor) {
  const members = new URLSearchParams();
  if (input.storedId) members.set("instance", input.storedId);
  for (const name of fields) {
    const entry = entryFor(name);
    if (!entry) return undefined;
    members.set(name, entry.text);
    for (const [option, value] of optionsOf(entry.table)) members.set(`${name}.${option}`, value);
  }
  members.set("nth", String(selection.query + 1));
  if (selection.step !== undefined) members.set("step", String(selection.step + 1));
  if (selection.depth) members.set("depth", selection.depth);
  // A comma needs no escape here, and a list is easier to read without one.
  const { href } = new URL(`#${problem.name}?${String(members).replaceAll("%2C", ",")}`, location.href);
  return href.length <= MOST_LINK_LENGTH ? href : undefined;
}

/** The name of the problem in a link, and the rest of it. @param {string} hash */
export function splitLink(hash) {
  const [, name, search] = /^#?([^?]*)\??(.*)/s.exec(hash) ?? [];
  return { name, members: new URLSearchParams(search) };
}

/**
 * The case that a link holds. It is only ever text for the fields, as if typed.
 * @param {Workspace} workspace @param {URLSearchParams} members
 */
export function readLink({ problem, fields }, members) {
  /** @param {string} name @returns {Entry} */
  function entryFor(name) {
    const text = members.get(name) ?? "";
    // The parameter's box has one line, and would hide a line break.
    if (name === problem.parameter?.name) return { text: text.replace(/[\r\n]+/g, " ") };
    const options = TABLE_OPTIONS.map((option) => [option, members.get(`${name}.${option}`)]);
    const given = options.filter(([, value]) => value);
    return given.length > 0 ? { text, table: Object.fromEntries(given) } : { text };
  }
  /** A place that the link counts from 1. @param {string} name */
  function place(name) {
    const number = Number(members.get(name));
    return Number.isInteger(number) && number > 0 ? number - 1 : undefined;
  }
  const storedId = /^[0-9a-f]{32}$/.exec(members.get("instance") ?? "")?.[0];
  const hasInput = storedId || fields.some((name) => members.has(name));
  return {
    entries: hasInput ? Object.fromEntries(fields.map((name) => [name, entryFor(name)])) : undefined,
    storedId,
    isTooLarge: members.has(TOO_LARGE),
    selection: { query: place("nth") ?? 0, step: place("step"), depth: members.get("depth") ?? undefined },
  };
}
