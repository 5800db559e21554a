// Single-key shortcuts. An element names its key in data-key; j and k move between data-row elements.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (event.key === "Escape" && typing) return event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;

  const row = event.target.closest("[data-row]");
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const rows = [...document.querySelectorAll("[data-row]")];
    rows[row ? rows.indexOf(row) + step : 0]?.querySelector("a")?.focus();
    return;
  }

  const selector = `[data-key="${CSS.escape(event.key)}"]`;
  const target = row?.querySelector(selector) ?? document.querySelector(`${selector}:not([data-row] *)`);
  if (!target || event.repeat) return;
  event.preventDefault();
  // A key alone never decides anything: it moves to the button, and Enter presses it.
  if (target.matches("a, [type=checkbox]")) target.click();
  else target.focus();
});

// On a narrow screen the navigation scrolls sideways, and should show where the user is.
for (const link of document.querySelectorAll(".nav [aria-current], .tabs [aria-current]")) {
  link.parentElement.scrollLeft = link.offsetLeft - link.parentElement.clientWidth / 2;
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-select-all]")) return;
  const boxes = [...target.form.querySelectorAll("[type=checkbox]")];
  const select = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = select;
});
