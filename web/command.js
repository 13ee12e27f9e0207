// The curl command that gets the same answers as the page.

import { address } from "./api.js";
import { randomKey } from "./input.js";
import { requestFor } from "./solve.js";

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
 * @param {import("./solve.js").Batch} batch @param {import("./input.js").Input} input What it was read from.
 * @param {boolean} hasToken
 * @returns {Promise<Command>}
 */
export async function commandFor(batch, input, hasToken) {
  const { path, flags, needs, download } = await partsFor(batch, input);
  const authorization = hasToken ? ' -H "Authorization: Bearer $SOLVERD_TOKEN"' : "";
  return {
    text: `curl ${quoted(address(path))}${authorization} ${flags.map(quoted).join(" ")}`,
    needs: hasToken ? `Set SOLVERD_TOKEN to your token first. ${needs}`.trim() : needs,
    download,
  };
}

/**
 * @param {import("./solve.js").Batch} batch @param {import("./input.js").Input} input
 * @returns {Promise<{path: string, flags: string[], needs: string, download?: File}>}
 */
async function partsFor(batch, { entries, storedId }) {
  const { problem } = batch;
  const { path, body } = requestFor(batch, storedId);
  if (body.size <= MOST_INLINE_BYTES) return { path, flags: ["--json", await body.text()], needs: "" };

  const { origin } = entries[problem.query.name];
  if (origin?.isOnDisk && Object.values(entries).every((entry) => entry.origin?.key === origin.key)) {
    return sending(origin, `${problem.name}/solve`);
  }
  if (origin?.isOnDisk && origin.isList && storedId)
    return sending(origin, origin.column ? `${path}?column=${encodeURIComponent(origin.column)}` : path);

  // A browser renames a download whose name is taken, which would leave the command with an older file.
  const download = new File([body], `${problem.name}-${randomKey()}.json`);
  const needs = `Download ${download.name} first, and run this in the folder that holds it.`;
  return { path, flags: ["--json", `@${download.name}`], needs, download };
}

/** The parts of a command that sends the user's own file. @param {import("./input.js").Origin} file @param {string} path */
function sending({ name, encoding }, path) {
  const flags = ["--data-binary", name === "-" ? "@./-" : `@${name}`];
  if (encoding) flags.push("-H", `Content-Encoding: ${encoding}`);
  return { path, flags, needs: `Run this in the folder that holds ${name}.` };
}
