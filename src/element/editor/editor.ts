import { ignore } from "../../async/signals.js";
import { h } from "../../render/dom.js";
import type { EditorHost } from "./host.js";

/**
 * A cell's editor. It opens at once as a plain text area, so that no key is lost, and the first focus loads the real
 * editor into its place. If that cannot be loaded, the text area stays.
 */
export class Editor {
  readonly element = h("div", { hidden: true });
  #field: HTMLTextAreaElement | undefined;

  constructor(private readonly host: EditorHost) {
    this.element.part.add("editor");
  }

  /** Undefined while the editor is closed. */
  get code(): string | undefined {
    return this.#field?.value;
  }

  set code(code: string | undefined) {
    if (code === this.code) return;
    const hadFocus = this.element.matches(":focus-within");
    this.#field = code === undefined ? undefined : this.#plainField(code);
    this.element.hidden = !this.#field;
    this.element.replaceChildren(this.#field ?? "");
    if (hadFocus) this.focus();
  }

  focus(): void {
    this.#field?.focus();
  }

  #plainField(value: string): HTMLTextAreaElement {
    const field = h("textarea", { ariaLabel: "Code", autocapitalize: "off", spellcheck: false, wrap: "off", value });
    const fit = () => {
      field.rows = field.value.split("\n").length;
    };
    fit();
    field.setAttribute("autocorrect", "off");
    field.setSelectionRange(0, 0);
    field.oninput = () => {
      fit();
      this.host.onEdit();
    };
    field.onfocus = () =>
      import("./rich-editor.js").then(({ replaceField }) => {
        if (this.#field === field) this.#field = replaceField(field, this.host);
      }, ignore);
    return field;
  }
}

export function isRunKey({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key === "Enter" && (shiftKey || ctrlKey || metaKey);
}
