// Asks for the token when the server wants one, and keeps it for the life of the tab.

import { credentials } from "./api.js";
import { byId } from "./dom.js";

const KEY = "solverd-token";
const form = byId("token-form");
const input = /** @type {HTMLInputElement} */ (byId("token"));

/** The requests that were refused, which go again once a token is entered. @type {(() => void)[]} */
const waiting = [];

credentials.token = sessionStorage.getItem(KEY) ?? "";
credentials.renew = () => {
  byId("token-error").textContent = credentials.token && "The server refused that token.";
  form.hidden = false;
  input.focus();
  return new Promise((resolve) => waiting.push(resolve));
};

form.addEventListener("submit", (event) => {
  event.preventDefault();
  credentials.token = input.value.trim();
  sessionStorage.setItem(KEY, credentials.token);
  input.value = "";
  form.hidden = true;
  for (const retry of waiting.splice(0)) retry();
});
