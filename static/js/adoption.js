// The address names the ticked files, so that a reload or Back shows the same preview.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.elt.id === "offered" && detail.successful) history.replaceState(null, "", detail.xhr.responseURL);
});
