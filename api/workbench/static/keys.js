// A key presses the control that names it in data-key. j and k move among [data-row] elements,
// and a control inside a row answers only while that row is current.
import { element, on } from "./dom.js";

const SETTING = "benefitgraph-keys";
const TYPING = "input:not([type=checkbox], [type=radio]), textarea, select";

export const currentRow = () => document.querySelector("[data-row][aria-current]");

export function chooseRow(row) {
  if (row === currentRow()) return;
  currentRow()?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  row.dispatchEvent(new Event("rowchange", { bubbles: true }));
}

function move(step) {
  const rows = [...document.querySelectorAll("[data-row]")].filter((row) => row.checkVisibility());
  const row = rows[rows.indexOf(currentRow()) + step];
  if (!row) return press(step > 0 ? "]" : "[");
  chooseRow(row);
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

function controls() {
  const isLive = (control) => [null, currentRow()].includes(control.closest("[data-row]"));
  return [...document.querySelectorAll("[data-key]")].filter((c) => isLive(c) && c.checkVisibility());
}

function press(key) {
  const control = controls().find((candidate) => candidate.dataset.key === key);
  if (control?.matches(TYPING)) control.focus();
  else control?.click();
  return Boolean(control);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    // Where every button is a decision, none is made for the user.
    return target.form?.querySelector("button:not([type=button], [name])") && target.form.requestSubmit();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (target.closest("dialog")) return;
  if (key !== "Escape" && (target.closest(TYPING) || localStorage[SETTING] === "off")) return;
  if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  // A key that is held down must not decide one rule after another.
  else if (!event.repeat && press(key)) event.preventDefault();
});

on("click", "[data-row]", chooseRow);
on("focusin", "[data-row]", chooseRow);

on("click", "#show-keys", () => {
  const keys = new Map(document.querySelector("[data-row]") ? [["j", "Next"], ["k", "Previous"]] : []);
  for (const { dataset, textContent } of controls()) keys.set(dataset.key, dataset.help ?? textContent);
  const entries = [...keys].flatMap(([key, help]) => [
    element("dt", {}, element("kbd", {}, key)),
    element("dd", {}, help),
  ]);
  document.querySelector("#keys dl").replaceChildren(...entries);
  document.getElementById("use-keys").checked = localStorage[SETTING] !== "off";
  document.getElementById("keys").showModal();
});
on("change", "#use-keys", (box) => (localStorage[SETTING] = box.checked ? "on" : "off"));
