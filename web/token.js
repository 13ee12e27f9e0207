// The form that asks for a token. Requests that were refused go again when it closes.

import { memoize } from "./derived.js";
import { byId, setText } from "./dom.js";
import { changed, state } from "./state.js";

const form = byId("token-form");
const box = /** @type {HTMLInputElement} */ (byId("token"));

export const drawTokenForm = () => draw(state.tokenPrompt);

const draw = memoize((/** @type {typeof state.tokenPrompt} */ prompt) => {
  form.hidden = !prompt;
  setText(byId("token-title"), prompt === "offered" ? "Use another token" : "This server needs a token");
  setText(byId("token-error"), prompt === "refused" ? "The server refused that token." : "");
  byId("keep-token").hidden = prompt !== "offered";
  // Taking the focus from a field would send the rest of what is being typed into this form.
  if (prompt && !document.activeElement?.closest("#fields")) box.focus();
});

function close() {
  box.value = "";
  state.tokenPrompt = undefined;
  changed();
}

byId("keep-token").onclick = close;
form.onsubmit = (event) => {
  event.preventDefault();
  state.token = box.value.trim();
  close();
};
