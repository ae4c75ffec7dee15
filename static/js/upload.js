// Stop an upload that is past the stated limits before it is sent, and say which they are.
document.addEventListener("change", ({ target }) => {
  const limits = target.files && target.form?.querySelector("[data-most-files]");
  if (!limits) return;
  const bytes = [...target.files].reduce((sum, file) => sum + file.size, 0);
  const fits =
    target.files.length <= limits.dataset.mostFiles && bytes < limits.dataset.mostMib * 2 ** 20;
  target.setCustomValidity(fits ? "" : limits.textContent);
  if (!fits) target.reportValidity();
});
