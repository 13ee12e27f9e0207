// A button for one of several ways to read a text.

import { button, html } from "../base/dom.js";

/** @param {import("../model/jobs.js").Choice} choice @param {() => void} onPick */
export function choiceButton({ label, detail }, onPick) {
  const element = button({}, label, onPick);
  if (detail) element.append(" ", html("span", { class: "note" }, detail));
  return element;
}
