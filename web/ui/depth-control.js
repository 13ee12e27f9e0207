// The controls with which to try a depth other than the answer.

import { byId, setText } from "../base/dom.js";

/** The slider has a notch for each depth up to the answer, but no more than this. */
const MOST_NOTCHES = 1000n;

const box = /** @type {HTMLInputElement} */ (byId("depth"));
const slider = /** @type {HTMLInputElement} */ (byId("depth-slider"));

/** @param {import("../model/workspace.js").Workspace} workspace @param {bigint | undefined} answer The one on show. */
export function drawDepth(workspace, answer) {
  byId("trial").hidden = !workspace.view.tryDepth || answer === undefined;
  if (!workspace.view.tryDepth || answer === undefined) return;
  const { selection, smallerDepth } = workspace;
  /** @param {string | undefined} depth */
  const select = (depth) => workspace.select({ query: selection.query, depth });

  const text = selection.depth ?? String(answer);
  if (box.value !== text) box.value = text;
  box.size = Math.max(String(answer).length, 3);
  box.oninput = () => select(box.value);
  setText(byId("depth-note"), smallerDepth === undefined ? noteOn(text.trim(), answer) : "");

  const notches = answer < MOST_NOTCHES ? answer : MOST_NOTCHES;
  slider.max = String(notches);
  // Rounding up gives back the notch that a depth came from.
  slider.value = String(((smallerDepth ?? answer) * notches + answer - 1n) / answer);
  slider.ariaValueText = text;
  slider.oninput = () => select(String((BigInt(slider.value) * answer) / notches));

  const isTrying = smallerDepth !== undefined;
  setText(byId("why"), isTrying ? "Show the route" : `Why not ${answer - 1n}?`);
  byId("why").onclick = () => select(isTrying ? undefined : String(answer - 1n));
}

/** What to say of a depth that is not a smaller one. @param {string} text @param {bigint} answer */
function noteOn(text, answer) {
  if (!/^\d+$/.test(text)) return "Enter a whole number, 0 or more.";
  return BigInt(text) > answer ? "That is more than she needs." : "";
}
