// A finding's page. Verdicts and the category are saved in place, so the focus stays where it is.

import { fieldsOf, inTurn, onVerdictForms, send, show, withReason } from "./inplace.js";

// As long as a browser waits for the next letter of an option's name.
const TYPING_PAUSE = 1000;
const verdictForm = document.getElementById("verdict");
const categoryForm = document.getElementById("category");
const undoForm = document.getElementById("undo");
const { reason } = verdictForm.elements;
const { category } = categoryForm.elements;
const savedCategory = () => categoryForm.elements.seen.value;
let typing = null;

async function save(form, fields, giveBack) {
  // What the list shows while nobody is in the middle of choosing from it.
  const settled = form === categoryForm ? category.value : savedCategory();
  const fresh = await send(form, fields);
  if (!fresh || fresh.querySelector("#messages .error")) giveBack?.();
  const wentWell = Boolean(fresh) && show(fresh);
  if (!typing && category.value === settled) category.value = savedCategory();
  return wentWell;
}

function saveCategory() {
  clearTimeout(typing);
  typing = null;
  inTurn(() => category.value === savedCategory() || save(categoryForm, fieldsOf(categoryForm)));
}

// Each letter or arrow key changes a closed list's value, so saving waits for the last one.
category.addEventListener("keydown", ({ key }) => {
  clearTimeout(typing);
  typing = setTimeout(saveCategory, key === "Enter" ? 0 : TYPING_PAUSE);
});
category.addEventListener("change", () => typing || saveCategory());
category.addEventListener("blur", saveCategory);
addEventListener("pagehide", saveCategory);

onVerdictForms((form, button) => {
  if (form === verdictForm) {
    inTurn(withReason(reason, (text, giveBack) => {
      const fields = fieldsOf(form, button);
      fields.set("reason", text);
      return save(form, fields, giveBack);
    }));
  } else if (form === undoForm) {
    inTurn(undoLatest);
  } else {
    inTurn(() => save(form, fieldsOf(form, button)));
  }
});

// The u key: what the message in view offers to undo, or else this person's own latest verdict.
function undoLatest() {
  const form = document.querySelector("#messages .success form") ?? undoForm;
  return save(form, fieldsOf(form));
}

reason.addEventListener("keydown", (event) => {
  if (["Enter", "Escape"].includes(event.key) && !event.isComposing) reason.blur();
});
