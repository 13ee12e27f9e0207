// Calls the public API, at addresses relative to this file so that a proxy may add a prefix.
//
// Every request is safe to repeat. So one that lacks a token, or finds no server, waits and goes again.

import { abortable, changed, pause, state, until } from "../base/state.js";
import { Refusal } from "./refusal.js";

/**
 * A field's name in JSON, and the range of its values.
 * @typedef {{name: string, min: bigint, max: bigint}} Limits
 */

/**
 * An entry of `GET /v1/problems`.
 * @typedef {object} Problem
 * @property {string} name
 * @property {string} title
 * @property {Limits & {per_query: boolean} | null} parameter
 * @property {Limits & {repeats: "merged" | "refused"}} list
 * @property {Limits} query
 * @property {Record<string, bigint | bigint[]>} example
 */

/**
 * @typedef {object} Options
 * @property {string} [method] By default POST with a body, and GET without.
 * @property {Blob | string} [body]
 * @property {string} [encoding] How the body is compressed.
 * @property {string} [accept]
 * @property {string} [token] By default the one in use.
 * @property {AbortSignal} [signal]
 */

/** @typedef {{status: number, headers: Headers, body: Blob}} Reply */

const JSON_TYPE = "application/json";
const BINARY = "application/vnd.solverd.i64le";
const POLL_MS = 1000;
/** After this long with no reply, the page says that it is waiting. */
const PATIENCE_MS = 8000;
const TOKEN_REFUSED = "The server refused that token.";
/** A request that breaks this often, on a server that answers others, is itself the trouble. */
const MOST_BREAKS = 3;

/** @param {string} path */
export const address = (path) => new URL(`../../v1/${path}`, import.meta.url).href;

/**
 * Makes a request, and throws a `Refusal` unless it succeeds.
 * @param {string} path @param {Options} options
 * @returns {Promise<Reply>}
 */
export async function call(path, options = {}) {
  const { signal } = options;
  let breaks = 0;
  for (;;) {
    const { token } = state;
    const reply = await send(path, options);
    signal?.throwIfAborted();
    if (!reply) {
      if (++breaks === MOST_BREAKS) throw new Error("the connection broke each time that it was tried");
      await abortable(serverIsBack(), signal);
    } else if (reply.status === 401) {
      if (token === state.token) state.tokenPrompt = { isNeeded: true, error: token && TOKEN_REFUSED };
      changed();
      await until(() => !state.tokenPrompt, signal);
    } else if (reply.status >= 300) {
      throw new Refusal(reply.status, isFromServer(reply) ? JSON.parse(await reply.body.text()) : {});
    } else if (!isAsAsked(reply, options)) {
      throw new Error("the reply was not the server's. A proxy may want you to log in");
    } else {
      return reply;
    }
  }
}

/**
 * A JSON reply, with each number as a bigint. Those past 2^53 must be round or quoted to be exact.
 * @param {string} path @param {Options} options
 */
export async function callForJson(path, options = {}) {
  const { body } = await call(path, options);
  const text = await abortable(body.text(), options.signal);
  return JSON.parse(text, (_, value) => (typeof value === "number" ? BigInt(value) : value));
}

/** @param {string} path @param {Options} options */
export async function callForIntegers(path, options) {
  const { body } = await call(path, { ...options, accept: BINARY });
  return new BigInt64Array(await abortable(body.arrayBuffer(), options.signal));
}

/** Why a token cannot be used, as a sentence. Empty if the server takes it. @param {string} token */
export async function checkToken(token) {
  const reply = await send("problems", { token });
  if (reply?.status === 401) return TOKEN_REFUSED;
  return reply && isAsAsked(reply, {}) ? "" : "The server cannot be reached, so the token was not tried.";
}

/** Whether a success is the server's own, and not a page such as a proxy's for logging in. @param {Reply} reply @param {Options} options */
const isAsAsked = ({ status, headers }, { method, accept = JSON_TYPE }) =>
  method === "DELETE" ? status === 204 : headers.get("content-type")?.startsWith(accept);

/** Whether an error is the server's own, and not a proxy's. @param {Reply} reply */
const isFromServer = ({ headers }) => headers.get("content-type") === "application/problem+json";

/**
 * One attempt. Gives nothing if the server was not reached, or its reply was cut short.
 * @param {string} path @param {Options} options
 * @returns {Promise<Reply | undefined>}
 */
async function send(path, options) {
  const attempt = new AbortController();
  const signal = AbortSignal.any([attempt.signal, options.signal ?? attempt.signal]);
  const timer = setTimeout(() => {
    state.overdue.add(attempt);
    changed();
  }, PATIENCE_MS);
  try {
    const response = await fetch(address(path), { ...requestOf(options), signal, cache: "no-store" });
    const reply = { status: response.status, headers: response.headers, body: await response.blob() };
    const isProxyAlone = [502, 503, 504].includes(reply.status) && !isFromServer(reply);
    return isProxyAlone ? undefined : reply;
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
    if (state.overdue.delete(attempt)) changed();
  }
}

/** @param {Options} options @returns {RequestInit} */
function requestOf({ method, body, encoding, accept = JSON_TYPE, token = state.token }) {
  const headers = new Headers({ accept });
  // Labelled as text, a body is read as JSON or as text by what it starts with.
  if (body !== undefined) headers.set("content-type", "text/plain");
  if (encoding) headers.set("content-encoding", encoding);
  if (token) headers.set("authorization", `Bearer ${token}`);
  return { method: method ?? (body === undefined ? "GET" : "POST"), headers, body };
}

/** The one poll that all waiting requests share. @type {Promise<void> | undefined} */
let polling;

const serverIsBack = () => (polling ??= poll().finally(() => (polling = undefined)));

async function poll() {
  while (!(await send("problems", { signal: AbortSignal.timeout(10 * POLL_MS) }))) {
    state.isOffline = true;
    changed();
    await pause(POLL_MS);
  }
  if (!state.isOffline) return;
  state.isOffline = false;
  for (const workspace of state.workspaces) workspace.refreshStored();
  changed();
}
