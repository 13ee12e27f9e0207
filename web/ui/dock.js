// The dock floats over the foot of the window, and holds all that must be in sight wherever the page is
// scrolled to. Nothing else floats over the fields, so this module alone keeps them uncovered.

import { byId, setText } from "../base/dom.js";

const dock = byId("dock");
const peek = byId("peek");

/** On a phone the results are below the fields, so a bar repeats their headline. @param {string} verdict @param {string} status */
export function drawPeek(verdict, status) {
  setText(peek, status || verdict);
  peek.classList.toggle("note", status !== "");
}

/** Scrolls until the box that is being typed in and its error are clear of the dock. */
function uncoverField() {
  // The styles leave this much room when they scroll to something, and below the page's end.
  document.documentElement.style.setProperty("--dock-height", `${dock.offsetHeight}px`);
  const box = document.activeElement;
  if (!box?.matches(".field > :is(input, textarea)")) return;
  const { top, bottom } = box.getBoundingClientRect();
  const isScrolledAway = bottom < 0 || top > innerHeight;
  if (isScrolledAway) return;
  byId(`${box.id}-error`).scrollIntoView({ block: "nearest" });
  box.scrollIntoView({ block: "nearest" });
}

const sizes = new ResizeObserver(uncoverField);
sizes.observe(dock);
sizes.observe(byId("fields"));
byId("fields").addEventListener("input", uncoverField);
byId("fields").addEventListener("focusin", uncoverField);

peek.onclick = () => byId("results").scrollIntoView();
const results = new IntersectionObserver(
  (changes) => peek.classList.toggle("needless", changes.at(-1)?.isIntersecting),
  { rootMargin: "0px 0px -80px" },
);
results.observe(byId("output"));
