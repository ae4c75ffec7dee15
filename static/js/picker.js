// Filters a long list of checkboxes, and counts its ticks. A box that is filtered out is still sent.

for (const picker of document.querySelectorAll("[data-picker]")) {
  const boxes = [...picker.querySelectorAll("[type=checkbox]")];
  const filter = picker.querySelector("[type=search]");
  const counter = picker.querySelector("[data-count]");

  const count = () => {
    counter.textContent = `${counter.dataset.count} ${boxes.filter((box) => box.checked).length}`;
  };
  count();
  picker.addEventListener("change", count);

  filter?.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const { parentElement: row } of boxes) {
      row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
    }
    picker.querySelector("[data-none]").hidden = boxes.some((box) => !box.parentElement.hidden);
  });
  // Enter would send the form before anything is ticked.
  filter?.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) event.preventDefault();
  });

  picker.addEventListener("click", ({ target }) => {
    if (!target.dataset.tick) return;
    for (const box of boxes) {
      if (!box.disabled && !box.parentElement.hidden) box.checked = target.dataset.tick === "on";
    }
    count();
  });
}
