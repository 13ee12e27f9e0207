// Opens a file: the server says what it could be, and the user decides where there is a choice.

import { parse, sourceOf } from "../api/parse.js";
import { blamesInput, reasonFor, Refusal } from "../api/refusal.js";
import { capitalized, listed, several } from "../base/words.js";
import { entryOf, randomKey } from "../model/input.js";
import { Job } from "../model/jobs.js";
import { columnChoices, describeSkipped } from "../model/report.js";

/** @typedef {import("../model/workspace.js").Workspace} Workspace */
/** @typedef {import("../api/parse.js").Parsed} Parsed */
/** Has the server read the file for one route. @typedef {(shape: import("../api/parse.js").Shape) => Promise<Parsed | Refusal>} Attempt */

/**
 * One way to read a file: as fields that it names or lays out itself, as a list for one field, or by a column.
 * @typedef {import("../model/jobs.js").Choice & {parsed?: Parsed}} Option
 */

/** The ways to read a file, and any doubt or refusal that the user should hear of. @typedef {{options: Option[], note?: string}} Ways */

/** A table or a wrapped list may have a contest input's counts by chance, but not with more values than this. */
const MOST_BY_CHANCE = 1000;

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
    /** @type {(choices: Option[], note?: string) => Promise<Option>} */
    const choose = async (choices, note) =>
      choices.length > 1 || note ? job.ask({ text: questionFor(name, choices), choices, note }) : choices[0];
    const source = await sourceOf(file);
    /** @type {Attempt} */
    const attempt = (shape) =>
      parse(problem, shape, source, job.signal).catch((error) => {
        if (blamesInput(error)) return error;
        throw error;
      });

    const list = await attempt("queries");
    const { options, note } =
      list instanceof Refusal
        ? await waysForOther(workspace, list, attempt)
        : await waysForList(workspace, list, attempt, listFields);
    const { parsed, table, field: target } = await choose(options, note);
    const origin = {
      key: randomKey(),
      name,
      isOnDisk,
      encoding: source.encoding,
      isBatch: Boolean(table || (target && source.hasLineBreak)),
      skipped: parsed ? describeSkipped(parsed.report) : "",
    };

    if (!parsed) {
      const chosen = await choose(listFields.map((each) => ({ label: capitalized(each), field: each })));
      job.fill(workspace, { [String(chosen.field)]: { text: "", file: source, table, origin } });
    } else if (target) {
      job.fill(workspace, { [target]: { ...entryOf(parsed.fields.queries, origin), file: source } });
    } else {
      const fields = Object.entries(parsed.fields);
      job.fill(workspace, Object.fromEntries(fields.map(([to, values]) => [to, entryOf(values, origin)])));
    }
  });
}

/**
 * For a file that the server read as a list.
 * @param {Workspace} workspace @param {Parsed} list @param {Attempt} attempt @param {string[]} listFields
 * @returns {Promise<Ways>}
 */
async function waysForList(workspace, list, attempt, listFields) {
  if (list.report.object) return { options: [fieldsOption(workspace, list)] };
  const values = list.fields.queries;
  const detail = `a list of ${several(values.length, "value")}`;
  const options = listFields.map((field) => ({ label: capitalized(field), detail, parsed: list, field }));
  // A contest input in one row or column is a list too. It starts with a count.
  const whole = values[0] < values.length && (await attempt("solve"));
  if (!whole || whole instanceof Refusal) return { options };
  return { options: [fieldsOption(workspace, whole), ...options] };
}

/**
 * For a file that the server refused as a list. Throws if it is not even text that could be a table.
 * @param {Workspace} workspace @param {Refusal} notList @param {Attempt} attempt
 * @returns {Promise<Ways>}
 */
async function waysForOther(workspace, notList, attempt) {
  const { report: layout, line } = notList.members;
  const columns = columnChoices(layout);
  if (columns.length > 1 && layout?.header) return { options: columns };

  const whole = await attempt("solve");
  if (!(whole instanceof Refusal)) {
    const option = fieldsOption(workspace, whole);
    const isLarge = Object.values(whole.fields).some(({ length }) => length > MOST_BY_CHANCE);
    // Only as an instance is a contest input told from a table or a wrapped list.
    const instance = isLarge || layout?.object ? whole : await attempt("instance");
    if (!(instance instanceof Refusal)) return { options: [option] };
    return { options: [option, ...columns], note: reasonFor(instance) };
  }
  const instance = await attempt("instance");
  if (!(instance instanceof Refusal)) return { options: [fieldsOption(workspace, instance)] };

  const asList = reasonFor(notList, { isFile: true });
  const asWhole = reasonFor(whole, { isFile: true, namesField: true });
  if (columns.length > 1) {
    // A contest input with a wrong count can look like a table.
    const hasBlanks = layout?.delimiter === "space" || layout?.delimiter === "tab";
    const mayBeContest = hasBlanks && columns.every(({ detail }) => /^\d+$/.test(detail));
    return { options: columns, note: mayBeContest ? `It is not a contest input. ${asWhole}` : undefined };
  }
  if (layout?.object) throw new Error(asWhole);
  if (!line && !layout) throw new Error(asList);
  const note =
    whole.message === notList.message ? asList : `As a list: ${asList}\nAs a whole input: ${asWhole}`;
  return { options: columns, note };
}

/** @param {Workspace} workspace @param {Parsed} parsed @returns {Option} */
function fieldsOption({ problem, view, fields }, parsed) {
  /** @param {string} name */
  function summary(name) {
    const values = parsed.fields[name];
    if (name === problem.parameter?.name) return `${name} ${values[0]}`;
    return several(values.length, name === problem.list.name ? view.listNoun : "query", name);
  }
  const detail = listed(fields.filter((name) => name in parsed.fields).map(summary));
  return { label: "A contest input", detail, parsed };
}

/** @param {string} name @param {Option[]} options */
function questionFor(name, options) {
  if (options.length === 0) return `${name} could not be read. If it is a table, which column do you want?`;
  if (options.every(({ field }) => field)) return `Which field is ${name} for?`;
  if (options.every(({ table }) => table)) return `${name} is a table. Which column do you want?`;
  return `${name} can be read in more than one way. Which is meant?`;
}
