// The real editor: a native text area, which phones and screen readers understand, over highlighted lines.

import { createEditor, type PrismEditor } from "prism-code-editor";
import { defaultKeymap, editHistory, editorCommands } from "prism-code-editor/commands";
import { highlightBracketPairs } from "prism-code-editor/highlight-brackets";
import layoutCss from "prism-code-editor/layout.css?inline";
import { matchBrackets } from "prism-code-editor/match-brackets";
import { say } from "../../render/words.js";
import "prism-code-editor/languages/clike";
import "prism-code-editor/languages/python";
import "prism-code-editor/prism/languages/python";
import "prism-code-editor/prism/languages/typescript";
import type { EditorHost } from "./host.js";
import editorCss from "./rich-editor.css?inline";
import { Suggestions } from "./suggestions.js";

/** Shift+Enter and Ctrl+Enter run the cell, so those of the library's keys are left out. */
const KEYS = ["Enter", "Mod+]", "Mod+[", "Mod+/", "1+ArrowUp", "1+ArrowDown"];

const sheet = new CSSStyleSheet();
sheet.replaceSync(layoutCss + editorCss);

/** Puts an editor in the place of a plain text area, with its text, caret and focus. Gives the editor's own text area. */
export function replaceField(field: HTMLTextAreaElement, host: EditorHost): HTMLTextAreaElement {
  const { value, selectionStart, selectionEnd } = field;
  const hadFocus = field.matches(":focus");
  const language = host.language();
  const editor = createEditor(null, { language, value, lineNumbers: false, tabSize: language === "python" ? 4 : 2 });
  const { textarea, container } = editor;
  textarea.ariaLabel = field.ariaLabel;
  textarea.ariaDescription = say("Shift+Enter runs the code. To leave, press Escape and then Tab.");
  textarea.setAttribute("autocorrect", "off");
  // Escape would drop the focus, and with it the reader's place in the page.
  editor.keyCommandMap.Escape = null;

  const root = field.getRootNode() as ShadowRoot;
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
  // Moving the focus straight from one field to the other keeps a phone's keyboard up.
  field.after(container);
  textarea.setSelectionRange(selectionStart, selectionEnd);
  if (hadFocus) textarea.focus({ preventScroll: true });
  field.remove();

  const keymap = Object.fromEntries(Object.entries(defaultKeymap).filter(([key]) => KEYS.includes(key)));
  editor.addExtensions(editorCommands(keymap, []), editHistory(), matchBrackets(false), highlightBracketPairs());
  handleTab(editor, new Suggestions(editor, host));
  editor.on("update", host.onEdit);
  return textarea;
}

/**
 * Tab completes a word or indents, but only once the reader is at work in the editor. Someone who is passing through
 * the page with Tab goes on, as does someone who has pressed Escape.
 */
function handleTab(editor: PrismEditor, suggestions: Suggestions): void {
  const { textarea } = editor;
  let isAtWork = false;
  textarea.addEventListener("pointerup", () => (isAtWork = true));
  textarea.addEventListener("blur", () => (isAtWork = false));
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== "Tab") {
      if (event.key !== "Shift") isAtWork = event.key !== "Escape";
    } else if (isAtWork && !event.defaultPrevented && !event.ctrlKey && !event.altKey && !event.metaKey) {
      event.preventDefault();
      const [start, end] = editor.getSelection();
      if (!event.shiftKey && start === end && /[\w.]/.test(editor.value.charAt(start - 1))) void suggestions.offer();
      else defaultKeymap[event.shiftKey ? "8+Tab" : "Tab"]?.(editor, event, "Tab");
    }
  };
  editor.container.addEventListener("keydown", onKey, { capture: true });
}
