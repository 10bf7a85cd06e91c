// What can be done to a cell. Its menu, the keyboard and the list of shortcuts all come from this table.

import type { Cell } from "sandtab/notebook";
import { notify } from "../notices/notices.js";
import type { CellModel } from "./cell.js";
import type { CellList } from "./cell-list.js";
import type { NotebookDocument } from "./document.js";

export interface Command {
  label: string;
  /** Two with a space between are pressed in turn. */
  keys: string[];
  /** It also works while typing in the cell. */
  inEditor?: boolean;
  run(cell: CellModel, notebook: NotebookDocument): unknown;
  /** What it does in a notebook that has no cells. */
  runWithoutCell?(notebook: NotebookDocument): unknown;
}

let clipboard: Cell | undefined;

function command(label: string, keys: string[], run: Command["run"], inEditor?: boolean): Command {
  return { label, keys, run, inEditor };
}

/** A command that needs no cell. */
function onNotebook(label: string, keys: string[], run: (notebook: NotebookDocument) => unknown): Command {
  return { label, keys, run: (_cell, notebook) => run(notebook), runWithoutCell: run };
}

/** A command that puts a cell in, `step` places below the selected one. */
function inserting(label: string, keys: string[], step: 0 | 1, put: (cells: CellList, index: number) => void): Command {
  return {
    label,
    keys,
    run: (cell, { cells }) => put(cells, cells.indexOf(cell) + step),
    runWithoutCell: ({ cells }) => put(cells, 0),
  };
}

function addCode(cells: CellList, index: number): void {
  cells.add(index, "code", { on: "cell" });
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
  runner.stopCell(cell);
  cells.remove(cell);
  notify({ text: "Cell deleted.", action: { label: "Undo", run: () => cells.undoRemove() } });
}

function copy(cell: CellModel): void {
  clipboard = cell.data.value;
}

function cut(cell: CellModel, { cells, runner }: NotebookDocument): void {
  copy(cell);
  runner.stopCell(cell);
  cells.remove(cell);
}

function paste(cells: CellList, index: number): void {
  if (clipboard) cells.addCopy(index, clipboard);
}

const SAVE_NOTICES = {
  saved: "All saved.",
  running: "Cells and output are saved. What the running code does to variables is saved only once it ends.",
  unsaved: "Cells and output are saved, but not the latest values of the variables.",
};

async function saveNow(notebook: NotebookDocument): Promise<void> {
  const variables = await notebook.save();
  if (!notebook.autosave.failure.value) notify({ text: SAVE_NOTICES[variables] });
}

export const commands = {
  runAndAdvance: command("Run and move on", ["Shift+Enter"], runAndAdvance, true),
  run: command("Run cell", ["Ctrl+Enter"], runInPlace, true),
  runAndAdd: command("Run and add a cell", ["Alt+Enter"], runAndAdd, true),
  edit: command("Edit cell", ["Enter"], (cell, { cells }) => cells.focus(cell, { on: "editor" })),
  leave: command("Leave the editor", ["Escape"], (cell, { cells }) => cells.focus(cell), true),
  previous: command("Previous cell", ["ArrowUp", "K"], (cell, { cells }) => cells.focus(cells.neighbour(cell, -1))),
  next: command("Next cell", ["ArrowDown", "J"], (cell, { cells }) => cells.focus(cells.neighbour(cell, 1))),
  addAbove: inserting("Add a cell above", ["A"], 0, addCode),
  addBelow: inserting("Add a cell below", ["B"], 1, addCode),
  moveUp: command("Move up", ["Alt+ArrowUp"], (cell, { cells }) => cells.move(cell, -1)),
  moveDown: command("Move down", ["Alt+ArrowDown"], (cell, { cells }) => cells.move(cell, 1)),
  remove: command("Delete cell", ["D D"], remove),
  undoRemove: onNotebook("Undo delete", ["Z"], ({ cells }) => cells.undoRemove()),
  cut: command("Cut cell", ["X"], cut),
  copy: command("Copy cell", ["C"], copy),
  paste: inserting("Paste cell below", ["V"], 1, paste),
  toCode: command("Change to code", ["Y"], (cell) => cell.setType("code")),
  toMarkdown: command("Change to Markdown", ["M"], (cell) => cell.setType("markdown")),
  toRaw: command("Change to raw text", ["R"], (cell) => cell.setType("raw")),
  stop: onNotebook("Stop", ["I I"], (notebook) => notebook.stop()),
  save: { ...onNotebook("Save now", ["Ctrl+S"], saveNow), inEditor: true },
};

export function keysLabel({ keys: [keys = ""] }: Command): string {
  return keys.replace("ArrowUp", "↑").replace("ArrowDown", "↓").replace("Escape", "Esc");
}
