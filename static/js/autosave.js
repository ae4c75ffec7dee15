// Saves the policy editor as people type, one request at a time, and updates the page in place.

const PAUSE_MS = 500;
const byId = (id) => document.getElementById(id);
const form = byId("editor");
let edits = 0; // How many times something was typed.
let sent = 0; // How many of those the server has seen.
let queue = Promise.resolve();
let timer;
let isLeaving = false;
let isLoggedOut = false;

const isSaved = () => sent === edits && !("unsaved" in byId("workbench").dataset);
const enqueue = (step) => (queue = queue.then(step).catch(reportError));

function showProgress(which) {
  byId("state").querySelector(".calm")?.remove();
  Object.assign(byId("progress"), {
    hidden: false,
    textContent: byId("state").dataset[which],
    className: which === "saving" ? "muted" : "notice danger",
  });
}

// Gives whether the server answered.
async function save(button) {
  clearTimeout(timer);
  const [upTo, body] = [edits, new URLSearchParams(new FormData(form))];
  if (button?.name) body.set(button.name, button.value);
  showProgress("saving");
  const options = { method: "POST", body, headers: { "HX-Request": "true" }, redirect: "manual" };
  const answer = await fetch(form.action, options).catch(() => null);
  isLoggedOut = answer?.type === "opaqueredirect" || Boolean(answer?.headers.has("HX-Redirect"));
  const html = (await answer?.text().catch(() => "")) ?? "";
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("workbench");
  if (!fresh) {
    showProgress([403, 404].includes(answer?.status) ? "refused" : "failed");
    return false;
  }
  sent = upTo;
  if (edits === upTo) {
    show(fresh, button);
  } else {
    // Typing went on, so the fields stay. The next save is an edit of what this one sent.
    byId("loaded").value = fresh.dataset.acknowledged;
    byId("revision").value = fresh.querySelector("#revision").value;
  }
  return true;
}

function show(fresh, button) {
  const active = document.activeElement;
  const [text, caret] = [active.value, active.selectionStart];
  const barHeight = byId("state").offsetHeight;
  const [verb, row] = button?.name === "row" ? button.value.split(" ") : [];
  Idiomorph.morph(byId("workbench"), fresh, {
    callbacks: {
      beforeNodeMorphed: (old, next) => !isKept(old, next, active),
      beforeAttributeUpdated: (name) => name !== "open",
    },
  });
  if (active.isConnected && document.activeElement !== active) active.focus({ preventScroll: true });
  if (typeof caret === "number" && active.value !== text) {
    // Someone else's change arrived. If it is before the caret, the caret moves along with its text.
    const at = caret + (active.value.startsWith(text.slice(0, caret)) ? 0 : active.value.length - text.length);
    active.setSelectionRange(at, at);
  }
  if (active === button && verb === "add") {
    byId(`row-${row}`)?.querySelector("input, select, textarea").focus();
  } else if (!active.isConnected) {
    (byId(active.id.replace(/^reset-/, "id_")) ?? byId("state")).focus({ preventScroll: true });
  } else if (byId("state").offsetHeight > barHeight && isUnderTheBar(active)) {
    active.scrollIntoView({ block: "nearest" });
  }
}

function isUnderTheBar(control) {
  const [box, bar] = [control, byId("state")].map((element) => element.getBoundingClientRect());
  return form.contains(control) && box.right > bar.left && box.top > bar.top - 40 && box.top < bar.bottom;
}

// The control in use is left alone, since even setting its own value ends a half-typed number.
function isKept(old, next, active) {
  if (old.dataset && "keep" in old.dataset) return true;
  if (old !== active || !old.matches("input, select, textarea")) return false;
  old.ariaInvalid = next.ariaInvalid;
  return old.value === next.value && old.checked === next.checked;
}

const flush = async () => sent === edits || save();

document.addEventListener("input", ({ target }) => {
  if (target.form !== form || target.id === "note") return;
  edits += 1;
  showProgress("saving");
  clearTimeout(timer);
  timer = setTimeout(() => enqueue(() => isLeaving || flush()), PAUSE_MS);
});

byId("note")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit(byId("version"));
});

form.addEventListener("submit", (event) => {
  if (isLeaving) return;
  event.preventDefault();
  const button = event.submitter;
  const isLast = button?.id === "version" || button?.id === "discard";
  enqueue(async () => {
    if (isLeaving) return;
    const isAnswered = await (isLast ? flush() : save(button));
    // After the session has ended, the form is sent as a page, which holds it until the next login.
    isLeaving = isAnswered ? isLast : isLoggedOut;
    // A form cannot be sent while its own submit event is being handled.
    if (isLeaving) setTimeout(() => form.requestSubmit(button?.isConnected ? button : null));
  });
});

// A link within the site waits for the last save. Another sheet opens only when all is saved.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !byId("note") || link.hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const isSheet = "sheet" in link.dataset;
  if (!isSheet && sent === edits) return;
  event.preventDefault();
  enqueue(async () => {
    await flush();
    if (isSheet && !isSaved()) return byId("state").focus();
    const url = new URL(link.href);
    if (isSheet && byId("note").value) url.searchParams.set("note", byId("note").value);
    location.assign(url);
  });
});

addEventListener("beforeunload", (event) => {
  if (!isLeaving && !isSaved()) event.preventDefault();
});
addEventListener("pageshow", () => (isLeaving = false));
