import { h } from "../render/dom.js";
import css from "./cell.css?inline";
import { Editor, isRunKey } from "./editor.js";

export interface Actions {
  run(): void;
  stop(): void;
  reset(): void;
  edit(): void;
}

/** All cells share one constructed stylesheet, because a strict CSP refuses a `<style>` element. */
let sheet: CSSStyleSheet | undefined;

function part<T extends HTMLElement>(name: string, element: T): T {
  element.setAttribute("part", name);
  return element;
}

/** A cell's shadow tree. The page's own markup shows through a slot and is never touched, so hydration finds it intact. */
export class CellView {
  readonly output = part("output", h("div", { role: "log", ariaLabel: "Output", tabIndex: 0 }));
  /** Tells whatever draws in `output` to forget what it has drawn. */
  onClear: (() => void) | undefined;
  readonly #root: ShadowRoot;
  readonly #slot = h("slot");
  readonly #editor = new Editor();
  readonly #status = part("status", h("span", { role: "status" }));
  readonly #problem = part("problem", h("p", { role: "alert" }));
  readonly #buttons: Record<keyof Actions, HTMLButtonElement>;

  constructor(host: HTMLElement, actions: Actions) {
    const button = (name: keyof Actions, label: string) =>
      part(`button ${name}`, h("button", { type: "button", onclick: () => actions[name]() }, label));
    this.#buttons = {
      run: button("run", "Run"),
      stop: button("stop", "Stop"),
      reset: button("reset", "Reset"),
      edit: button("edit", "Edit"),
    };
    const { run, stop, reset, edit } = this.#buttons;
    const toolbar = part("toolbar", h("div", {}, run, stop, reset, edit, this.#status));
    const frame = part("frame", h("div", { role: "group", ariaLabel: "Runnable code" }));
    frame.append(this.#slot, this.#editor.element, toolbar, this.output, this.#problem);

    // The page sees these keys come from the cell, not from a text field, and would take "/" for its search shortcut.
    frame.addEventListener("keydown", (event) => {
      if (event.target instanceof HTMLTextAreaElement || event.target instanceof HTMLInputElement) {
        event.stopPropagation();
      }
      if (!isRunKey(event) || event.target !== this.#editor.element) return;
      event.preventDefault();
      actions.run();
    });

    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
    }
    this.#root = host.attachShadow({ mode: "open" });
    this.#root.adoptedStyleSheets = [sheet];
    this.#root.append(frame);
    this.busy = false;
  }

  /** What the editor holds, or undefined while the page's own markup is shown. */
  get draft(): string | undefined {
    return this.#editor.code;
  }

  set draft(code: string | undefined) {
    this.#editor.code = code;
    this.#slot.hidden = this.#buttons.edit.hidden = code !== undefined;
  }

  /** The buttons use `aria-disabled`, because `disabled` would take the keyboard's focus off the one just pressed. */
  set busy(busy: boolean) {
    this.#buttons.run.ariaDisabled = String(busy);
    this.#buttons.stop.ariaDisabled = String(!busy);
  }

  get status(): string {
    return this.#status.textContent;
  }

  set status(text: string) {
    this.#status.textContent = text;
  }

  /** A failure that is not the code's own, such as a file that could not be fetched. */
  set problem(text: string) {
    this.#problem.textContent = text;
  }

  focusEditor(): void {
    this.#editor.element.focus();
  }

  clear(): void {
    this.onClear?.();
    this.output.replaceChildren();
    this.status = this.problem = "";
  }

  /** Asks for one line below the output. It gives null once the signal aborts. */
  ask(prompt: string, signal: AbortSignal): Promise<string | null> {
    const field = h("input", { autocapitalize: "off", autocomplete: "off", enterKeyHint: "send", spellcheck: false });
    const row = part("input", h("label", {}, prompt || "Input", field));
    this.output.after(row);
    field.focus();
    return new Promise((resolve) => {
      const finish = (line: string | null) => {
        if (this.#root.activeElement === field) this.#buttons.run.focus({ preventScroll: true });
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
}
