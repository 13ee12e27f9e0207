// Text or a file on its way to the server, and what its start says about it.

/**
 * @typedef {object} Source
 * @property {Blob | string} body
 * @property {string} start Its text, or the start of that. Empty if the browser cannot expand the body.
 * @property {boolean} isCut Whether there is more text than `start`.
 * @property {string} [encoding] How the body is compressed.
 * @property {string[]} [columns] Those that the server listed when it was opened.
 */

/** How each compressed format starts. A zstd file may open with a skippable frame. */
const SIGNATURES = { gzip: /^1f8b/, zstd: /^(28b52ffd|5.2a4d18)/ };
const START_LENGTH = 32_768;

/** @param {string} text @returns {Source} */
export const sourceOfText = (text) => ({
  body: text,
  start: text.slice(0, START_LENGTH),
  isCut: text.length > START_LENGTH,
});

/** Copies a file, since a browser refuses to read one that has been saved again. @param {Blob} file @returns {Promise<Source>} */
export async function sourceOfFile(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("the file could not be read. It may have been moved or changed");
  });
  if (bytes.byteLength === 0) throw new Error("the file is empty");
  const body = new Blob([bytes]);
  const signature = hex(new Uint8Array(bytes.slice(0, 4)));
  const encoding = Object.entries(SIGNATURES).find(([, pattern]) => pattern.test(signature))?.[0];
  // Not every browser expands zstd, and the server says best what is wrong with a damaged file.
  const head = await headOf(body, encoding).catch(() => undefined);
  if (!head) return { body, encoding, start: "", isCut: true };
  const byteOrder = { fffe: "utf-16le", feff: "utf-16be" }[hex(head.subarray(0, 2))];
  return { ...sourceOfText(new TextDecoder(byteOrder).decode(head)), body, encoding };
}

/** @param {Uint8Array} bytes */
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Enough expanded bytes for the start, at up to four for a character. @param {Blob} body @param {string} [encoding] */
async function headOf(body, encoding) {
  const wanted = 4 * (START_LENGTH + 1);
  const format = /** @type {CompressionFormat | undefined} */ (encoding);
  const stream = format ? body.stream().pipeThrough(new DecompressionStream(format)) : body.stream();
  const reader = stream.getReader();
  let head = new Blob();
  while (head.size < wanted) {
    const { value } = await reader.read();
    if (!value) break;
    head = new Blob([head, value]);
  }
  await reader.cancel();
  return new Uint8Array(await head.slice(0, wanted).arrayBuffer());
}

/** The first whole lines of a long source, which are enough to know a table by. @param {Source} source */
export function sampleOf(source) {
  if (!source.isCut || !source.start) return source;
  const lastBreak = Math.max(source.start.lastIndexOf("\n"), source.start.lastIndexOf("\r"));
  return sourceOfText(source.start.slice(0, lastBreak + 1) || source.start);
}

/** @param {Source} source */
export const isObject = ({ start }) => start.trimStart().startsWith("{");
