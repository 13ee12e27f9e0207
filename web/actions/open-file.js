// Opens a file: the server says what it could be, and the user decides where there is a choice.

import { blamesInput, Refusal } from "../api/client.js";
import { hasOnlyNumbers, likelyShape, mayBeContest } from "../api/guess.js";
import { isObject, sampleOf, sourceOfFile } from "../api/source.js";
import { capitalized, listed, reasonFor, sentence, several } from "../base/words.js";
import { entryOf, randomKey } from "../model/input.js";
import { Job } from "../model/jobs.js";
import { listColumns, parse } from "../model/reading.js";
import { columnChoices, columnName } from "./columns.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../api/source.js").Source} Source */
/** @typedef {import("../model/reading.js").Shape} Shape */
/** @typedef {Awaited<ReturnType<typeof parse>>} Parsed */

/**
 * One way to read a file: as fields that it names or lays out itself, as a bare list, or by a column.
 * @typedef {import("../model/jobs.js").Choice & {parsed?: Parsed, field?: string, name?: string}} Option
 */

/** Only a file of up to this many bytes is suspected of having a contest input's counts by chance. */
const LONGEST_BY_CHANCE = 32_768;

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
    const source = await sourceOfFile(file);
    const { options, note } = await optionsFor(workspace, source, listFields, job.signal);
    const { parsed, table, field: target } = await choose(questionFor(name, options), options, note);
    const isList = Boolean(table || target);
    const origin = {
      key: randomKey(),
      name,
      isOnDisk,
      encoding: source.encoding,
      isList,
      skipped: parsed?.skipped ?? "",
    };

    if (!parsed) {
      const fields = listFields.map((each) => ({ label: capitalized(each), field: each }));
      const chosen = await choose(`Which field is ${columnName(table?.column ?? "1")} for?`, fields);
      const columns = options.flatMap((option) => option.name ?? []);
      workspace.replace({
        [String(chosen.field)]: { text: "", file: { ...source, columns }, table, origin },
      });
    } else if (target) {
      workspace.replace({ [target]: { ...entryOf(parsed.members.queries, origin), file: source } });
    } else {
      const members = Object.entries(parsed.members);
      workspace.replace(Object.fromEntries(members.map(([to, values]) => [to, entryOf(values, origin)])));
    }
  });
}

/**
 * Every way in which the server can read a file, and any doubt that the user should hear of. Throws if there is no way.
 * A file is sent once if it is what it seems, and a large table is not sent until its column is picked.
 * @param {Workspace} workspace @param {Source} source @param {string[]} listFields @param {AbortSignal} signal
 * @returns {Promise<{options: Option[], note?: string}>}
 */
async function optionsFor(workspace, source, listFields, signal) {
  const { problem } = workspace;
  /** @param {Shape} shape @returns {Promise<Parsed | Refusal>} */
  const send = (shape, what = source) =>
    parse(problem, shape, what, signal).catch((error) => {
      if (blamesInput(error)) return error;
      throw error;
    });
  /** @type {Partial<Record<Shape, ReturnType<typeof send>>>} */
  const attempts = {};
  const attempt = (/** @type {Shape} */ shape) => (attempts[shape] ??= send(shape));

  const shape = await likelyShape(problem, source);
  if (shape !== "queries" || isObject(source)) {
    const likely = await attempt(shape);
    if (!(likely instanceof Refusal)) return { options: [fieldsOption(workspace, likely)] };
    if (isObject(source) && !source.encoding) throw likely;
  } else if (sampleOf(source) !== source) {
    const sample = await send("queries", sampleOf(source));
    if (sample instanceof Refusal && sample.columns) return { options: columnChoices(sample.columns) };
  }

  const batch = await attempt("queries");
  if (!(batch instanceof Refusal)) {
    if (Object.keys(batch.members).length > 1) return { options: [fieldsOption(workspace, batch)] };
    const whole = mayBeContest(problem, batch.members.queries) && (await attempt("solve"));
    const asContest = whole && !(whole instanceof Refusal) ? [fieldsOption(workspace, whole)] : [];
    return { options: [...asContest, ...listOptions(batch, listFields)] };
  }
  const columns = columnChoices(batch.columns ?? []);
  if (hasHeader(batch.columns ?? [])) return { options: columns };
  const whole = await attempt("solve");
  if (!(whole instanceof Refusal) && new Blob([source.body]).size > LONGEST_BY_CHANCE)
    return { options: [fieldsOption(workspace, whole)] };
  const unusual = optionsForUnusual(workspace, source, whole, await attempt("instance"));
  if (unusual) return unusual;

  const asList = sentence(reasonFor(batch, "values"));
  // Unless it is asked, the server does not take blanks for the delimiter of a table with no header.
  const names = shape === "queries" && source.start ? await listColumns(problem, source, signal) : [];
  if (names.length > 1) return { options: columnChoices(names), note: `It is not a list. ${asList}` };
  const asWhole = sentence(reasonFor(/** @type {Refusal} */ (whole)));
  throw new Error(asWhole === asList ? asWhole : `\nAs a list: ${asList}\nAs a whole input: ${asWhole}`);
}

/**
 * The options, if there are any, for a file that is neither a list nor a table with a header.
 * @param {Workspace} workspace @param {Source} source @param {Parsed | Refusal} whole @param {Parsed | Refusal} instance
 */
function optionsForUnusual(workspace, source, whole, instance) {
  // Only this shape tells a contest input from a table or a wrapped list, and takes one with no queries.
  if (!(instance instanceof Refusal))
    return { options: [fieldsOption(workspace, whole instanceof Refusal ? instance : whole)] };
  const columns = columnChoices(instance.columns ?? []);
  if (!(whole instanceof Refusal)) {
    const note = instance.columns ? undefined : sentence(reasonFor(instance));
    return { options: [fieldsOption(workspace, whole), ...columns], note };
  }
  if (!instance.columns) return undefined;
  // A contest input with a wrong count can look like a table with no header.
  const note = `It is not a contest input. ${sentence(reasonFor(whole))}`;
  return { options: columns, note: hasOnlyNumbers(source) ? note : undefined };
}

/** The server lists a column that has no name by its place. @param {string[]} columns */
const hasHeader = (columns) => columns.some((name, at) => name !== String(at + 1));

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
  if (options.every(({ table }) => table)) return `${name} is a table. Which column do you want?`;
  return `${name} can be read in more than one way. Which is meant?`;
}
