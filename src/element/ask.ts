import { h } from "../render/dom.js";
import { say } from "../render/words.js";
import type { CellView } from "./view.js";

/** Asks for one line below a cell's output. It gives null once the signal aborts. */
export function ask(view: CellView, prompt: string, isSecret: boolean, signal: AbortSignal): Promise<string | null> {
  const field = h("input", {
    type: isSecret ? "password" : "text",
    autocapitalize: "off",
    autocomplete: "off",
    enterKeyHint: "send",
    spellcheck: false,
  });
  const row = h("label", {}, prompt || say("Input"), field);
  row.part.add("input");
  view.output.after(row);
  field.focus();
  return new Promise((resolve) => {
    const finish = (line: string | null) => {
      if (field.matches(":focus")) view.buttons.run.focus({ preventScroll: true });
      row.remove();
      resolve(line);
    };
    signal.addEventListener("abort", () => finish(null));
    field.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      // The same key press would otherwise go on to the button that takes the focus.
      event.preventDefault();
      finish(field.value);
    };
  });
}
