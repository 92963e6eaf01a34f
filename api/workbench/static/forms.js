// Sends forms without leaving the page, so that an error costs nothing that was typed or chosen.
import { element, on } from "./dom.js";

const SCRIPTED = { "X-Requested-With": "workbench" };
const UNREACHABLE = { detail: "The server did not answer. Is `benefitgraph serve` still running?" };

// Shows another address in place. Panes marked data-scroll keep their position.
export async function swap(url) {
  const response = await fetch(url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("main")) return location.assign(url);
  const panes = [...document.querySelectorAll("[data-scroll]")].map((p) => [p.id, p.scrollTop]);
  document.getElementById("main").replaceWith(page.getElementById("main"));
  document.getElementById("notices").replaceChildren(...page.getElementById("notices").children);
  for (const [id, top] of panes) document.getElementById(id)?.scrollTo(0, top);
  document.title = page.title;
  history.replaceState(null, "", response.url);
  document.dispatchEvent(new Event("swapped"));
}

// Puts the server's HTML at an address into an element.
export async function load(target, url) {
  const asked = (target.asked = Symbol());
  const response = await fetch(url, { headers: SCRIPTED });
  const text = await response.text();
  if (target.asked !== asked) return;
  if (response.ok) target.innerHTML = text;
  else target.replaceChildren(banner(JSON.parse(text).detail));
}

function banner(...content) {
  return element("p", { class: "banner bad lines failure", role: "alert" }, ...content);
}

// A violation goes to the field whose data-path is its property, and the rest to the top.
function showFailure(form, { detail, violations = [] }, status) {
  const fields = [...form.querySelectorAll("[data-path]")];
  const unplaced = violations.filter(({ path, message }) => {
    const field = fields.find((candidate) => candidate.dataset.path === path);
    if (!field) return true;
    field.hidden = false;
    field.append(element("p", { class: "failure at-field", role: "alert" }, message));
    field.querySelector("input:not([type=hidden]), select")?.setAttribute("aria-invalid", "true");
    return false;
  });
  const isPlaced = unplaced.length < violations.length;
  const shown = banner(isPlaced ? ["Nothing was stored.", ...unplaced.map((v) => v.message)].join("\n") : detail);
  if (status === 409) shown.append(" ", element("a", { href: location, target: "_blank" }, "See it as it is now"));
  form.prepend(shown);
  (form.querySelector(".at-field") ?? shown).scrollIntoView({ block: "nearest" });
}

async function send(form, button) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const data = new FormData(form, button);
  const body = form.querySelector("[type=file]") ? data : new URLSearchParams(data);
  const response = await fetch(action, { method: "POST", body, headers: SCRIPTED });
  if (!response.ok) return showFailure(form, await response.json(), response.status);
  if (response.headers.get("content-type").startsWith("text/html")) {
    const target = document.querySelector(form.dataset.target);
    target.innerHTML = await response.text();
    target.scrollIntoView({ block: "nearest" });
    return document.dispatchEvent(new Event("swapped"));
  }
  const next = (await response.json()).location;
  return "stay" in form.dataset ? swap(next) : location.assign(next);
}

on("submit", "form[method=post]", async (form, event) => {
  event.preventDefault();
  const question = form.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return;
  for (const old of form.querySelectorAll(".failure")) old.remove();
  for (const old of form.querySelectorAll("[aria-invalid]")) old.removeAttribute("aria-invalid");
  form.ariaBusy = "true";
  try {
    await send(form, event.submitter);
  } catch {
    showFailure(form, UNREACHABLE);
  } finally {
    form.ariaBusy = null;
  }
});

on("change", "[data-autosubmit]", (control) => control.form.requestSubmit());

on("dragover", ".dropzone", (zone, event) => {
  event.preventDefault();
  zone.classList.add("over");
});
on("dragleave", ".dropzone", (zone) => zone.classList.remove("over"));
on("drop", ".dropzone", (zone, event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const input = zone.querySelector("input");
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});
