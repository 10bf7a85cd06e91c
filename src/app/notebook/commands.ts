// What can be done to the selected cells. Their menu, the keyboard, the palette and the list of shortcuts all come from this table.

import { batch } from "@preact/signals";
import { openFind } from "../find/opening.js";
import { notify } from "../notices/notices.js";
import { fold, foldOrAscend, makeHeading, toggleOutline, unfoldOrDescend } from "../outline/commands.js";
import type { MenuItem } from "../ui/menu.js";
import type { CellModel } from "./cell.js";
import type { CellList } from "./cell-list.js";
import type { NotebookDocument } from "./document.js";
import * as editing from "./editing.js";
import { askToRestart } from "./restart.js";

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

function command(label: string, keys: string[], run: Command["run"], inEditor?: boolean): Command {
  return { label, keys, run, inEditor };
}

/** A command that needs no cell. */
function onNotebook(label: string, keys: string[], run: (notebook: NotebookDocument) => unknown): Command {
  return { label, keys, run: (_cell, notebook) => run(notebook), runWithoutCell: run };
}

/** A command on all the selected cells. */
function onSelection(label: string, keys: string[], run: (notebook: NotebookDocument) => unknown): Command {
  return command(label, keys, (_cell, notebook) => run(notebook));
}

/** A command that stretches the selection to another cell. */
function extending(label: string, keys: string[], to: (cells: CellList, cell: CellModel) => CellModel | undefined) {
  return command(label, keys, (cell, { cells }) => cells.extendTo(to(cells, cell)));
}

/** A command that puts cells in, above the selection or below it. */
function inserting(
  label: string,
  keys: string[],
  at: "start" | "end",
  put: (cells: CellList, index: number) => void,
): Command {
  return {
    label,
    keys,
    run: (_cell, { cells }) => put(cells, cells.span.value[at]),
    runWithoutCell: ({ cells }) => put(cells, 0),
  };
}

function addCode(cells: CellList, index: number): void {
  cells.add(index, "code", { on: "cell" });
}

function runInPlace(cell: CellModel, { cells, runner }: NotebookDocument): void {
  runner.run(cells.selection.value);
  if (cell.type.value === "markdown") cells.extendTo(cell);
}

function runAndAdd(_cell: CellModel, { cells, runner }: NotebookDocument): void {
  runner.run(cells.selection.value);
  cells.add(cells.span.value.end, "code");
}

function runAndAdvance(cell: CellModel, notebook: NotebookDocument): void {
  const { cells, runner } = notebook;
  const next = cells.neighbour(cells.selection.value.at(-1) ?? cell, 1);
  if (!next) {
    runAndAdd(cell, notebook);
    return;
  }
  runner.run(cells.selection.value);
  cells.focus(next);
}

function step(cell: CellModel, { language, runner }: NotebookDocument): void {
  if (language === "python") runner.run([cell], { steps: true });
  else notify({ text: "Only Python can be stepped through." });
}

function runAbove({ cells, runner }: NotebookDocument): void {
  runner.run(cells.all.value.slice(0, cells.span.value.start));
}

function runBelow({ cells, runner }: NotebookDocument): void {
  runner.run(cells.all.value.slice(cells.span.value.start));
}

function selectAll({ cells }: NotebookDocument): void {
  cells.extendTo(cells.all.value.at(-1), cells.all.value[0]);
}

function toggleOutputs(cell: CellModel, { cells }: NotebookDocument): void {
  const hides = !cell.hidesOutputs.value;
  batch(() => {
    for (const each of cells.selection.value) each.setOutputsHidden(hides);
  });
}

