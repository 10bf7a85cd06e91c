import { FolderOpen, FolderX, Globe, HardDrive } from "lucide";
import { useEffect } from "preact/hooks";
import { currentWorkspace } from "../files/current-workspace.js";
import { unwritten } from "../files/notebook-file.js";
import { navigate } from "../navigation/route.js";
import { currentDocument } from "../notebook/library.js";
import { DEFAULT_WORKSPACE, isFromLink } from "../notebook/names.js";
import { notify } from "../notices/notices.js";
import { sandbox } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { Banner, Button } from "../ui/controls.js";
import { Menu } from "../ui/menu.js";
import { canOpenFolders, folderAt, folders, openFolder } from "./folders.js";

export const IN_BROWSER = "In this browser";

/** Chooses whose files are shown. */
export function PlaceMenu() {
  const workspace = currentWorkspace.value;
  if (folders.value.length === 0) {
    return canOpenFolders() ? (
      <Button look="outline" icon={FolderOpen} label="Open a folder" action={openFolder} />
    ) : null;
  }
  const folder = folderAt(workspace);
  const show = (workspace: string) => () => navigate({ view: "files", workspace });
  const places = [
    { label: IN_BROWSER, icon: Globe, action: show(DEFAULT_WORKSPACE) },
    ...folders.value.map((it) => ({ label: it.name, icon: HardDrive, action: show(it.workspace) })),
  ];
  return (
    <Menu
      look="outline"
      icon={folder ? HardDrive : Globe}
      label={folder?.name ?? (isFromLink(workspace) ? "From a link" : IN_BROWSER)}
      title="Choose which files to show"
      groups={[places, [{ label: "Open a folder", icon: FolderOpen, action: openFolder }]]}
    />
  );
}

const begunReading = new Set<string>();

/** Code needs the names of all its files, and this has them ready by the first run. That run reports a failure. */
function readAhead(workspace: string): void {
  if (begunReading.has(workspace)) return;
  begunReading.add(workspace);
  sandbox
    .files(workspace)
    .list()
    .catch(() => {});
}

/** Says when the folder of what is shown is out of reach, or has not taken a notebook's changes. */
export function FolderBanner() {
  const folder = folderAt(currentWorkspace.value);
  useEffect(() => {
    if (folder?.status === "open") readAhead(folder.workspace);
  }, [folder?.workspace, folder?.status]);
  if (!folder) return null;
  const { workspace, name, status } = folder;

  if (status === "open") {
    const problem = unwritten.value.get(currentDocument.value?.id ?? "");
    return problem ? (
      <Banner tone="error" icon={FolderX} actions={<Button look="outline" label="Try again" action={saveEverything} />}>
        <strong>This notebook's file is not up to date.</strong> {problem} Your edits are kept in this browser.
      </Banner>
    ) : null;
  }
  async function reconnect() {
    if ((await sandbox.folders.reconnect(workspace)).status !== "open")
      notify({ text: `“${name}” is still out of reach.` });
  }
  const isMissing = status === "missing";
  return (
    <Banner
      tone="warning"
      icon={FolderX}
      actions={<Button look="outline" label={isMissing ? "Look again" : "Allow"} action={reconnect} />}
    >
      <strong>
        {isMissing ? `“${name}” cannot be found.` : `The browser needs your permission to use “${name}”.`}
      </strong>{" "}
      {isMissing && "Its drive may have been removed, or it was moved or renamed. "}
      Your edits are kept in this browser until it is back.
    </Banner>
  );
}
