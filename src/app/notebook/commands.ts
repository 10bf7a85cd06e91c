// What can be done to a cell. Its menu, the keyboard and the list of shortcuts all come from this table.

import type { Cell } from "sandtab/notebook";
import { attempt, notify } from "../notices/notices.js";
import type { CellModel } from "./cell.js";
import type { NotebookDocument } from "./document.js";

export interface Command {
  label: string;
  /** Two with a space between are pressed in turn. */
  keys: string[];
  /** It also works while typing in the cell. */
  inEditor?: boolean;
  run(cell: CellModel, notebook: NotebookDocument): unknown;
}

let clipboard: Cell | undefined;

function command(label: string, keys: string[], run: Command["run"], inEditor?: boolean): Command {
  return { label, keys, run, inEditor };
}

function runInPlace(cell: CellModel, { cells, runner }: NotebookDocument): void {
  runner.run([cell]);
  if (cell.type.value === "markdown") cells.focus(cell);
}

function runAndAdd(cell: CellModel, { cells, runner }: NotebookDocument): void {
  runner.run([cell]);
  cells.add(cells.indexOf(cell) + 1, "code");
}

function runAndAdvance(cell: CellModel, notebook: NotebookDocument): void {
  const next = notebook.cells.neighbour(cell, 1);
  if (!next) {
    runAndAdd(cell, notebook);
    return;
  }
  notebook.runner.run([cell]);
  notebook.cells.focus(next);
}

function remove(cell: CellModel, { cells, runner }: NotebookDocument): void {
  if (runner.current.value === cell) runner.stop();
  cells.remove(cell);
  notify({ text: "Cell deleted.", action: { label: "Undo", run: () => cells.undoRemove() } });
}

function copy(cell: CellModel): void {
  clipboard = cell.data.value;
}

function cut(cell: CellModel, { cells }: NotebookDocument): void {
  copy(cell);
  cells.remove(cell);
}

function paste(cell: CellModel, { cells }: NotebookDocument): void {
  if (clipboard) cells.addCopy(cells.indexOf(cell) + 1, clipboard);
}

async function saveNow(_cell: CellModel, notebook: NotebookDocument): Promise<void> {
  await notebook.save();
  if (!notebook.autosave.failure.value) notify({ text: "All saved." });
}

export const commands = {
  runAndAdvance: command("Run and move on", ["Shift+Enter"], runAndAdvance, true),
  run: command("Run cell", ["Ctrl+Enter"], runInPlace, true),
  runAndAdd: command("Run and add a cell", ["Alt+Enter"], runAndAdd, true),
  edit: command("Edit cell", ["Enter"], (cell, { cells }) => cells.focus(cell, { on: "editor" })),
  leave: command("Leave the editor", ["Escape"], (cell, { cells }) => cells.focus(cell), true),
  previous: command("Previous cell", ["ArrowUp", "K"], (cell, { cells }) => cells.focus(cells.neighbour(cell, -1))),
  next: command("Next cell", ["ArrowDown", "J"], (cell, { cells }) => cells.focus(cells.neighbour(cell, 1))),
  addAbove: command("Add a cell above", ["A"], (cell, { cells }) =>
    cells.add(cells.indexOf(cell), "code", { on: "cell" }),
  ),
  addBelow: command("Add a cell below", ["B"], (cell, { cells }) =>
    cells.add(cells.indexOf(cell) + 1, "code", { on: "cell" }),
  ),
  moveUp: command("Move up", ["Alt+ArrowUp"], (cell, { cells }) => cells.move(cell, -1)),
  moveDown: command("Move down", ["Alt+ArrowDown"], (cell, { cells }) => cells.move(cell, 1)),
  remove: command("Delete cell", ["D D"], remove),
  undoRemove: command("Undo delete", ["Z"], (_cell, { cells }) => cells.undoRemove()),
  cut: command("Cut cell", ["X"], cut),
  copy: command("Copy cell", ["C"], copy),
  paste: command("Paste cell below", ["V"], paste),
  toCode: command("Change to code", ["Y"], (cell) => cell.setType("code")),
  toMarkdown: command("Change to Markdown", ["M"], (cell) => cell.setType("markdown")),
  toRaw: command("Change to raw text", ["R"], (cell) => cell.setType("raw")),
  stop: command("Stop", ["I I"], (_cell, notebook) => notebook.stop()),
  save: command("Save now", ["Ctrl+S"], saveNow, true),
};

const SEQUENCE_MS = 1000;
let previous = { chord: "", at: 0 };

export function obeyKey(event: KeyboardEvent, cell: CellModel, notebook: NotebookDocument, inEditor = false): void {
  const found = event.defaultPrevented || event.isComposing ? undefined : commandFor(event, inEditor);
  if (!found) return;
  event.preventDefault();
  attempt(() => found.run(cell, notebook));
}

/** The command that this key press means, if any. A Mac's Command key stands for Ctrl. */
function commandFor(event: KeyboardEvent, inEditor: boolean): Command | undefined {
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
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

export function keysLabel({ keys: [keys = ""] }: Command): string {
  return keys.replace("ArrowUp", "↑").replace("ArrowDown", "↓").replace("Escape", "Esc");
}
