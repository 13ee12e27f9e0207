// The form that asks for a token. Requests that were refused go again when it closes.

import { checkToken } from "../api/client.js";
import { byId, setText } from "../base/dom.js";
import { changed, state } from "../base/state.js";
import { memoize } from "../model/derived.js";

const form = byId("token-form");
const box = /** @type {HTMLInputElement} */ (byId("token"));

export const drawTokenForm = memoize((/** @type {typeof state.tokenPrompt} */ prompt) => {
  form.hidden = !prompt;
  if (!prompt) return;
  setText(byId("token-title"), prompt.isNeeded ? "This server needs a token" : "Use another token");
  setText(byId("token-error"), prompt.error ?? "");
  byId("keep-token").hidden = prompt.isNeeded;
  // Taking the focus from a field would send the rest of what is being typed into this form.
  if (!document.activeElement?.closest("#fields")) box.focus();
});

function close() {
  box.value = "";
  state.tokenPrompt = undefined;
  changed();
}

/** Takes a token only if the server does, so that a mistyped one cannot replace one that works. @param {string} token */
async function submit(token) {
  const error = await checkToken(token);
  if (!state.tokenPrompt) return;
  if (error) {
    state.tokenPrompt = { ...state.tokenPrompt, error };
    box.select();
    changed();
    return;
  }
  state.token = token;
  for (const workspace of state.workspaces) {
    const refusals = workspace.notices.filter((notice) => notice.retry);
    workspace.notices = workspace.notices.filter((notice) => !notice.retry);
    for (const refusal of refusals) refusal.retry?.();
  }
  close();
}

byId("keep-token").onclick = close;
form.onsubmit = (event) => {
  event.preventDefault();
  submit(box.value.trim());
};
