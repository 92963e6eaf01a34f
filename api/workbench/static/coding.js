// The budget slider, and the link from a code to its evidence.
import { on, remember } from "./dom.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const codesOf = (span) => span.dataset.codes.split(" ");

// A code that the coder has decided on stays in sight, whatever the budget.
function applyBudget() {
  const slider = document.querySelector("[name=budget]");
  if (slider) {
    slider.nextElementSibling.value = slider.value;
    for (const row of all("[data-rank]")) {
      const isOpen = row.querySelector(":checked").value === "proposed";
      row.hidden = isOpen && Number(row.dataset.rank) > Number(slider.value);
    }
  }
  const shown = new Set(all(".code:not([hidden])").map((row) => row.dataset.code));
  for (const span of all("[data-codes]")) {
    span.classList.toggle("offered", codesOf(span).some((code) => shown.has(code)));
  }
}

on("input", "[name=budget]", applyBudget);
on("change", "[name=budget]", (slider) => remember("budget", slider.value));

on("rowchange", ".code", (row) => {
  for (const span of all("[data-codes]")) {
    span.classList.toggle("lit", codesOf(span).includes(row.dataset.code));
  }
  document.querySelector(".lit")?.scrollIntoView({ block: "nearest" });
});

on("click", "#accept-shown", () => {
  for (const row of all(".code:not([hidden]):has([value=proposed]:checked)")) {
    row.querySelector("[value=accepted]").checked = true;
  }
});

document.addEventListener("swapped", applyBudget);
applyBudget();
