// The curl command that makes the same request as the page.

import { address, credentials } from "./api.js";
import { byId, save } from "./dom.js";

const MOST_INLINE_BYTES = 2000;
const copy = byId("copy");
const command = byId("curl");

/** @param {string} word */
const quoted = (word) => (/^[\w:/.@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {import("./editor.js").Batch} batch */
export async function showCommand({ path, body }) {
  const isInline = body.size <= MOST_INLINE_BYTES;
  const authorization = credentials.token && ' -H "Authorization: Bearer $SOLVERD_TOKEN"';
  const json = isInline ? await body.text() : "@request.json";
  command.textContent = `curl ${quoted(address(path))}${authorization} --json ${quoted(json)}`;
  copy.textContent = "Copy";
  byId("download-request").hidden = isInline;
  byId("download-request").onclick = () => save(body, "request.json");
}

copy.onclick = async () => {
  try {
    await navigator.clipboard.writeText(command.textContent);
    copy.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from a page that came over plain HTTP from another machine.
    getSelection()?.selectAllChildren(command);
    copy.textContent = "Selected: press Ctrl+C";
  }
};
