import { ArchiveRestore, FolderOpen, Plus, Trash2 } from "lucide";
import type { Language } from "sandtab";
import { createCell, createNotebook } from "sandtab/notebook";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { languageNames, languages } from "../../protocol/languages.js";
import { examples } from "../examples/index.js";
import { currentWorkspace } from "../files/current-workspace.js";
import { withFileLock, writeCopyBeside } from "../files/notebook-file.js";
import { folderAt } from "../folders/folders.js";
import { showBin } from "../history/open.js";
import { navigate } from "../navigation/route.js";
import {
  currentDocument,
  deleteNotebook,
  type NewEntry,
  notebooks,
  openDocument,
  storeNotebook,
} from "../notebook/library.js";
import { isFromLink, joinPath } from "../notebook/names.js";
import type { NotebookEntry } from "../storage/database.js";
import { pickFiles } from "../transfer/download.js";
import { fromPicker, receive } from "../transfer/receive.js";
import { Age, Button, LanguageMark } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { Menu } from "../ui/menu.js";
import { ExampleList } from "./examples.js";
import { Panel, Row } from "./panel.js";

const emptyNotebook = (language: Language) => ({ ...createNotebook(language), cells: [createCell("code")] });

export async function createNotebookIn(language: Language, entry: NewEntry = { name: "Untitled" }): Promise<void> {
  await showNew(await storeNotebook(emptyNotebook(language), entry));
}

/** In a folder on disk, a notebook is a file from the start. */
export async function createNotebookAmong(workspace: string, language: Language): Promise<void> {
  if (!isFolderWorkspace(workspace)) return createNotebookIn(language);
  const notebook = emptyNotebook(language);
  const store = async () =>
    storeNotebook(notebook, { workspace, ...(await writeCopyBeside(workspace, "", "Untitled", notebook)) });
  await showNew(await withFileLock(store));
}

async function showNew(id: string): Promise<void> {
  const cells = (await openDocument(id))?.cells;
  cells?.focus(cells.selected.value, { on: "editor" });
  navigate({ view: "notebook", id });
}

export async function askToDeleteNotebook(entry: NotebookEntry): Promise<void> {
  const { path } = entry;
  const stay = path ? `So does its file, ${path}. Your other files stay.` : "Your files stay.";
  const files = isFromLink(entry.workspace) ? "So do the files that it has to itself." : stay;
  const text = `It goes to the bin for 30 days, without its variables. ${files}`;
  if (!(await confirm({ title: `Delete “${entry.name}”?`, text, action: "Delete" }))) return;
  if (await (await import("../history/deleting.js")).binNotebook(entry)) await deleteNotebook(entry);
}

export function NotebooksPanel() {
  const open = async () => receive(fromPicker(await pickFiles({ accept: ".ipynb" })));
  const creations = languageNames.map((language) => ({
    label: `${languages[language].label} notebook`,
    action: () => createNotebookIn(language),
  }));
  const folder = folderAt(currentWorkspace.value);
  const inFolder = languageNames.map((language) => ({
    label: `${languages[language].label} notebook in this folder`,
    action: () => createNotebookAmong(currentWorkspace.value, language),
  }));
  return (
    <Panel
      title="Notebooks"
      actions={
        <>
          <Button look="icon" icon={ArchiveRestore} label="Bin" action={showBin} />
          <Button look="icon" icon={FolderOpen} label="Open an .ipynb file" action={open} />
          <Menu look="outline" icon={Plus} label="New" groups={folder ? [inFolder, creations] : [creations]} />
        </>
      }
    >
      <ul aria-label="Your notebooks">
        {notebooks.value.map((entry) => (
          <Row
            key={entry.id}
            lead={<LanguageMark language={entry.language} />}
            name={entry.name}
            detail={
              <>
                <Age of={entry.updatedAt} />
                {isFromLink(entry.workspace) && " · from a link"}
                {entry.path && ` · ${joinPath(folderAt(entry.workspace)?.name ?? "", entry.path)}`}
              </>
            }
            isCurrent={entry.id === currentDocument.value?.id}
            onOpen={() => navigate({ view: "notebook", id: entry.id })}
          >
            <Button
              look="icon"
              icon={Trash2}
              label={`Delete ${entry.name}`}
              action={() => askToDeleteNotebook(entry)}
            />
          </Row>
        ))}
      </ul>
      <ExampleList of={examples} />
    </Panel>
  );
}
