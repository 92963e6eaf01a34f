import { on } from "./dom.js";

// What is applied must be what was previewed.
for (const type of ["input", "termchange"]) {
  on(type, ".edits form", (form) => form.querySelector(".effect")?.remove());
}

document.querySelector(".tree [aria-current]")?.scrollIntoView({ block: "center" });
