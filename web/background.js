// Keeps the page responsive through long work, and shows that it is going on.

import { credentials } from "./api.js";
import { byId, html } from "./dom.js";

/** @typedef {typeof import("./read.js")} Tasks */

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

/**
 * Calls a function of read.js in the worker.
 * @template {keyof Tasks} Task
 * @param {Task} task
 * @param {Parameters<Tasks[Task]>} input
 * @returns {Promise<Awaited<ReturnType<Tasks[Task]>>>}
 */
export function inWorker(task, ...input) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ task, input, token: credentials.token }, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      if (data.error) reject(data.error);
      else resolve(data.output);
    };
  });
}

/** Shows a progress bar until `work` ends. @template T @param {string} label @param {Promise<T>} work */
export function withProgress(label, work) {
  const bar = html("label", {}, `${label}…`, html("progress"));
  byId("busy").append(bar);
  return work.finally(() => bar.remove());
}

/**
 * Makes a runner of jobs in which each cancels the one before, so that a slow reply never replaces
 * a newer one. A job checks its signal after waiting; only the newest job's failure is reported.
 * @param {(error: Error) => void} report
 * @returns {(job: (signal: AbortSignal) => Promise<void>) => Promise<void>}
 */
export function newestOnly(report) {
  let controller = new AbortController();
  return (job) => {
    controller.abort();
    const { signal } = (controller = new AbortController());
    return job(signal).catch((error) => {
      if (!signal.aborted) report(error);
    });
  };
}
