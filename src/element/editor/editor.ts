import { ignore } from "../../async/signals.js";
import { h } from "../../render/dom.js";
import { say } from "../../render/words.js";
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
    this.#numberLines();
    if (hadFocus) this.focus();
  }

  relabel(): void {
    if (this.#field) this.#field.ariaLabel = say("Code");
  }

  /** With a `line`, the caret goes to the end of that one. */
  focus(line?: number): void {
    const offset = this.code?.split("\n", line).join("\n").length ?? 0;
    if (line) this.#field?.setSelectionRange(offset, offset);
    this.#field?.focus();
  }

  /** Loads the real editor in place of the text area. */
  async enrich(): Promise<void> {
    const library = await import("./rich-editor.js").catch(ignore);
    if (!library || this.#field?.parentNode !== this.element) return;
    this.#field = library.replaceField(this.#field, { ...this.host, onEdit: () => this.#onEdit() });
  }

  #onEdit(): void {
    this.#numberLines();
    this.host.onEdit();
  }

  #numberLines(): void {
    const lines = this.code?.split("\n") ?? [];
    this.element.dataset.lines = lines.map((_, index) => index + 1).join("\n");
    if (this.#field?.parentNode === this.element) this.#field.rows = lines.length;
  }

  #plainField(value: string): HTMLTextAreaElement {
    const field = h("textarea", {
      ariaLabel: say("Code"),
      autocapitalize: "off",
      spellcheck: false,
      wrap: "off",
      value,
    });
    field.setAttribute("autocorrect", "off");
    field.setSelectionRange(0, 0);
    field.oninput = () => this.#onEdit();
    field.onfocus = () => this.enrich();
    return field;
  }
}

export function isRunKey({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key === "Enter" && (shiftKey || ctrlKey || metaKey);
}
