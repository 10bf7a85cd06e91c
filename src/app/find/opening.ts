import { batch, signal } from "@preact/signals";
import { toEditorText } from "../editor/line-ends.js";
import { selectedOffsets } from "../editor/selections.js";
import type { CellModel } from "../notebook/cell.js";

/** Where Find was last asked for, which is where it starts to look. Undefined while it is closed. */
export const opening = signal<{ cell?: CellModel; offset: number }>();
export const queryText = signal("");
export const isReplacing = signal(false);

/** Text that is selected in the editor becomes the query. */
export function openFind(cell: CellModel | undefined, withReplace = false): void {
  const isInEditor = Boolean(document.activeElement?.closest(".editor"));
  const [start = 0, end = 0] = (isInEditor && cell && selectedOffsets(cell)) || [];
  const selected = toEditorText(cell?.source.value ?? "").slice(start, end);
  batch(() => {
    if (selected && !selected.includes("\n")) queryText.value = selected;
    if (withReplace || !opening.value) isReplacing.value = withReplace;
    opening.value = { cell, offset: start };
  });
}

/** The letter that was pressed with Ctrl, or with Command on a Mac, where Ctrl+F and Ctrl+H edit text. */
export function commandKeyOf({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): string | undefined {
  return (/^Mac|^iP/.test(navigator.platform) ? metaKey : ctrlKey) && !altKey ? key.toLowerCase() : undefined;
}
