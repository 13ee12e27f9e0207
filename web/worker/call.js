// Hands long conversions to a worker, so that the page keeps responding.

import { abortable } from "../base/state.js";

/** @typedef {typeof import("./conversions.js")} Tasks */

/** The worker, once it has said that it is ready. If it fails to load, the next call tries again. @type {Promise<Worker> | undefined} */
let started;

/** @returns {Promise<Worker>} */
const start = () =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL("main.js", import.meta.url), { type: "module" });
    worker.onmessage = () => resolve(worker);
    worker.onerror = () => {
      started = undefined;
      reject(new Error("a part of the page did not load"));
    };
  });

/**
 * Calls a function of conversions.js in the worker.
 * @template {keyof Tasks} Task
 * @param {Task} task @param {Parameters<Tasks[Task]>[0]} input @param {AbortSignal} signal
 * @returns {Promise<Awaited<ReturnType<Tasks[Task]>>>}
 */
export async function inWorker(task, input, signal) {
  const worker = await abortable((started ??= start()), signal);
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ task, input }, [port2]);
  const { data } = await abortable(new Promise((resolve) => (port1.onmessage = resolve)), signal);
  port1.close();
  if (data.error) throw data.error;
  return data.output;
}
