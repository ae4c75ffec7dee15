// Sends a form that only hands the person on to another site. After Back it waits for a click.
const [arrival] = performance.getEntriesByType("navigation");
if (arrival?.type !== "back_forward") document.getElementById("onward").submit();
