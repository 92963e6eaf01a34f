// A search box whose choices become chips, each with a hidden input for the form.
import { element } from "./dom.js";

const PAUSE_MS = 120;
let made = 0;

class TermPicker extends HTMLElement {
  connectedCallback() {
    if (this.list) return;
    this.input = this.querySelector("input[type=text]");
    this.list = element("ul", { id: `terms-${made++}`, role: "listbox", "aria-label": "Matches" });
    this.append(this.list);
    this.input.role = "combobox";
    this.input.setAttribute("aria-controls", this.list.id);
    this.close();
    this.input.addEventListener("input", () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.search(), PAUSE_MS);
    });
    this.input.addEventListener("keydown", (event) => this.press(event));
    this.input.addEventListener("blur", () => this.close());
    this.list.addEventListener("mousedown", (event) => {
      event.preventDefault();
      this.choose(this.found[[...this.list.children].indexOf(event.target.closest("li"))]);
    });
    this.addEventListener("click", ({ target }) => {
      this.input.focus();
      if (!target.closest(".chip button")) return;
      target.closest(".chip").remove();
      this.dispatchEvent(new Event("termchange", { bubbles: true }));
    });
  }

  async search() {
    const words = this.input.value.trim();
    // Words that were typed and never chosen must not be dropped in silence.
    this.input.setCustomValidity(words && "Choose one of the matches, or clear this box.");
    if (!words) return this.close();
    const url = new URL(this.dataset.source, location);
    url.searchParams.set("q", words);
    const response = await fetch(url);
    const found = response.ok ? await response.json() : [];
    if (words !== this.input.value.trim() || document.activeElement !== this.input) return;
    this.found = found;
    const options = found.map(({ id, label }, n) =>
      element("li", { role: "option", id: `${this.list.id}-${n}` }, element("code", {}, id), " ", label),
    );
    const none = element("li", { role: "option", "aria-disabled": "true" }, "No term matches");
    this.list.replaceChildren(...(options.length ? options : [none]));
    this.list.hidden = false;
    this.input.ariaExpanded = "true";
    this.highlight(0);
  }

  highlight(index) {
    if (!this.found[index]) return;
    this.index = index;
    [...this.list.children].forEach((option, n) => (option.ariaSelected = n === index));
    this.list.children[index].scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", this.list.children[index].id);
  }

  press(event) {
    if (this.list.hidden) return;
    if (event.key === "ArrowDown") this.highlight(this.index + 1);
    else if (event.key === "ArrowUp") this.highlight(this.index - 1);
    else if (event.key === "Enter") this.choose(this.found[this.index]);
    else if (event.key === "Escape") this.close();
    else return;
    event.preventDefault();
  }

  choose(term) {
    if (!term) return;
    for (const held of this.querySelectorAll(".chip input")) {
      if (!("many" in this.dataset) || held.value === term.id) held.parentElement.remove();
    }
    const text = /\d/.test(term.id) && term.id !== term.label ? `${term.id} ${term.label}` : term.label;
    this.input.before(
      element(
        "span",
        { class: "chip" },
        element("input", { type: "hidden", name: this.dataset.name, value: term.id }),
        element("span", {}, text),
        element("button", { type: "button", "aria-label": `Remove ${text}` }, "×"),
      ),
    );
    this.input.value = "";
    this.input.setCustomValidity("");
    this.close();
    this.dispatchEvent(new Event("termchange", { bubbles: true }));
  }

  close() {
    this.list.hidden = true;
    this.input.ariaExpanded = "false";
    this.input.removeAttribute("aria-activedescendant");
  }
}

customElements.define("term-picker", TermPicker);
