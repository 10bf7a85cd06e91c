import type { PrismEditor } from "prism-code-editor";
import { getClosestToken, getLineBefore, insertText } from "prism-code-editor/utils";
import { h } from "../../render/dom.js";
import { say } from "../../render/words.js";
import { candidates } from "./candidates.js";
import type { EditorHost } from "./host.js";

const MOST_SHOWN = 100;

/**
 * The list of completions at the caret. The library's own cannot leave the editor's box, which is often one line tall,
 * and it needs inline styles, which a strict CSP refuses.
 */
export class Suggestions {
  readonly #list = h("div", { id: "suggestions", role: "listbox", ariaLabel: say("Completions"), popover: "manual" });
  /** What is on offer, and the range of the code that it would replace. */
  #offered: { start: number; end: number; texts: string[] } | undefined;
  #chosen = 0;
  /** Enter makes a new line, unless the reader has moved in the list. */
  #isBrowsing = false;
  /** Counts requests and dismissals, so that an answer which comes after either is dropped. */
  #turn = 0;
  readonly #close = () => this.close();

  constructor(
    private readonly editor: PrismEditor,
    private readonly host: EditorHost,
  ) {
    const { textarea, container } = editor;
    container.append(this.#list);
    textarea.ariaAutoComplete = "list";
    textarea.addEventListener("blur", this.#close);
    textarea.addEventListener("input", (event) => this.#onInput(event as InputEvent));
    container.addEventListener("keydown", (event) => this.#onKey(event), { capture: true });
    editor.on("selectionChange", ([, end]) => this.#offered && end !== this.#offered.end && this.close());
    // The text area keeps the focus while an entry is pressed.
    this.#list.onmousedown = (event) => event.preventDefault();
  }

  /** A sole match is put in at once, unless the reader is merely typing. */
  async offer(isTyping = false): Promise<void> {
    const { editor, host } = this;
    const { value } = editor;
    const [, end] = editor.getSelection();
    const turn = ++this.#turn;
    const live = await host.complete(value, end);
    if (turn !== this.#turn || value !== editor.value || end !== editor.getSelection()[1]) return;
    const sources = [value, ...host.neighbours()];
    const { start, texts } = candidates(value.slice(0, end), editor.options.language, sources, live);
    if (texts.length === 0) return;
    this.#offered = { start, end, texts: texts.slice(0, MOST_SHOWN) };
    if (texts.length === 1 && !isTyping) return this.#accept(0);

    const entry = (text: string, index: number) =>
      h("div", { id: `suggestion-${index}`, role: "option", onclick: () => this.#accept(index) }, text);
    this.#list.replaceChildren(...this.#offered.texts.map(entry));
    this.#list.togglePopover(true);
    this.#place();
    this.#choose(0);
    editor.textarea.setAttribute("aria-controls", this.#list.id);
    addEventListener("scroll", this.#place);
  }

  close(): void {
    this.#turn++;
    if (!this.#offered) return;
    this.#offered = undefined;
    this.#isBrowsing = false;
    if (this.#list.isConnected) this.#list.togglePopover(false);
    for (const name of ["aria-controls", "aria-activedescendant"]) this.editor.textarea.removeAttribute(name);
    removeEventListener("scroll", this.#place);
  }

  /** The list opens by itself after a dot or the second letter of a name, except in comments and strings. */
  #onInput({ inputType, data }: InputEvent): void {
    this.close();
    const isKey = inputType === "insertCompositionText" || (inputType === "insertText" && data?.length === 1);
    const line = getLineBefore(this.editor.value, this.editor.getSelection()[1]);
    if (!isKey || !/(\b[a-z_]\w+|[a-z_)\]]\w*\.\w?)$/i.test(line.slice(-100))) return;
    if (!getClosestToken(this.editor, ".comment, .string")) void this.offer(true);
  }

  #onKey(event: KeyboardEvent): void {
    const { key, ctrlKey, shiftKey, metaKey, altKey } = event;
    const count = this.#offered?.texts.length;
    if (event.isComposing) return;
    if (key === " " && ctrlKey) void this.offer();
    else if (!count || ctrlKey || shiftKey || metaKey || altKey) {
      if (key === "Enter" || key === "Escape") this.close();
      return;
    } else if (key === "Tab" || (key === "Enter" && this.#isBrowsing)) this.#accept(this.#chosen);
    else if (key === "Escape") this.close();
    else if (key === "ArrowDown" || key === "ArrowUp") {
      this.#isBrowsing = true;
      this.#choose((this.#chosen + (key === "ArrowDown" ? 1 : count - 1)) % count);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #choose(index: number): void {
    this.#chosen = index;
    for (const [at, entry] of [...this.#list.children].entries()) entry.ariaSelected = String(at === index);
    this.#list.children[index]?.scrollIntoView({ block: "nearest" });
    this.editor.textarea.setAttribute("aria-activedescendant", `suggestion-${index}`);
  }

  #accept(index: number): void {
    const offered = this.#offered;
    if (offered) insertText(this.editor, offered.texts[index] ?? "", offered.start, offered.end);
    this.close();
  }

  /** Under the word, or above it where the list would cover the cell's buttons or go off the screen. */
  readonly #place = () => {
    const word = rectAt(this.editor, this.#offered?.start ?? 0);
    const { offsetWidth, offsetHeight, style } = this.#list;
    const floor = Math.min(this.editor.container.getBoundingClientRect().bottom, visualViewport?.height ?? innerHeight);
    const isAbove = word.bottom + offsetHeight > floor && word.top > offsetHeight;
    style.top = `${isAbove ? word.top - offsetHeight - 2 : word.bottom + 2}px`;
    style.left = `${Math.max(0, Math.min(word.left, document.documentElement.clientWidth - offsetWidth))}px`;
  };
}

/** Where an offset in the caret's line is on the screen. */
function rectAt({ value, lines, activeLine }: PrismEditor, offset: number): DOMRect {
  const texts = document.createTreeWalker(lines[activeLine] as Node, NodeFilter.SHOW_TEXT);
  const range = new Range();
  let column = getLineBefore(value, offset).length;
  for (let text = texts.nextNode(); text instanceof Text; text = texts.nextNode()) {
    if (column <= text.length) {
      range.setStart(text, column);
      break;
    }
    column -= text.length;
  }
  return range.getBoundingClientRect();
}
