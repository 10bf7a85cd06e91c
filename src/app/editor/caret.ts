/** A place in a text, counted from 1. Without a column it is the end of the line. */
export interface Caret {
  line: number;
  column?: number;
}

const TAB_SIZE = 4;

export function offsetOf({ line, column = Number.POSITIVE_INFINITY }: Caret, text: string): number {
  const lines = text.split("\n").slice(0, line);
  const last = lines.pop() ?? "";
  return lines.reduce((offset, it) => offset + it.length + 1, Math.min(column - 1, last.length));
}

export function caretOf(offset: number, text: string): Required<Caret> {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: (lines.at(-1) ?? "").length + 1 };
}

/** The place in `source` that is under a point of the `StillCode` that shows it. */
export function caretAtPoint(still: Element, source: string, x: number, y: number): Caret | undefined {
  // Safari has only the older of the two.
  const position = document.caretPositionFromPoint?.(x, y);
  const range = position ? undefined : document.caretRangeFromPoint?.(x, y);
  const node = position?.offsetNode ?? range?.startContainer;
  if (!node || !still.contains(node)) return;
  const before = new Range();
  before.setStart(still, 0);
  before.setEnd(node, position?.offset ?? range?.startOffset ?? 0);
  // Coloured code has <br> for line ends, and spaces for tabs.
  const copy = before.cloneContents();
  for (const lineEnd of copy.querySelectorAll("br")) lineEnd.replaceWith("\n");
  const shown = copy.textContent.split("\n");
  const width = [...(shown.at(-1) ?? "")].reduce(widthAfter, 0);
  const line = source.split(/\r\n?|\n/)[shown.length - 1];
  if (line === undefined) return { line: shown.length };
  let [column, reached] = [1, 0];
  for (const char of line) {
    if (reached >= width) break;
    reached = widthAfter(reached, char);
    column += char.length;
  }
  return { line: shown.length, column };
}

function widthAfter(width: number, char: string): number {
  return width + (char === "\t" ? TAB_SIZE - (width % TAB_SIZE) : 1);
}
