// Numbers the lines of the editor, and puts the cursor where the error is.
import { element } from "./dom.js";

const editor = document.getElementById("sparql");
const gutter = editor.previousElementSibling;

function number(faulty) {
  const lines = editor.value.split("\n");
  gutter.replaceChildren(...lines.map((_, n) => element(n + 1 === faulty ? "mark" : "span", {}, n + 1)));
  gutter.scrollTop = editor.scrollTop;
}

editor.addEventListener("input", () => number());
editor.addEventListener("scroll", () => (gutter.scrollTop = editor.scrollTop));

const [line, column] = [Number(editor.dataset.line), Number(editor.dataset.column)];
number(line);
if (line) {
  const before = editor.value.split("\n").slice(0, line - 1);
  const place = before.reduce((length, text) => length + text.length + 1, column - 1);
  editor.setSelectionRange(place, place + 1);
  editor.focus();
}
