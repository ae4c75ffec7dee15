// The page on which a spot check's finding is answered. Its forms also work without this.

// The u key takes back the answer that a message names, or else the one on this page.
const undo = document.querySelector("#messages .success [data-undo] button, .answers [data-undo] button");
if (undo) undo.dataset.key = "u";

const reason = document.getElementById("answer")?.elements.reason;
reason?.addEventListener("keydown", (event) => {
  if (["Enter", "Escape"].includes(event.key) && !event.isComposing) reason.blur();
});

// A page that the browser kept in memory for Back does not show the answer that was given since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