function toggleCode(cell: CellModel, { cells }: NotebookDocument): void {
  const hides = !cell.hidesCode.value;
  batch(() => {
    for (const each of cells.selection.value) each.setCodeHidden(hides);
  });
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
  runAll: onSelection("Run all", [], ({ cells, runner }) => runner.run(cells.all.value)),
  step: command("Step", ["Ctrl+Shift+Enter"], step, true),
  runAbove: onSelection("Run all above", [], runAbove),
  runBelow: onSelection("Run this and all below", [], runBelow),
  runStale: onSelection("Run stale cells", [], async (it) => (await import("../stale/run-stale.js")).runStale(it)),
  undoRun: onNotebook("Undo last run", ["U U"], async (it) => (await import("../undo/undo-run.js")).undoRun(it)),
  edit: command("Edit cell", ["Enter"], (cell, { cells }) => cells.focus(cell, { on: "editor" })),
  leave: command("Leave the editor", ["Escape"], (cell, { cells }) => cells.focus(cell), true),
  previous: command("Previous cell", ["ArrowUp", "K"], (cell, { cells }) => cells.focus(cells.neighbour(cell, -1))),
  next: command("Next cell", ["ArrowDown", "J"], (cell, { cells }) => cells.focus(cells.neighbour(cell, 1))),
  extendUp: extending("Select above too", ["Shift+ArrowUp", "Shift+K"], (cells, cell) => cells.neighbour(cell, -1)),
  extendDown: extending("Select below too", ["Shift+ArrowDown", "Shift+J"], (cells, cell) => cells.neighbour(cell, 1)),
  extendToFirst: extending("Select to the top", ["Shift+Home"], (cells) => cells.all.value[0]),
  extendToLast: extending("Select to the end", ["Shift+End"], (cells) => cells.all.value.at(-1)),
  selectAll: onSelection("Select all cells", ["Ctrl+A"], selectAll),
  addAbove: inserting("Add a cell above", ["A"], "start", addCode),
  addBelow: inserting("Add a cell below", ["B"], "end", addCode),
  moveUp: onSelection("Move up", ["Ctrl+Shift+ArrowUp", "Alt+ArrowUp"], ({ cells }) => cells.stepSelection(-1)),
  moveDown: onSelection("Move down", ["Ctrl+Shift+ArrowDown", "Alt+ArrowDown"], ({ cells }) => cells.stepSelection(1)),
  split: command("Split at the caret", ["Ctrl+Shift+-"], editing.split, true),
  merge: command("Merge cells", ["Shift+M", "Ctrl+Shift+M"], (cell, notebook) => editing.merge(cell, notebook, 1)),
  mergeAbove: command("Merge with above", ["Ctrl+Backspace"], (cell, notebook) => editing.merge(cell, notebook, -1)),
  remove: onSelection("Delete cell", ["D D"], editing.remove),
  undo: onNotebook("Undo cell change", ["Z"], ({ cells }) => cells.undo()),
  redo: onNotebook("Redo cell change", ["Shift+Z"], ({ cells }) => cells.redo()),
  cut: onSelection("Cut cell", ["X"], editing.cut),
  copy: onSelection("Copy cell", ["C"], editing.copy),
  paste: inserting("Paste below", ["V"], "end", editing.paste),
  pasteAbove: inserting("Paste above", ["Shift+V"], "start", editing.paste),
  duplicate: onSelection("Duplicate cell", [], editing.duplicate),
  toCode: onSelection("Change to code", ["Y"], (notebook) => editing.convert(notebook, "code")),
  toMarkdown: onSelection("Change to Markdown", ["M"], (notebook) => editing.convert(notebook, "markdown")),
  toRaw: onSelection("Change to raw text", ["R"], (notebook) => editing.convert(notebook, "raw")),
  toggleOutputs: command("Hide or show output", ["O"], toggleOutputs),
  toggleCode: command("Hide or show code", ["Shift+O"], toggleCode),
  clearOutputs: onSelection("Clear output", [], ({ cells }) => cells.clearOutputs(cells.selection.value)),
  find: onNotebook("Find and replace", ["Ctrl+F", "F"], ({ cells }) => openFind(cells.selected.value, true)),
  outline: onNotebook("Outline", ["Ctrl+Shift+K"], toggleOutline),
  fold: command("Fold, or go to the heading", ["ArrowLeft"], (cell, { cells }) => foldOrAscend(cell, cells)),
  unfold: command("Unfold, or go to the next heading", ["ArrowRight"], (cell, { cells }) =>
    unfoldOrDescend(cell, cells),
  ),
  foldAll: onSelection("Fold all sections", ["Ctrl+Shift+ArrowLeft"], ({ cells }) =>
    fold(cells, cells.all.value, true),
  ),
  unfoldAll: onSelection("Unfold all sections", ["Ctrl+Shift+ArrowRight"], ({ cells }) =>
    fold(cells, cells.all.value, false),
  ),
  ...Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((level) => [
      `heading${level}`,
      command(`Change to heading ${level}`, [`${level}`], (cell) => makeHeading(cell, level)),
    ]),
  ),
  restart: onNotebook("Restart", ["0 0"], askToRestart),
  stop: onNotebook("Stop", ["I I"], (notebook) => notebook.stop()),
  save: { ...onNotebook("Save now", ["Ctrl+S"], saveNow), inEditor: true },
};

/** The command as a menu or the palette offers it, for whatever is selected when it is chosen. */
export function menuItemOf(command: Command, notebook: NotebookDocument): MenuItem {
  const { selected, marked } = notebook.cells;
  const { size } = marked.value;
  return {
    label:
      size > 0 ? command.label.replace(/(?<=^(Run|Delete|Cut|Copy|Duplicate) )cell$/, `${size} cells`) : command.label,
    keys: keysLabel(command),
    disabled: !selected.value && !command.runWithoutCell,
    action: () => (selected.value ? command.run(selected.value, notebook) : command.runWithoutCell?.(notebook)),
  };
}

const KEY_SIGNS: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
};

export function keysLabel({ keys: [keys = ""] }: Command): string {
  return keys.replace(/Arrow\w+|Escape/, (name) => KEY_SIGNS[name] ?? name);
}
