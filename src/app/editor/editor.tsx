import { useLayoutEffect, useRef } from "preact/hooks";
import type { Focus } from "../notebook/cell.js";
import { isNarrow, isTouchOnly } from "../settings/settings.js";
import { offsetOf } from "./caret.js";
import type { EditorHooks } from "./hooks.js";
import { scrollLineNumbers } from "./line-numbers.js";
import { monaco } from "./load.js";
import type { Instance } from "./monaco.js";
import { selectionReaders } from "./selections.js";

type EditorFocus = Extract<Focus, { on: "editor" }>;

export interface EditorProps {
  owner: object;
  label: string;
  language: string;
  value: string;
  onChange(value: string): void;
  /** A cell's editor is as tall as its text; a file's fills the page. */
  fit: "text" | "page";
  hooks?: EditorHooks;
  focus?: EditorFocus;
  onFocused?(): void;
}

/** Past this a cell scrolls inside, since Monaco draws every line that fits. */
export const MOST_LINES = 200;
const MOST_HEIGHT = MOST_LINES * 20 + 20;

/** Tab indents, so it would never get past a cell's editor. Enter on the cell leads in instead. */
const tabIndexOf = (fit: EditorProps["fit"]) => (fit === "page" ? 0 : -1);

/** Monaco, or a text area: until that has loaded, and on phones, where only a native field can select and paste. */
export function Editor(props: EditorProps) {
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!props.focus || !area.current) return;
    const offset = props.focus.caret && offsetOf(props.focus.caret, area.current.value);
    if (offset !== undefined) area.current.setSelectionRange(offset, offset);
    area.current.focus();
    props.onFocused?.();
  }, [props.focus]);

  if (monaco.value && !(isTouchOnly.value && isNarrow.value)) {
    const caret = area.current?.matches(":focus") ? area.current.selectionStart : undefined;
    return <MonacoEditor key={props.language} {...props} library={monaco.value} inheritedCaret={caret} />;
  }
  selectionReaders.set(props.owner, () => area.current && [area.current.selectionStart, area.current.selectionEnd]);
  return (
    <textarea
      ref={area}
      class={`editor plain fit-${props.fit}`}
      aria-label={props.label}
      value={props.value}
      rows={Math.min(MOST_LINES, props.value.split("\n").length)}
      tabIndex={tabIndexOf(props.fit)}
      wrap="off"
      spellcheck={false}
      autocapitalize="off"
      onScroll={({ currentTarget }) => scrollLineNumbers(currentTarget, currentTarget.scrollTop)}
      onInput={(event) => props.onChange(event.currentTarget.value)}
    />
  );
}

function MonacoEditor(props: EditorProps & { library: NonNullable<typeof monaco.value>; inheritedCaret?: number }) {
  const { library, owner, language, value, fit, focus } = props;
  const host = useRef<HTMLDivElement>(null);
  const instance = useRef<Instance>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const element = host.current as HTMLElement;
    const editor = library.createEditor(element, {
      owner,
      value,
      language,
      hooks: props.hooks ?? {},
      options: {
        ariaLabel: props.label,
        tabIndex: tabIndexOf(fit),
        lineNumbers: fit === "page" ? "on" : "off",
        wordWrap: language === "markdown" ? "on" : "off",
      },
    });
    instance.current = editor;
    selectionReaders.set(owner, () => library.selectionOf(editor));
    editor.onDidChangeModelContent(({ isFlush }) => isFlush || latest.current.onChange(library.textOf(editor)));
    if (fit === "text") growWithText(editor, element);
    editor.onDidScrollChange(({ scrollTop }) => scrollLineNumbers(element, scrollTop));
    const position = props.inheritedCaret !== undefined && editor.getModel()?.getPositionAt(props.inheritedCaret);
    if (position) {
      editor.setPosition(position);
      editor.focus();
    }
    return () => {
      selectionReaders.delete(owner);
      scrollLineNumbers(element, 0);
      editor.dispose();
    };
  }, [owner]);

  useLayoutEffect(() => {
    if (instance.current) library.setText(instance.current, value, owner);
  }, [value]);

  useLayoutEffect(() => {
    if (!focus || !instance.current) return;
    moveCaret(instance.current, focus);
    props.onFocused?.();
  }, [focus]);

  return <div ref={host} class={`editor fit-${fit}`} />;
}

function growWithText(editor: Instance, element: HTMLElement): void {
  const resize = () => {
    const height = Math.min(MOST_HEIGHT, editor.getContentHeight());
    element.style.height = `${height}px`;
    editor.layout({ width: element.clientWidth, height });
  };
  editor.onDidContentSizeChange(resize);
  resize();
  // The page scrolls and the editor does not, so Monaco cannot keep the caret in view by itself.
  editor.onDidChangeCursorPosition(({ source }) => {
    if (source !== "mouse" && editor.hasTextFocus()) requestAnimationFrame(() => revealCaret(element));
  });
}

function revealCaret(element: HTMLElement | null): void {
  element?.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
}

function moveCaret(editor: Instance, { caret }: EditorFocus): void {
  const model = editor.getModel();
  editor.render(true);
  if (caret && model) {
    const lineNumber = Math.min(caret.line, model.getLineCount());
    editor.setPosition({ lineNumber, column: caret.column ?? model.getLineMaxColumn(lineNumber) });
    editor.revealLine(lineNumber);
  }
  editor.focus();
  requestAnimationFrame(() => revealCaret(editor.getDomNode()));
}
