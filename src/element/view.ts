import { h } from "../render/dom.js";
import { say } from "../render/words.js";
import css from "./cell.css?inline";
import { Editor, isRunKey } from "./editor/editor.js";
import type { EditorHost } from "./editor/host.js";
import type { Verdict } from "./events.js";
import { type CellMarkup, childrenIn } from "./markup.js";

export type Actions = Record<"run" | "step" | "check" | "stop" | "reset" | "edit" | "undo", () => void>;

/** All cells share one constructed stylesheet, because a strict CSP refuses a `<style>` element. */
let sheet: CSSStyleSheet | undefined;

export function cellSheet(): CSSStyleSheet {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
  }
  return sheet;
}

export function part<T extends HTMLElement>(name: string, element: T): T {
  element.setAttribute("part", name);
  return element;
}

/** A cell's shadow tree. The page's own markup shows through a slot and is never touched, so hydration finds it intact. */
export class CellView {
  readonly output = part("output", h("div", { role: "log", tabIndex: 0 }));
  /** Tells whatever draws in `output` to forget what it has drawn. */
  onClear: (() => void) | undefined;
  readonly editor: Editor;
  readonly buttons: Record<keyof Actions | "hint" | "solution", HTMLButtonElement>;
  readonly #slots = { code: h("slot"), hints: h("slot", { name: "hint" }), solution: h("slot", { name: "solution" }) };
  readonly #frame = part("frame", h("div", { role: "group" }));
  readonly #status = part("status", h("span", { role: "status" }));
  readonly #problem = part("problem", h("p", { role: "alert" }));
  readonly #verdict = part("verdict", h("p"));
  readonly #hints = part("hints", h("div", {}, this.#slots.hints));
  readonly #solution = part("answer", h("div", { role: "group" }, this.#slots.solution));
  #hintsShown = 0;

  constructor(
    private readonly host: HTMLElement,
    actions: Actions,
    editorHost: EditorHost,
  ) {
    const button = (name: string, onclick: () => void) =>
      part(`button ${name}`, h("button", { type: "button", onclick }));
    this.buttons = {
      run: button("run", actions.run),
      step: button("step", actions.step),
      check: button("check", actions.check),
      stop: button("stop", actions.stop),
      reset: button("reset", actions.reset),
      edit: button("edit", actions.edit),
      hint: button("hint", () => this.#showHelp(this.#hintsShown + 1, !this.#solution.hidden)),
      solution: button("solution", () => this.#showHelp(this.#hintsShown, this.#solution.hidden === true)),
      undo: button("undo", actions.undo),
    };
    this.buttons.undo.hidden = true;
    this.editor = new Editor(editorHost);
    const toolbar = part("toolbar", h("div", {}, this.#status));
    const feedback = h("div", { ariaLive: "polite" }, this.#verdict, this.#hints);
    const frame = this.#frame;
    frame.append(this.#slots.code, this.editor.element, toolbar, this.output, this.#problem, feedback, this.#solution);

    // The page sees these keys come from the cell, not from a text field, and would take "/" for its search shortcut.
    frame.addEventListener("keydown", (event) => {
      if (event.target instanceof HTMLTextAreaElement || event.target instanceof HTMLInputElement) {
        event.stopPropagation();
      }
      if (!isRunKey(event) || !(event.target instanceof HTMLTextAreaElement)) return;
      event.preventDefault();
      actions.run();
    });

    // Assigning children by hand lets the hints show one at a time.
    const root = host.attachShadow({ mode: "open", slotAssignment: "manual" });
    root.adoptedStyleSheets = [cellSheet()];
    root.append(frame);
    this.busy = false;
    this.hideHelp();
  }

  /** Puts in the words that stay, in the page's present translation. */
  readonly relabel = (): void => {
    const labels = {
      run: say("Run"),
      step: say("Step"),
      check: say("Check"),
      stop: say("Stop"),
      reset: say("Reset"),
      edit: say("Edit"),
      hint: say("Hint"),
      solution: say("Solution"),
      undo: say("Undo"),
    };
    for (const [name, button] of Object.entries(this.buttons)) button.textContent = labels[name as keyof typeof labels];
    this.buttons.undo.title = say("Bring back your earlier code");
    this.#frame.ariaLabel = say("Runnable code");
    this.#solution.ariaLabel = labels.solution;
    this.output.ariaLabel = say("Output");
    this.editor.relabel();
  };

  /** Takes the reader to the cell. */
  focus(): void {
    if (this.draft === undefined) this.buttons.edit.focus();
    else this.editor.focus();
    this.host.scrollIntoView({ block: "center" });
  }

  /** Shows the cell's children as they now are, and offers the buttons that they call for. */
  showChildren({ test, language }: CellMarkup): void {
    const solution = childrenIn(this.host, "solution");
    this.#slots.code.assign(...childrenIn(this.host, ""));
    this.#slots.solution.assign(...solution);
    this.#showHelp(this.#hintsShown, !this.#solution.hidden);
    const offered: Record<string, unknown> = {
      step: language === "python",
      check: test,
      hint: childrenIn(this.host, "hint").length,
      solution: solution.length,
    };
    const buttons = Object.entries(this.buttons).flatMap(([name, it]) => ((offered[name] ?? true) ? it : []));
    const toolbar = this.#status.parentElement as HTMLElement;
    // Putting the same buttons in again would take the focus off them.
    const isSame = [...buttons, this.#status].every((it, index) => toolbar.children[index] === it);
    if (!isSame) toolbar.replaceChildren(...buttons, this.#status);
  }

  hideHelp(): void {
    this.#showHelp(0, false);
  }

  #showHelp(hintCount: number, showsSolution: boolean): void {
    const hints = childrenIn(this.host, "hint");
    this.#hintsShown = Math.min(hintCount, hints.length);
    this.#slots.hints.assign(...hints.slice(0, hintCount));
    this.#hints.hidden = this.#hintsShown === 0;
    this.buttons.hint.ariaDisabled = String(hintCount >= hints.length);
    this.#solution.hidden = !showsSolution;
    this.buttons.solution.ariaExpanded = String(showsSolution);
  }

  set verdict(verdict: Verdict | undefined) {
    part(`verdict ${verdict?.passed ? "passed" : "failed"}`, this.#verdict);
    const message = verdict?.fromFile ? say("From a file: {message}", { ...verdict }) : verdict?.message;
    this.#verdict.textContent = verdict ? `${verdict.passed ? "✓" : "✗"} ${message}` : "";
  }

  /** What the editor holds, or undefined while the page's own markup is shown. */
  get draft(): string | undefined {
    return this.editor.code;
  }

  set draft(code: string | undefined) {
    this.editor.code = code;
    this.#slots.code.hidden = this.buttons.edit.hidden = code !== undefined;
  }

  /** The buttons use `aria-disabled`, because `disabled` would take the keyboard's focus off the one just pressed. */
  set busy(busy: boolean) {
    this.buttons.run.ariaDisabled = this.buttons.step.ariaDisabled = this.buttons.check.ariaDisabled = String(busy);
    this.buttons.stop.ariaDisabled = String(!busy);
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

  clear(): void {
    this.onClear?.();
    this.output.replaceChildren();
    this.status = this.problem = "";
  }
}
