// Opens a file: the server says what it could be, and the user decides where there is a choice.

import { blamesInput, Refusal } from "./api.js";
import { columnChoices, columnName } from "./columns.js";
import { entryOf, randomKey } from "./input.js";
import { Job } from "./jobs.js";
import { parse } from "./read.js";
import { capitalized, listed, reasonFor, sentence, several } from "./words.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */
/** @typedef {import("./read.js").Source} Source */
/** @typedef {Awaited<ReturnType<typeof parse>>} Parsed */

/**
 * One way to read a file: as fields that it names or lays out itself, as a bare list, or by a column.
 * @typedef {import("./jobs.js").Choice & {parsed?: Parsed, field?: string}} Option
 */

/** How each compressed format starts. A zstd file may open with a skippable frame. */
const SIGNATURES = { gzip: /^1f8b/, zstd: /^(28b52ffd|5.2a4d18)/ };
const START_BYTES = 65_536;

/**
 * @param {Workspace} workspace
 * @param {File | Blob} file A blob is text that was pasted.
 * @param {string} [field] Where a list goes. Without it the user is asked.
 */
export function openFile(workspace, file, field) {
  const { problem } = workspace;
  const isOnDisk = file instanceof File;
  const name = isOnDisk ? file.name : "the pasted text";
  const listFields = field ? [field] : [problem.list.name, problem.query.name];
  new Job("open", `Opening ${name}`).run(workspace, async (job) => {
    /** @param {string} question @param {Option[]} options @param {string} [note] */
    const choose = async (question, options, note) =>
      options.length > 1 || note ? job.ask(question, options, note) : options[0];
    const source = await sourceOf(file);
    const { options, note } = await optionsFor(workspace, source, listFields, job.signal);
    let chosen = await choose(questionFor(name, options), options, note);
    const { column } = chosen;
    if (column) {
      const parsed = await parse(problem.name, "queries", { ...source, column }, job.signal);
      chosen = await choose(`Which field is ${columnName(column)} for?`, listOptions(parsed, listFields));
    }

    const { members, skipped } = /** @type {Parsed} */ (chosen.parsed);
    const isList = chosen.field !== undefined;
    const origin = { key: randomKey(), name, isOnDisk, encoding: source.encoding, column, isList, skipped };
    const lists = Object.entries(chosen.field ? { [chosen.field]: members.queries } : members);
    workspace.replace(Object.fromEntries(lists.map(([to, values]) => [to, entryOf(values, origin)])));
  });
}

/** @param {Blob} file @returns {Promise<Source>} */
async function sourceOf(file) {
  if (file.size === 0) throw new Error("the file is empty");
  const bytes = new Uint8Array(await file.slice(0, START_BYTES).arrayBuffer());
  const signature = Array.from(bytes.subarray(0, 4), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const encoding = Object.entries(SIGNATURES).find(([, pattern]) => pattern.test(signature))?.[0];
  return { body: file, encoding, start: encoding ? "" : new TextDecoder().decode(bytes) };
}

/**
 * Every way in which the server can read a file, and any doubt that the user should hear of. Throws if there is no way.
 * @param {Workspace} workspace @param {Source} source @param {string[]} listFields @param {AbortSignal} signal
 * @returns {Promise<{options: Option[], note?: string}>}
 */
async function optionsFor(workspace, source, listFields, signal) {
  /** @param {Parameters<typeof parse>[1]} shape @returns {Promise<Parsed | Refusal>} */
  const attempt = (shape) =>
    parse(workspace.problem.name, shape, source, signal).catch((error) => {
      if (blamesInput(error)) return error;
      throw error;
    });
  const isObject = source.start.trimStart().startsWith("{");

  const whole = await attempt("solve");
  const options = whole instanceof Refusal ? [] : [fieldsOption(workspace, whole)];
  if (isObject && options.length > 0) return { options };

  const batch = await attempt("queries");
  if (!(batch instanceof Refusal)) {
    const namesFields = isObject || Object.keys(batch.members).length > 1;
    options.push(...(namesFields ? [fieldsOption(workspace, batch)] : listOptions(batch, listFields)));
    return { options };
  }
  // Compressed JSON ends here, as its start is not known.
  if (options.length > 0 && source.encoding && !batch.columns) return { options };

  // Only this shape tells a contest input from a table or a wrapped list, and takes one with no queries.
  const instance = await attempt("instance");
  if (!(instance instanceof Refusal)) {
    return { options: options.length > 0 ? options : [fieldsOption(workspace, instance)] };
  }
  const columns = columnChoices(instance.columns ?? []);
  if (!(whole instanceof Refusal)) {
    return {
      options: [...options, ...columns],
      note: instance.columns ? undefined : sentence(reasonFor(instance)),
    };
  }

  const asWhole = sentence(reasonFor(whole));
  if (instance.columns) {
    // A contest input with a wrong count can look like a table with no header.
    const hasHeader = instance.columns[0] !== "1" || instance.columns[1] !== "2";
    return { options: columns, note: hasHeader ? undefined : `It is not a contest input. ${asWhole}` };
  }
  const asList = sentence(reasonFor(batch, "values"));
  const isOneCause = isObject || asWhole === asList;
  throw new Error(isOneCause ? asWhole : `\nAs a list: ${asList}\nAs a whole input: ${asWhole}`);
}

/** @param {Workspace} workspace @param {Parsed} parsed @returns {Option} */
function fieldsOption({ problem, view, fields }, parsed) {
  /** @param {string} name */
  function summary(name) {
    const values = parsed.members[name];
    if (name === problem.parameter?.name) return `${name} ${values[0]}`;
    return several(values.length, name === problem.list.name ? view.listNoun : "query", name);
  }
  const detail = listed(fields.filter((name) => name in parsed.members).map(summary));
  return { label: "A contest input", detail, parsed };
}

/** @param {Parsed} parsed @param {string[]} fields @returns {Option[]} */
const listOptions = (parsed, fields) =>
  fields.map((field) => {
    const detail = `a list of ${several(parsed.members.queries.length, "value")}`;
    return { label: capitalized(field), detail, parsed, field };
  });

/** @param {string} name @param {Option[]} options */
function questionFor(name, options) {
  if (options.every(({ field }) => field)) return `Which field is ${name} for?`;
  if (options.every(({ column }) => column)) return `${name} is a table. Which column do you want?`;
  return `${name} can be read in more than one way. Which is meant?`;
}
