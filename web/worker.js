// Runs read.js off the page's thread. background.js is the other end.

import { credentials } from "./api.js";
import * as read from "./read.js";

addEventListener("message", async ({ data: { task, input, token }, ports: [port] }) => {
  credentials.token = token;
  try {
    port.postMessage({ output: await Reflect.get(read, task)(...input) });
  } catch (error) {
    port.postMessage({ error });
  }
});
