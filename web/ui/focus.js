// Keeps the keyboard's place when drawing removes or hides the control that has the focus.

const CONTROLS = "a, button, input, select, textarea, [tabindex='0']";
const MOST_REMEMBERED = 20;

/** The controls that last had the focus, latest first. @type {HTMLElement[]} */
let recent = [];

document.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLElement) recent = [target, ...recent].slice(0, MOST_REMEMBERED);
});

/** @param {HTMLElement} control */
const canTakeFocus = (control) =>
  control.checkVisibility({ visibilityProperty: true }) && !control.ariaHidden;

/** Draws, and moves the focus to the nearest control if its own has gone. @param {() => void} draw */
export function keepingFocus(draw) {
  const focused = document.activeElement;
  const ancestors = [];
  for (let parent = focused?.parentElement; parent; parent = parent.parentElement) ancestors.push(parent);
  draw();
  if (!focused || focused === document.body) return;
  if (document.activeElement !== document.body && document.activeElement?.checkVisibility()) return;
  for (const ancestor of ancestors) {
    const used = recent.filter((control) => ancestor.contains(control));
    const others = /** @type {NodeListOf<HTMLElement>} */ (ancestor.querySelectorAll(CONTROLS));
    const next = [...used, ...others].find(canTakeFocus);
    if (next) return next.focus({ preventScroll: true });
  }
}
