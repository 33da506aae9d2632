// Building a customer takes seconds. Say so, and keep a second click from starting a second run.
for (const form of document.querySelectorAll("[data-starts]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Starting…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}

// So that the level on the buttons is always the one that was chosen.
const filters = document.querySelector(".filters");
filters?.elements.level.addEventListener("change", () => filters.submit());
