import { useLayoutEffect, useRef } from "preact/hooks";
import type { Focus } from "../notebook/cell.js";
import { monaco } from "./load.js";
import type { Completer, Instance } from "./monaco.js";

type EditorFocus = Extract<Focus, { on: "editor" }>;

export interface EditorProps {
  owner: object;
  label: string;
  language: string;
  value: string;
  onChange(value: string): void;
  /** A cell's editor is as tall as its text; a file's fills the page and numbers its lines. */
  fit: "text" | "page";
  complete?: Completer;
  focus?: EditorFocus;
  onFocused?(): void;
  /** The caret was asked to go past the first or last line. */
  onLeave?(step: 1 | -1): void;
}

/** Past this a cell scrolls inside, since Monaco draws every line that fits. */
export const MOST_LINES = 200;
const MOST_HEIGHT = MOST_LINES * 20 + 20;

/** Monaco, or a text area until that has loaded. */
export function Editor(props: EditorProps) {
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!props.focus || !area.current) return;
    area.current.focus();
    props.onFocused?.();
  }, [props.focus]);

  if (monaco.value) {
    const caret = area.current?.matches(":focus") ? area.current.selectionStart : undefined;
    return <MonacoEditor key={props.language} {...props} library={monaco.value} inheritedCaret={caret} />;
  }
  return (
    <textarea
      ref={area}
      class={`editor plain fit-${props.fit}`}
      aria-label={props.label}
      value={props.value}
      rows={Math.min(MOST_LINES, props.value.split("\n").length)}
      wrap="off"
      spellcheck={false}
      autocapitalize="off"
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
      ...props,
      options: {
        ariaLabel: props.label,
        lineNumbers: fit === "page" ? "on" : "off",
        wordWrap: language === "markdown" ? "on" : "off",
      },
    });
    instance.current = editor;
    editor.onDidChangeModelContent(() =>
      latest.current.onChange(editor.getValue({ preserveBOM: true, lineEnding: "" })),
    );
    editor.onKeyDown((event) => handleKey(editor, event.browserEvent, latest.current));
    if (fit === "text") growWithText(editor, element);
    const position = props.inheritedCaret !== undefined && editor.getModel()?.getPositionAt(props.inheritedCaret);
    if (position) {
      editor.setPosition(position);
      editor.focus();
    }
    return () => editor.dispose();
  }, [owner]);

  useLayoutEffect(() => {
    if (instance.current) library.setText(instance.current, value);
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

function moveCaret(editor: Instance, { line, point }: EditorFocus): void {
  const model = editor.getModel();
  editor.render(true);
  const clicked = point && editor.getTargetAtClientPoint(point.x, point.y)?.position;
  if (clicked) editor.setPosition(clicked);
  else if (line && model) {
    const lineNumber = Math.min(line, model.getLineCount());
    editor.setPosition({ lineNumber, column: model.getLineMaxColumn(lineNumber) });
    editor.revealLine(lineNumber);
  }
  editor.focus();
  requestAnimationFrame(() => revealCaret(editor.getDomNode()));
}

function handleKey(editor: Instance, event: KeyboardEvent, { complete, onLeave }: EditorProps): void {
  const [selection, model] = [editor.getSelection(), editor.getModel()];
  const hasModifier = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
  const isSuggesting = editor.getDomNode()?.querySelector(".suggest-widget.visible");
  if (!selection?.isEmpty() || !model || hasModifier || isSuggesting || event.isComposing) return;
  const { lineNumber, column } = selection.getPosition();
  const top = editor.getTopForPosition(lineNumber, column);
  const lastLine = model.getLineCount();

  if (event.key === "Tab" && complete && /[\w.]/.test(model.getLineContent(lineNumber).charAt(column - 2))) {
    editor.trigger("keyboard", "editor.action.triggerSuggest", {});
  } else if (event.key === "ArrowUp" && onLeave && top === editor.getTopForPosition(1, 1)) {
    onLeave(-1);
  } else if (
    event.key === "ArrowDown" &&
    onLeave &&
    top === editor.getTopForPosition(lastLine, model.getLineMaxColumn(lastLine))
  ) {
    onLeave(1);
  } else return;
  event.preventDefault();
  event.stopPropagation();
}
