import { h } from "../render/dom.js";

/** A plain text editor that grows with its code. Tab is left to move the focus, so Enter does the indenting. */
export class Editor {
  readonly element = h("textarea", {
    ariaLabel: "Code",
    autocapitalize: "off",
    hidden: true,
    spellcheck: false,
    wrap: "off",
  });

  constructor() {
    this.element.part.add("editor");
    this.element.setAttribute("autocorrect", "off");
    this.element.addEventListener("input", () => this.#fit());
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || isRunKey(event)) return;
      // Unlike setRangeText, this keeps the undo history.
      if (document.execCommand("insertText", false, `\n${this.#nextIndent()}`)) event.preventDefault();
    });
  }

  /** Undefined while the editor is closed. */
  get code(): string | undefined {
    return this.element.hidden ? undefined : this.element.value;
  }

  set code(code: string | undefined) {
    this.element.hidden = code === undefined;
    this.element.value = code ?? "";
    this.element.setSelectionRange(0, 0);
    this.#fit();
  }

  #fit(): void {
    this.element.rows = this.element.value.split("\n").length;
  }

  #nextIndent(): string {
    const before = this.element.value.slice(0, this.element.selectionStart);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    const indent = line.slice(0, line.length - line.trimStart().length);
    if (line.endsWith(":")) return `${indent}    `;
    return /[{[(]$/.test(line) ? `${indent}  ` : indent;
  }
}

export function isRunKey({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key === "Enter" && (shiftKey || ctrlKey || metaKey);
}
