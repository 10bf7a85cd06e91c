// Turns key presses into commands.

import { attempt } from "../notices/notices.js";
import type { CellModel } from "./cell.js";
import { type Command, commands } from "./commands.js";
import type { NotebookDocument } from "./document.js";

const SEQUENCE_MS = 1000;
let previous = { chord: "", at: 0 };

/** A pause this long ends a burst of typing. */
const PAUSE_MS = 700;
let typedAt = Number.NEGATIVE_INFINITY;

/**
 * Told of each key in a field that may vanish under a person's hands. Should that happen in the middle of a line, the
 * rest of the line is not taken for commands.
 */
export function noteTyping({ key, timeStamp }: KeyboardEvent): void {
  typedAt = key.length === 1 || key === "Backspace" ? timeStamp : Number.NEGATIVE_INFINITY;
}

/** `cell` is undefined in a notebook that has none. */
export function obeyKey(
  event: KeyboardEvent,
  cell: CellModel | undefined,
  notebook: NotebookDocument,
  inEditor = false,
): void {
  if (event.defaultPrevented || event.isComposing || event.key === "Shift") return;
  if (!inEditor && !event.ctrlKey && !event.metaKey && event.timeStamp - typedAt < PAUSE_MS) {
    event.preventDefault();
    noteTyping(event);
    return;
  }
  const found = commandFor(event, inEditor);
  if (!found) return;
  event.preventDefault();
  attempt(() => (cell ? found.run(cell, notebook) : found.runWithoutCell?.(notebook)));
}

/** The command that this key press means, if any. A Mac's Command key stands for Ctrl. */
function commandFor(event: KeyboardEvent, inEditor: boolean): Command | undefined {
  // With Shift held, the minus key gives an underscore.
  const key = event.key.length === 1 ? event.key.toUpperCase().replace("_", "-") : event.key;
  const chord = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift", key]
    .filter(Boolean)
    .join("+");
  const sequence = !event.repeat && event.timeStamp - previous.at < SEQUENCE_MS ? `${previous.chord} ${chord}` : chord;
  const found = Object.values(commands).find(
    (it) => (it.inEditor || !inEditor) && (it.keys.includes(chord) || it.keys.includes(sequence)),
  );
  previous = { chord: found || inEditor ? "" : chord, at: event.timeStamp };
  return found;
}
