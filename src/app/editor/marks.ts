// Marks and reveals places in the text of an owner's editor, without moving its caret or taking the keyboard.

import { editor, Range } from "monaco-editor/editor";
import type { Caret } from "./caret.js";

export const liveEditors = new WeakMap<object, editor.IStandaloneCodeEditor>();

/** The marks are in order, and offsets count one for a line end. Gives what takes the marks away. */
export function markIn(owner: object, marks: { start: number; end: number; className: string }[]): () => void {
  const model = liveEditors.get(owner)?.getModel();
  if (!model) return () => {};
  const lines = model.getLinesContent();
  let [line, lineStart] = [0, 0];
  const positionOf = (offset: number) => {
    for (let text = lines[line]; text !== undefined && offset > lineStart + text.length; text = lines[++line]) {
      lineStart += text.length + 1;
    }
    return { lineNumber: line + 1, column: offset - lineStart + 1 };
  };
  const decorations = marks.map(({ start, end, className }) => ({
    range: Range.fromPositions(positionOf(start), positionOf(end)),
    options: { className },
  }));
  const ids = model.deltaDecorations([], decorations);
  return () => void (model.isDisposed() || model.deltaDecorations(ids, []));
}

/** Scrolls within the editor. Gives what tells where on the screen the place is. */
export function revealIn(owner: object, { line, column }: Required<Caret>) {
  const instance = liveEditors.get(owner);
  const element = instance?.getDomNode();
  if (!instance || !element) return;
  const position = { lineNumber: line, column };
  instance.revealPosition(position, editor.ScrollType.Immediate);
  return () => {
    const [frame, inside] = [element.getBoundingClientRect(), instance.getScrolledVisiblePosition(position)];
    return { top: frame.top + (inside?.top ?? 0), left: frame.left };
  };
}
