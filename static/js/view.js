// What the keyboard scripts share: which keys are shortcuts, and what the person can see.

const TYPED_INTO = "input:not([type=checkbox]), textarea, select, [contenteditable], dialog[open], .menu[open]";

export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.target.closest(TYPED_INTO));

const rowOf = (link) => link.closest("li, tr, article") ?? link;

// False as well when the link is under a sticky bar or a message.
export function isInView(link) {
  const { left, top, height } = link.getBoundingClientRect();
  return rowOf(link).contains(document.elementFromPoint(left + 2, top + height / 2));
}

export function bringIntoView(link) {
  rowOf(link).scrollIntoView({ block: "nearest" });
  if (!isInView(link)) link.scrollIntoView({ block: "center" });
}

// The link `step` rows on. After scrolling away from `from`, it is the first one in view.
export function linkAfter(from, step) {
  const links = [...document.querySelectorAll("[data-row]")];
  if (links.includes(from) && isInView(from)) return links[links.indexOf(from) + step] ?? from;
  return links.find(isInView) ?? links[0];
}

export const hasHeldForm = () => Boolean(document.querySelector("form.held"));

// Keeps what `describe` gives when the page is left, and returns it after Back, a reload,
// a form that led back to this page, or a login that interrupted one.
export function keptPlace(name, describe) {
  const key = `${name}:${location.pathname}${location.search}`;
  addEventListener("pagehide", () => {
    const place = describe();
    if (place) sessionStorage.setItem(key, JSON.stringify(place));
    else sessionStorage.removeItem(key);
  });
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate"
    || document.referrer === location.href || hasHeldForm();
  return isReturn ? JSON.parse(sessionStorage.getItem(key)) : null;
}
