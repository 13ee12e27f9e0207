// The curl command that gets the same answers as the page.

import { address } from "../api/client.js";
import { optionsOf } from "../api/parse.js";
import { requestFor } from "../api/solve.js";
import { randomKey } from "../model/input.js";

/**
 * @typedef {object} Command
 * @property {string} text
 * @property {string} needs What must be done before it is run.
 * @property {File} [download] The file that it reads, if the user does not have it yet.
 */

const MOST_INLINE_BYTES = 2000;

/** @param {string} word */
const quoted = (word) => (/^[\w:/.@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/**
 * @param {import("../api/solve.js").Batch} batch @param {import("../model/input.js").Input} input What it was read from.
 * @param {boolean} hasToken
 * @returns {Promise<Command>}
 */
export async function commandFor(batch, input, hasToken) {
  const { path, flags, needs, download } = await partsFor(batch, input);
  const words = ["curl", "-sS", "--fail-with-body", address(path), ...flags].map(quoted);
  const notes = [];
  if (hasToken) {
    words.push('-H "Authorization: Bearer $SOLVERD_TOKEN"');
    notes.push("Set SOLVERD_TOKEN to your token first.");
  }
  // A large input comes from a file, and its answers go to one. The key keeps that from replacing another.
  if (needs) {
    const output = `answers-${randomKey()}.txt`;
    words.push(`-H 'Accept: text/plain' -o ${output}`);
    notes.push(needs, `It writes the answers to ${output}.`);
  }
  return { text: words.join(" "), needs: notes.join(" "), download };
}

/**
 * @param {import("../api/solve.js").Batch} batch @param {import("../model/input.js").Input} input
 * @returns {Promise<{path: string, flags: string[], needs: string, download?: File}>}
 */
async function partsFor(batch, { entries, storedId }) {
  const { problem } = batch;
  const { path, body } = requestFor(batch, storedId);
  if (body.size <= MOST_INLINE_BYTES) return { path, flags: ["--json", await body.text()], needs: "" };

  const { origin, table } = entries[problem.query.name];
  if (origin?.isOnDisk && Object.values(entries).every((entry) => entry.origin?.key === origin.key)) {
    return sending(origin, `${problem.name}/solve`);
  }
  if (origin?.isOnDisk && origin.isBatch && storedId)
    return sending(origin, table?.column ? `${path}?${new URLSearchParams(optionsOf(table))}` : path);

  // A browser renames a download whose name is taken, which would leave the command with an older file.
  const download = new File([body], `${problem.name}-${randomKey()}.json`);
  const needs = `Download ${download.name} first, and run this in the folder that holds it.`;
  return { path, flags: ["--json", `@${download.name}`], needs, download };
}

/** The parts of a command that sends the user's own file. @param {import("../model/input.js").Origin} file @param {string} path */
function sending({ name, encoding }, path) {
  const flags = ["--data-binary", name === "-" ? "@./-" : `@${name}`];
  if (encoding) flags.push("-H", `Content-Encoding: ${encoding}`);
  return { path, flags, needs: `Run this in the folder that holds ${name}.` };
}
