// All that the page knows. Code that changes it calls `changed`, and the page is drawn from it again.

/** @typedef {import("../model/workspace.js").Workspace} Workspace */

export const state = {
  /** One for each problem. Empty until the server has listed them. @type {Workspace[]} */
  workspaces: [],
  /** The one on show. @type {Workspace | undefined} */
  current: undefined,
  /** Whether requests are waiting for the server to come back. */
  isOffline: false,
  /** The requests that have waited long for a reply. Aborting one sends it again. @type {Set<AbortController>} */
  overdue: new Set(),
  token: "",
  /** The question for a token, while it is open. @type {{isNeeded: boolean, error?: string} | undefined} */
  tokenPrompt: undefined,
};

/** Has an event after each change. */
const changes = new EventTarget();
let isScheduled = false;

/** @param {() => void} listener @param {AddEventListenerOptions} [options] */
export const onChange = (listener, options) => changes.addEventListener("change", listener, options);

/** Calls the listeners once the running code has finished, and before the browser paints. */
export function changed() {
  if (isScheduled) return;
  isScheduled = true;
  queueMicrotask(() => {
    isScheduled = false;
    changes.dispatchEvent(new Event("change"));
  });
}

/** @returns {Promise<void>} */
const nextChange = () => new Promise((resolve) => onChange(resolve, { once: true }));

/**
 * Waits for the state to pass a test.
 * @param {() => unknown} test @param {AbortSignal} [signal]
 */
export async function until(test, signal) {
  while (!test()) await abortable(nextChange(), signal);
}

/** @param {number} milliseconds @param {AbortSignal} [signal] */
export const pause = (milliseconds, signal) =>
  abortable(new Promise((resolve) => setTimeout(resolve, milliseconds)), signal);

/**
 * Settles as `work` does, or fails as soon as `signal` aborts.
 * @template T
 * @param {Promise<T>} work @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export function abortable(work, signal) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) reject(signal.reason);
    signal?.addEventListener("abort", () => reject(signal.reason));
    work.then(resolve, reject);
  });
}
