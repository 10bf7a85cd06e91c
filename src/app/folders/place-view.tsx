import { FolderX, Globe, HardDrive } from "lucide";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { keepDeleted } from "../history/deleting.js";
import { navigate, panel } from "../navigation/route.js";
import { forgetNotebook, notebooks } from "../notebook/library.js";
import { DEFAULT_WORKSPACE } from "../notebook/names.js";
import { createNotebookAmong } from "../panels/notebooks.js";
import { sandbox } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { isNarrow } from "../settings/settings.js";
import { listNotebooks } from "../storage/notebooks.js";
import { Button, Empty } from "../ui/controls.js";
import { confirm } from "../ui/dialog.js";
import { Page } from "../views/page.js";
import { IN_BROWSER } from "./controls.js";
import { folderAt } from "./folders.js";

/** What fills the page while the Files panel shows a folder on disk, or the browser's own files. */
export function PlaceView({ workspace }: { workspace: string }) {
  const folder = folderAt(workspace);
  if (!folder && workspace !== DEFAULT_WORKSPACE) {
    return (
      <Page title="No such folder">
        <Empty icon={FolderX}>
          <p>This folder is not open in this browser. You can open one in Files.</p>
        </Empty>
      </Page>
    );
  }
  const showFiles = () => {
    panel.value = "files";
  };
  return (
    <Page
      title={folder?.name ?? IN_BROWSER}
      actions={
        folder && <Button look="outline" label="Close folder" action={() => askToClose(workspace, folder.name)} />
      }
    >
      <Empty icon={folder ? HardDrive : Globe}>
        <p>
          {isFolderWorkspace(workspace)
            ? "Notebooks in this folder are saved in it. Their code can read and change all that it holds, and what it deletes or overwrites goes to the bin."
            : "These files are in the browser's storage. Notebooks that are in no folder read and write them."}
        </p>
        <Button look="primary" label="New Python notebook" action={() => createNotebookAmong(workspace, "python")} />
        {(isNarrow.value || panel.value !== "files") && (
          <Button look="outline" label="Show its files" action={showFiles} />
        )}
      </Empty>
    </Page>
  );
}

async function askToClose(workspace: string, name: string): Promise<void> {
  const text =
    "Nothing in it is deleted. Sandtab forgets the folder, with its notebooks' variables and earlier versions.";
  if (!(await confirm({ title: `Close “${name}”?`, text, action: "Close folder" }))) return;
  await saveEverything();
  const inside = (await listNotebooks()).filter((it) => it.workspace === workspace);
  // Edits that never reached the disk would otherwise be lost.
  for (const entry of inside) if (entry.revision !== entry.inStep?.revision) await keepDeleted(entry);
  for (const entry of inside) await forgetNotebook(entry.id);
  await sandbox.deleteWorkspace(workspace);
  navigate(notebooks.value.length > 0 ? { view: "home" } : { view: "files", workspace: DEFAULT_WORKSPACE }, {
    replace: true,
  });
}
