// Sends the verdict forms without leaving the page, one at a time and in the order given.
// An element with `data-live` and an id is replaced by its twin in the page that comes back.

const messages = document.getElementById("messages");
const notices = document.getElementById("notices").content;
const waiting = [];
let isBusy = false;
let clicked = null;

// Shows one of the page's own notices, by its name in notices.html.
export function say(name) {
  messages.querySelector(`[data-notice="${name}"]`)?.remove();
  const notice = notices.querySelector(`[data-notice="${name}"]`).cloneNode(true);
  notice.append(notices.querySelector("[data-dismiss]").cloneNode(true));
  post(notice);
}

function post(notice) {
  messages.append(notice);
  messages.scrollTop = messages.scrollHeight;
}

// Runs the task once those before it are done. If one returns false, the rest are dropped,
// because they were meant for a page on which it had worked.
export async function inTurn(task) {
  waiting.push(task);
  if (isBusy) return;
  isBusy = true;
  try {
    while (waiting.length) {
      if ((await waiting.shift()()) !== false || !waiting.length) continue;
      for (const dropped of waiting.splice(0)) dropped.onDropped?.();
      say("dropped");
    }
  } finally {
    waiting.length = 0;
    isBusy = false;
  }
}

// The fields that a button sends.
export function fieldsOf(form, button) {
  const fields = new URLSearchParams(new FormData(form));
  if (button?.name) fields.set(button.name, button.value);
  return fields;
}

// Gives the page that follows the form, or null if there is none to show here.
export async function send(form, fields) {
  document.body.classList.add("sending");
  try {
    // With `keepalive`, the verdict still arrives if the person leaves at once.
    const answer = await fetch(form.getAttribute("action"), { method: "POST", body: fields, keepalive: true });
    if (!answer.ok) {
      say(answer.status === 403 ? "refused" : "failed");
    } else if (new URL(answer.url).pathname !== location.pathname) {
      location.assign(answer.url);
    } else {
      form.closest("#messages .notice")?.remove();
      return new DOMParser().parseFromString(await answer.text(), "text/html");
    }
  } catch {
    say("failed");
  } finally {
    document.body.classList.remove("sending");
  }
  return null;
}

// Shows the fresh page's messages and live parts. True if it did all that was asked.
export function show(fresh) {
  const said = [...fresh.querySelectorAll("#messages .notice")];
  const wentWell = said.every((notice) => notice.matches(".success"));
  // A warning about someone else's verdict stays until it is answered or closed.
  for (const old of messages.querySelectorAll(".notice:not(.warning)")) old.remove();
  said.forEach(post);
  for (const part of document.querySelectorAll("[data-live]")) {
    // A form's `id` property gives its field of that name, if it has one.
    const twin = fresh.getElementById(part.getAttribute("id"));
    const hadFocus = part.contains(document.activeElement);
    part.replaceChildren(...(twin?.childNodes ?? []));
    if (hadFocus) Object.assign(part, { tabIndex: -1 }).focus({ preventScroll: true });
  }
  return wentWell;
}

// Calls `handle(form, button)` instead of leaving the page, for each form that sets or undoes a verdict.
export function onVerdictForms(handle) {
  const paths = document.getElementById("notices").dataset.forms.split(" ");
  document.addEventListener("submit", (event) => {
    if (!paths.includes(event.target.getAttribute("action")) || event.target.closest(".held")) return;
    event.preventDefault();
    handle(event.target, event.submitter);
  });
}

// Takes the reason when the verdict is asked for, so that what is typed next belongs to the next
// one. The task gets it, with a function that puts it back into the box if it was not delivered.
export function withReason(box, task) {
  const reason = box.value;
  box.value = "";
  const giveBack = () => reason && (box.value = `${reason} ${box.value}`.trim());
  return Object.assign(() => task(reason, giveBack), { onDropped: giveBack });
}

// Clicking a button again because nothing has happened yet does not ask for a second verdict.
// A key's click has no `detail`.
document.addEventListener("click", (event) => {
  const button = event.detail ? event.target.closest("button[name=outcome]") : null;
  if (button && button === clicked && isBusy) event.preventDefault();
  clicked = button;
});

// Leaving would lose the keys that still wait for their turn.
addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());

// A page that the browser kept in memory for Back shows verdicts as they were.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
