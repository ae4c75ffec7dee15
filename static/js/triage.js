// The triage queue. A verdict goes to the ticked rows, or else to the highlighted one, which must
// be in view. Keys that are pressed while a verdict is being sent wait for their turn.

import { fieldsOf, inTurn, onVerdictForms, say, send, show, withReason } from "./inplace.js";
import { bringIntoView, hasHeldForm, isInView, isShortcut, keptPlace, linkAfter } from "./view.js";

const form = document.getElementById("triage");
const list = form.querySelector(".rows");
const { reason } = form.elements;
const selectAll = form.querySelector("[data-select-all]");

const rows = () => [...list.children];
const idOf = (row) => row.dataset.id;
const rowWith = (id) => rows().find((row) => idOf(row) === id);
const linkOf = (row) => row.querySelector("[data-row]");
const boxOf = (row) => row.querySelector("input[name=id]");
const ticked = () => rows().filter((row) => boxOf(row).checked);
let current;

function highlight(row) {
  current?.classList.remove("current");
  current = row;
  current?.classList.add("current");
}

// Never takes the focus from someone who has gone on to type.
function goTo(row) {
  highlight(row);
  if (!row) return;
  if (isShortcut({ target: document.activeElement })) linkOf(row).focus({ preventScroll: true });
  bringIntoView(linkOf(row));
}

// True if the highlighted row can be seen. If not, it is shown, and the key does nothing else.
function mayActOnCurrent() {
  if (!current) return false;
  if (isInView(linkOf(current))) return true;
  say("unseen");
  goTo(current);
  return false;
}

function countTicked() {
  const count = ticked().length;
  const counter = form.querySelector("[data-ticked]");
  counter.hidden = !count;
  counter.querySelector("b").textContent = count;
  selectAll.checked = count > 0 && count === rows().length;
  selectAll.indeterminate = count > 0 && !selectAll.checked;
}

// Only the rows that were acted on leave the list, so nothing slides under a key that is about to
// be pressed. If a colleague has decided one of the others, the server says so when it is tried.
function update(fresh, actedOn) {
  const freshRows = [...fresh.querySelectorAll("#triage .row")];
  const isOpen = (id) => freshRows.some((row) => idOf(row) === id);
  const gone = actedOn.filter((id) => !isOpen(id)).map(rowWith).filter(Boolean);
  const onward = rows().slice(rows().indexOf(current));
  const kept = onward.find((row) => !gone.includes(row));
  const staying = rows().length - gone.length;
  for (const row of gone) row.remove();
  let following = null;
  for (const row of freshRows.reverse()) following = rowWith(idOf(row)) ?? list.insertBefore(row, following);
  const returned = actedOn.map(rowWith).find(Boolean);
  form.elements.csrfmiddlewaretoken.value = fresh.getElementById("triage").elements.csrfmiddlewaretoken.value;
  const wentWell = show(fresh);
  countTicked();
  goTo(returned ?? kept ?? rows()[staying] ?? rows().at(-1));
  return wentWell;
}

async function decide(button, text, giveBack) {
  const chosen = ticked().length ? ticked() : mayActOnCurrent() && [current];
  const fields = fieldsOf(form, button);
  fields.set("reason", text);
  fields.delete("id");
  for (const row of chosen || []) fields.append("id", idOf(row));
  const fresh = chosen && (await send(form, fields));
  if (!fresh || fresh.querySelector("#messages .error")) giveBack();
  return Boolean(fresh) && update(fresh, chosen.map(idOf));
}

// An undo, or the button of a message. The keys after an undo are meant for the row that returns.
async function resend(other) {
  const fields = fieldsOf(other);
  const ids = fields.getAll("id");
  const fresh = await send(other, fields);
  return Boolean(fresh) && update(fresh, ids) && ids.some(rowWith);
}

onVerdictForms((sent, button) => {
  if (sent === form) inTurn(withReason(reason, (...given) => decide(button, ...given)));
  else inTurn(() => resend(sent));
});

const move = (step) => current && goTo(linkAfter(linkOf(current), step).closest(".row"));
const tick = () => mayActOnCurrent() && boxOf(current).click();
const keys = new Map([["j", () => move(1)], ["k", () => move(-1)], ["x", tick]]);

document.addEventListener("keydown", (event) => {
  if (event.target === reason && !event.isComposing && ["Enter", "Escape"].includes(event.key)) {
    reason.blur();
    if (current) linkOf(current).focus({ preventScroll: true });
  } else if (isShortcut(event) && keys.has(event.key)) {
    inTurn(keys.get(event.key));
  } else if (isShortcut(event) && event.key === "Enter" && event.target.matches("[data-row]")) {
    inTurn(() => current && linkOf(current).click());
  } else {
    return;
  }
  event.preventDefault();
}, true);

for (const type of ["focusin", "click"]) {
  list.addEventListener(type, ({ target }) => highlight(target.closest(".row") ?? current));
}

form.addEventListener("change", ({ target }) => {
  if (target === selectAll) for (const row of rows()) boxOf(row).checked = selectAll.checked;
  countTicked();
});

// The place is kept by ids, since rows may have been decided by the time the person is back.
const place = keptPlace("triage", () => current && {
  onward: rows().slice(rows().indexOf(current)).map(idOf),
  top: current.getBoundingClientRect().top,
  ticked: ticked().map(idOf),
  reason: reason.value,
});
history.scrollRestoration = "manual";
const start = place ? (place.onward.map(rowWith).find(Boolean) ?? rows().at(-1)) : rows()[0];
if (place && start) {
  scrollBy(0, start.getBoundingClientRect().top - place.top);
  for (const row of rows()) boxOf(row).checked = place.ticked.includes(idOf(row));
  // A verdict that was held through a login has taken its reason with it.
  if (!hasHeldForm()) reason.value = place.reason;
}
countTicked();
goTo(start);
