import { on } from "./dom.js";
import "./forms.js";
import "./jobs.js";
import "./keys.js";
import "./term-picker.js";

on("click", "[data-back]", () => history.back());
on("click", "[data-dismiss]", (button) => button.parentElement.remove());
