// The menus of a notebook's toolbar. The palette lists their items too.

import {
  BookOpen,
  Download,
  Eraser,
  FastForward,
  FileClock,
  GitFork,
  History,
  Keyboard,
  Printer,
  Redo2,
  RotateCcw,
  Search,
  SquareTerminal,
  TableOfContents,
  Trash2,
  Undo2,
} from "lucide";
import { languages } from "../../protocol/languages.js";
import { showNotebookHistory } from "../history/open.js";
import { navigate } from "../navigation/route.js";
import { commands, menuItemOf } from "../notebook/commands.js";
import type { NotebookDocument } from "../notebook/document.js";
import { forkNotebook } from "../notebook/library.js";
import { askToRestart } from "../notebook/restart.js";
import { notify } from "../notices/notices.js";
import { askToDeleteNotebook } from "../panels/notebooks.js";
import { printNotebook } from "../report/printing.js";
import { toggleTerminal } from "../terminal/opening.js";
import { downloadHtml, downloadIpynb, downloadScript } from "../transfer/export.js";
import type { MenuItem } from "../ui/menu.js";
import { showShortcuts } from "./shortcuts.js";

export function runMenu(notebook: NotebookDocument): MenuItem[][] {
  const runAll = (pastErrors = false) => notebook.runner.run(notebook.cells.all.value, { pastErrors });
  return [
    [
      { label: "Run all, past errors", icon: FastForward, action: () => runAll(true) },
      { label: "Restart and run all", icon: RotateCcw, action: async () => (await askToRestart(notebook)) && runAll() },
    ],
    [commands.runAbove, commands.runBelow, commands.runStale].map((command) => menuItemOf(command, notebook)),
  ];
}

export function notebookMenu(notebook: NotebookDocument): MenuItem[][] {
  const { id, cells, isForking, language } = notebook;
  return [
    [
      { ...menuItemOf(commands.find, notebook), icon: Search },
      { ...menuItemOf(commands.outline, notebook), icon: TableOfContents },
      { label: "Terminal", icon: SquareTerminal, keys: "Ctrl+`", action: toggleTerminal },
      { label: "Reading view", icon: BookOpen, action: () => navigate({ view: "notebook", id, as: "report" }) },
    ],
    [
      { ...menuItemOf(commands.undoRun, notebook), icon: History },
      { ...menuItemOf(commands.restart, notebook), icon: RotateCcw },
      { label: "Fork, with its variables", icon: GitFork, disabled: isForking.value, action: () => fork(notebook) },
    ],
    [
      { ...menuItemOf(commands.undo, notebook), icon: Undo2, disabled: !cells.done.last },
      { ...menuItemOf(commands.redo, notebook), icon: Redo2, disabled: !cells.undone.last },
      { label: "Clear all outputs", icon: Eraser, action: () => cells.clearOutputs() },
    ],
    [
      { label: "History", icon: FileClock, action: () => showNotebookHistory(notebook) },
      { label: "Download as .ipynb", icon: Download, action: () => downloadIpynb(notebook) },
      { label: `Download as .${languages[language].extensions[0]}`, action: () => downloadScript(notebook) },
      { label: "Download as HTML", action: () => downloadHtml(notebook, { code: true }) },
      { label: "Download a report, without code", action: () => downloadHtml(notebook, { code: false }) },
      { label: "Print", icon: Printer, keys: "Ctrl+P", action: () => printNotebook(notebook) },
    ],
    [
      { label: "Keyboard shortcuts", icon: Keyboard, keys: "H", action: showShortcuts },
      { label: "Delete notebook", icon: Trash2, action: () => askToDeleteNotebook(notebook.entry.value) },
    ],
  ];
}

async function fork(notebook: NotebookDocument): Promise<void> {
  notebook.isForking.value = true;
  if (notebook.isRunning.value) notify({ text: "The fork will open when the running cell has ended." });
  try {
    await forkNotebook(notebook);
  } finally {
    notebook.isForking.value = false;
  }
}
