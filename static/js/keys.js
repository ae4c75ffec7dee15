// Keyboard shortcuts. A list opts in by marking one link in each row with `data-row`;
// moving focuses that link, so Enter opens it and screen readers follow along.

import { bringIntoView, isShortcut, keptPlace, linkAfter } from "./view.js";

function move(step) {
  const next = linkAfter(document.activeElement, step);
  next?.focus({ preventScroll: true });
  if (next) bringIntoView(next);
}

// After Back, the keys go on from the row that was opened.
const opened = keptPlace("row", () => document.activeElement.closest("[data-row]")?.href);
[...document.querySelectorAll("[data-row]")].find((link) => link.href === opened)?.focus({ preventScroll: true });

function focusSearch() {
  const box = document.getElementById("site-search");
  box.focus();
  box.select();
}

const showKeys = () => document.getElementById("keys").showModal();

const actions = new Map([
  ["/", focusSearch],
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["?", showKeys],
]);

// The arrows go from the search box through the results under it.
document.querySelector(".site-search").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll("#site-search, a")];
  if (!step || event.isComposing) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && event.target.id === "site-search") event.target.blur();
  if (event.defaultPrevented || !isShortcut(event)) return;
  // A control with `data-key` is pressed, or focused, by that key.
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  const press = () => (control.matches("input") ? control.focus() : control.click());
  const action = control && !event.repeat ? press : actions.get(event.key);
  if (action) {
    event.preventDefault();
    action();
  }
});

document.querySelector("[data-show-keys]").addEventListener("click", showKeys);
