import {
  ChevronDown,
  Download,
  Ellipsis,
  Eraser,
  FastForward,
  GitFork,
  Keyboard,
  Play,
  RotateCcw,
  Share2,
  Square,
  Trash2,
  Undo2,
} from "lucide";
import { renameNotebook } from "../files/move.js";
import { panel } from "../navigation/route.js";
import type { NotebookDocument } from "../notebook/document.js";
import { forkNotebook } from "../notebook/library.js";
import { MAX_NAME_CHARS } from "../notebook/names.js";
import { attempt, notify } from "../notices/notices.js";
import { contextStates } from "../panels/contexts.js";
import { askToDeleteNotebook } from "../panels/notebooks.js";
import { downloadHtml, downloadIpynb, downloadScript } from "../transfer/export.js";
import { Button, Dot } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { languages } from "../ui/languages.js";
import { Menu } from "../ui/menu.js";
import { showShareDialog } from "./share-dialog.js";
import { showShortcuts } from "./shortcuts.js";

export function NotebookToolbar({ notebook }: { notebook: NotebookDocument }) {
  const { cells, runner } = notebook;
  const state = notebook.isStarting.value ? "starting" : notebook.contextInfo.value?.state;
  const { label: language, extension } = languages[notebook.language];
  const runAll = (pastErrors = false) => runner.run(cells.all.value, { pastErrors });

  async function restart(): Promise<boolean> {
    const text = "Every variable is cleared. Cells, outputs and files stay.";
    if (!(await confirm({ title: `Restart ${language}?`, text, action: "Restart" }))) return false;
    await notebook.restart();
    notify({ text: `${language} has restarted.` });
    return true;
  }

  async function fork(): Promise<void> {
    notebook.isForking.value = true;
    if (notebook.isRunning.value) notify({ text: "The fork will open when the running cell has ended." });
    try {
      await forkNotebook(notebook);
    } finally {
      notebook.isForking.value = false;
    }
  }

  return (
    <>
      <NameField notebook={notebook} />
      <button
        type="button"
        class="button context-button"
        title="Show contexts"
        onClick={() => {
          panel.value = "contexts";
        }}
      >
        <Dot tone={state ? contextStates[state].tone : "off"} />
        <span>
          {language}
          {state && ` · ${contextStates[state].label}`}
        </span>
      </button>
      <div class="split-button">
        <Button look="primary" icon={Play} label="Run all" onClick={({ detail }) => detail > 1 || runAll()} />
        <Menu
          look="icon"
          icon={ChevronDown}
          label="More ways to run"
          groups={[
            [
              { label: "Run all, past errors", icon: FastForward, action: () => runAll(true) },
              { label: "Restart and run all", icon: RotateCcw, action: async () => (await restart()) && runAll() },
            ],
          ]}
        />
      </div>
      <Button
        look="collapsing"
        icon={Square}
        label="Stop"
        keys="I I"
        disabled={!notebook.isRunning.value}
        action={() => notebook.stop()}
      />
      <Button look="collapsing" icon={Share2} label="Share" action={() => showShareDialog(notebook)} />
      <Menu
        look="icon"
        icon={Ellipsis}
        label="More for this notebook"
        groups={[
          [
            { label: "Restart", icon: RotateCcw, action: restart },
            { label: "Fork, with its variables", icon: GitFork, disabled: notebook.isForking.value, action: fork },
          ],
          [
            {
              label: "Undo delete",
              icon: Undo2,
              keys: "Z",
              disabled: cells.deletions.value.length === 0,
              action: () => cells.undoRemove(),
            },
            { label: "Clear all outputs", icon: Eraser, action: () => cells.clearOutputs() },
          ],
          [
            { label: "Download as .ipynb", icon: Download, action: () => downloadIpynb(notebook) },
            { label: `Download as .${extension}`, action: () => downloadScript(notebook) },
            { label: "Download as HTML", action: () => downloadHtml(notebook) },
          ],
          [
            { label: "Keyboard shortcuts", icon: Keyboard, action: showShortcuts },
            { label: "Delete notebook", icon: Trash2, action: () => askToDeleteNotebook(notebook.entry.value) },
          ],
        ]}
      />
    </>
  );
}

function NameField({ notebook }: { notebook: NotebookDocument }) {
  const { name } = notebook.entry.value;
  async function rename(input: HTMLInputElement): Promise<void> {
    await attempt(() => renameNotebook(notebook, input.value));
    input.value = notebook.entry.value.name;
  }
  return (
    <input
      // Uncontrolled, so that a render in mid-word cannot put the old name back.
      key={name}
      class="title"
      aria-label="Notebook name"
      defaultValue={name}
      maxLength={MAX_NAME_CHARS}
      onChange={(event) => rename(event.currentTarget)}
    />
  );
}
