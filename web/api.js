// Calls the public API, at addresses relative to this file so that a proxy may add a prefix.

/**
 * An entry of `GET /v1/problems`.
 * @typedef {object} Problem
 * @property {string} name
 * @property {string} title
 * @property {string} summary
 * @property {{name: string}} list
 * @property {{name: string} | null} parameter
 * @property {Record<string, unknown>} example
 */

const BINARY = "application/vnd.solverd.i64le";

export const credentials = {
  token: "",
  /**
   * Gets another token after a 401, where there is someone to ask.
   * @type {(() => Promise<void>) | undefined}
   */
  renew: undefined,
};

/** @param {string} path */
export const address = (path) => new URL(`../v1/${path}`, import.meta.url).href;

/**
 * GETs `path`, or POSTs `body` to it. A refusal is thrown, in the server's own words.
 * @param {string} path
 * @param {{body?: Blob | string, accept?: string, signal?: AbortSignal}} options
 * @returns {Promise<Response>}
 */
export async function call(path, options = {}) {
  const { body, accept = "application/json", signal } = options;
  const headers = new Headers({ accept });
  // Labelled as text, a body is read as JSON or as text by what it starts with.
  if (body !== undefined) headers.set("content-type", "text/plain");
  if (credentials.token) headers.set("authorization", `Bearer ${credentials.token}`);
  const method = body === undefined ? "GET" : "POST";
  const reply = await fetch(address(path), { method, headers, body, signal }).catch((cause) => {
    throw new Error("The server cannot be reached.", { cause });
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && credentials.renew) {
    await credentials.renew();
    return call(path, options);
  }
  const refusal = await reply.json().catch(() => null);
  throw new Error(refusal?.detail ?? `The server replied ${reply.status} ${reply.statusText}`);
}

/** The answers to a batch. @param {string} path @param {Blob | string} body @param {AbortSignal} [signal] */
export async function answersTo(path, body, signal) {
  const reply = await call(path, { body, accept: BINARY, signal });
  return new BigInt64Array(await reply.arrayBuffer());
}
