// Conveniences for controls that also work without scripts.

// <form data-autosubmit> is sent when a value is chosen. A closed <select> changes its value at
// each letter or arrow, so a choice made that way waits for Enter, or for the focus to leave.
let isTyping = false;
const autoForm = (control) => control.closest?.("form[data-autosubmit]");

function sendTyped(form) {
  if (!form?.classList.contains("typed")) return;
  form.classList.remove("typed");
  form.requestSubmit();
}

document.addEventListener("keydown", (event) => {
  const form = event.target.matches?.("select") && autoForm(event.target);
  if (!form) return;
  const isWaiting = form.classList.contains("typed");
  const opensList = event.altKey || event.key === "Enter" || (event.key === " " && !isWaiting);
  isTyping = !opensList;
  if (event.key === "Enter" && isWaiting) {
    event.preventDefault();
    sendTyped(form);
  }
});
for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (isTyping = false));
document.addEventListener("change", ({ target }) => {
  autoForm(target)?.classList.add("typed");
  if (!isTyping) sendTyped(autoForm(target));
});
document.addEventListener("focusout", ({ target, relatedTarget }) => {
  if (!autoForm(target)?.contains(relatedTarget)) sendTyped(autoForm(target));
});

// Blank fields stay out of the address, so that it is short enough to share.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const name of new Set(formData.keys())) {
    if (formData.getAll(name).every((value) => value === "")) formData.delete(name);
  }
}, true);

const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("click", (event) => {
  for (const menu of openMenus()) menu.open = menu.contains(event.target);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

document.addEventListener("click", (event) => {
  event.target.closest("[data-dismiss]")?.closest(".notice").remove();
});

// <button data-copy="ID" data-copied="Copied"> copies the text of that element.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
  } catch {
    // Over plain HTTP there is no clipboard API.
    getSelection().selectAllChildren(source);
    if (!document.execCommand("copy")) return;
  }
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.copied ?? button.dataset.label;
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});

// Files dropped on a .dropzone go into its input, and its form is sent.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const zone = event.target.closest?.(".dropzone");
    if (!zone) return;
    event.preventDefault();
    zone.classList.toggle("dragging", type === "dragover");
    if (type !== "drop") return;
    const input = zone.querySelector("input");
    input.files = event.dataTransfer.files;
    input.form.requestSubmit();
  });
}

// The second click of a double click could land on whatever the first one brought up.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail < 2 || button?.type !== "submit" || !button.form) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, true);

// <form data-busy="Loading…"> says so on its button, and cannot be sent twice.
document.addEventListener("submit", ({ target, submitter }) => {
  if (!target.dataset.busy || !submitter) return;
  const ready = { disabled: false, textContent: submitter.textContent };
  Object.assign(submitter, { disabled: true, textContent: target.dataset.busy });
  // Back may show this very page again.
  addEventListener("pageshow", () => Object.assign(submitter, ready), { once: true });
});
