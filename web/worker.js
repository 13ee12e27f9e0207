// Runs lists.js off the page's thread. background.js is the other end.

import * as lists from "./lists.js";

addEventListener("message", async ({ data: { task, input }, ports: [port] }) => {
  try {
    port.postMessage({ output: await Reflect.get(lists, task)(input) });
  } catch (error) {
    port.postMessage({ error });
  }
});
