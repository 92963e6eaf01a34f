// Keeps the text beside the rule at hand, turns selected words into a rule, and runs the editor.
import { on, remember } from "./dom.js";
import { load } from "./forms.js";
import { chooseRow, currentRow } from "./keys.js";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
let placeInQueue = 0;

function showEvidence() {
  const [pane, words] = [one("#text"), one(".focus .words mark") ?? one(".passage.focus")];
  if (!words) return;
  const offset = words.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  pane.scrollTop += offset - pane.clientHeight / 3;
}

function settle() {
  const rows = all("#queue [data-row]");
  if (rows.length) chooseRow(rows[Math.min(placeInQueue, rows.length - 1)]);
  currentRow()?.scrollIntoView({ block: "nearest" });
  showEvidence();
}

on("rowchange", "#queue [data-row]", (row) => (placeInQueue = all("[data-row]").indexOf(row)));

on("rowchange", ".rule", async (row) => {
  remember("rule", row.dataset.rule);
  remember("passage", null);
  await load(one("#text"), `${one("#text").dataset.source}&rule=${encodeURIComponent(row.dataset.rule)}`);
  showEvidence();
});

on("click", ".dot", (dot, event) => {
  const row = all(".rule").find((candidate) => candidate.dataset.rule === dot.dataset.rule);
  if (!row) return;
  event.preventDefault();
  row.focus();
});

for (const type of ["mouseover", "focusin"]) {
  on(type, "body", (_, { target }) => {
    const name = target.closest("[data-condition]")?.dataset.condition;
    for (const mark of all("#text mark")) {
      mark.classList.toggle("lit", mark.dataset.conditions.split(" ").includes(name));
    }
  });
}

// Of a selection across passages the last one counts, as it has its lead-ins for context.
document.addEventListener("selectionchange", () => {
  const [button, selection] = [one("#make-rule"), getSelection()];
  if (!button || button.matches(":hover, :focus")) return;
  const parts = all(".words").map((passage) => [passage, selectedIn(passage, selection)]);
  const [passage, words] = parts.findLast(([, text]) => text) ?? [one(".focus .words"), ""];
  const url = new URL(button.href);
  url.searchParams.set("passage", passage.dataset.passage);
  url.searchParams.set("words", words);
  button.href = url;
  button.textContent = words ? "Make a rule of the selection" : "Make a rule here";
  button.classList.toggle("primary", Boolean(words));
});

function selectedIn(passage, selection) {
  if (selection.isCollapsed || !selection.containsNode(passage, true)) return "";
  const range = selection.getRangeAt(0).cloneRange();
  if (!passage.contains(range.startContainer)) range.setStart(passage, 0);
  if (!passage.contains(range.endContainer)) range.setEnd(passage, passage.childNodes.length);
  return range.toString().trim();
}

function arrangeFields() {
  for (const button of all("#add-condition button")) {
    const field = one(`#field-${button.value}`);
    const applies = field.dataset.types.split(" ").includes(one("#type").value);
    field.hidden = !(applies && "open" in field.dataset);
    button.hidden = !(applies && field.hidden);
  }
}

function enter(field) {
  field?.querySelector("input:not([type=hidden]), select").focus();
}

async function reword() {
  const body = new URLSearchParams(new FormData(one("#editor")));
  const asked = (reword.asked = Symbol());
  const headers = { "X-Requested-With": "workbench" };
  const answer = await (await fetch("/policies/sentence", { method: "POST", body, headers })).json();
  if (asked === reword.asked) one("#sentence").textContent = answer.sentence ?? answer.detail;
}

on("click", "#add-condition button", (button) => {
  const field = one(`#field-${button.value}`);
  field.dataset.open = "";
  arrangeFields();
  enter(field);
});
on("change", "#type", arrangeFields);
on("input", "#editor [name]", reword);
on("termchange", "#editor", reword);

if (one("#editor")) {
  arrangeFields();
  enter(one(".condition:target") ?? one(".condition"));
}
document.addEventListener("swapped", settle);
settle();
