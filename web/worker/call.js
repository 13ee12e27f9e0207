// Hands long conversions to a worker, so that the page keeps responding.

import { abortable } from "../base/state.js";

/** @typedef {typeof import("./conversions.js")} Tasks */

const worker = new Worker(new URL("main.js", import.meta.url), { type: "module" });

/**
 * Calls a function of conversions.js in the worker.
 * @template {keyof Tasks} Task
 * @param {Task} task @param {Parameters<Tasks[Task]>[0]} input @param {AbortSignal} signal
 * @returns {Promise<Awaited<ReturnType<Tasks[Task]>>>}
 */
export function inWorker(task, input, signal) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ task, input }, [port2]);
  const output = new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      if (data.error) reject(data.error);
      else resolve(data.output);
    };
  });
  return abortable(output, signal);
}
