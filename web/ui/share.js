// The link and the command that take the present case elsewhere.

import { byId, download, setEnabled, setText } from "../base/dom.js";
import { state } from "../base/state.js";
import { Derived, memoize } from "../model/derived.js";
import { linkTo } from "../storage/link.js";
import { commandFor } from "./curl-command.js";

/** @type {Derived<import("./curl-command.js").Command>} */
const command = new Derived("Writing the command");
/** The problem whose link and command were drawn last. @type {string | undefined} */
let drawnFor;

/** @param {import("../model/workspace.js").Workspace} workspace */
export function drawShare(workspace) {
  const { problem, solution, input } = workspace;
  const batch = solution.value?.batch;
  if (batch) drawnFor = problem.name;
  command.follow([batch, input, state.token !== ""], (_, ...inputs) => commandFor(...inputs));
  byId("share").hidden = drawnFor !== problem.name || byId("results").classList.contains("empty");
  byId("share").classList.toggle("stale", !command.value);

  const link = batch && linkTo(workspace);
  if (batch)
    setText(
      byId("link"),
      link ?? "This input is too large for a link. Store it and keep a few queries, or send its file.",
    );
  byId("link").className = batch && !link ? "note" : "address";
  drawCopyLink(link);

  if (command.value) drawCommand(command.value);
  setEnabled(byId("download-request"), Boolean(command.value));
  drawCopyCommand(command.value?.text);
}

const drawCommand = memoize(
  (/** @type {import("./curl-command.js").Command} */ { text, needs, download: file }) => {
    setText(byId("curl"), text);
    setText(byId("needs"), needs);
    byId("download-request").hidden = !file;
  },
);

byId("download-request").onclick = () => command.value?.download && download(command.value.download);

/**
 * Makes the function that draws a button which copies some text, if there is any.
 * @param {HTMLElement} button @param {string} label @param {HTMLElement} display Where the text is shown.
 */
const copyButton = (button, label, display) =>
  memoize((/** @type {string | undefined} */ text) => {
    setText(button, label);
    setEnabled(button, text !== undefined);
    button.onclick = async () => {
      if (text === undefined) return;
      try {
        await navigator.clipboard.writeText(text);
        setText(button, "Copied");
      } catch {
        // Browsers keep the clipboard from a page that came over plain HTTP from another machine.
        getSelection()?.selectAllChildren(display);
        setText(button, "Selected: press Ctrl+C");
      }
    };
  });

const drawCopyLink = copyButton(byId("copy-link"), "Copy link", byId("link"));
const drawCopyCommand = copyButton(byId("copy"), "Copy command", byId("curl"));
