// Runs conversions.js off the page's thread. call.js is the other end.

import * as conversions from "./conversions.js";

addEventListener("message", async ({ data: { task, input }, ports: [port] }) => {
  try {
    port.postMessage({ output: await Reflect.get(conversions, task)(input) });
  } catch (error) {
    port.postMessage({ error });
  }
});

postMessage("ready");
