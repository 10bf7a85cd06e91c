import { useComputed, useSignal } from "@preact/signals";
import {
  ArchiveRestore,
  Download,
  Ellipsis,
  File,
  FilePlus,
  Folder,
  FolderOpen,
  FolderUp,
  Pencil,
  Table2,
  Trash2,
  Upload,
} from "lucide";
import { useEffect } from "preact/hooks";
import type { FileInfo } from "sandtab";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { siteSettings } from "../../protocol/site-settings.js";
import { DeletedFiles, markOf, publishedActions, StoreAll, withAbsentFiles } from "../contents/marks.js";
import { currentWorkspace } from "../files/current-workspace.js";
import { MOST_EDITABLE_BYTES } from "../files/open-file.js";
import { PlaceMenu } from "../folders/controls.js";
import { folderAt } from "../folders/folders.js";
import { useListing } from "../folders/listing.js";
import { showBin } from "../history/open.js";
import { route } from "../navigation/route.js";
import { currentDocument } from "../notebook/library.js";
import { openFile } from "../notebook/links.js";
import { baseName, DEFAULT_WORKSPACE, isFromLink } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";
import { coalesce } from "../storage/coalesce.js";
import { isTableFile, VIEW_AS_TABLE, viewFile } from "../table/open.js";
import { pickFiles } from "../transfer/download.js";
import { fromPicker, receive } from "../transfer/receive.js";
import { Button, Empty, Icon } from "../ui/controls.js";
import { count, formatBytes } from "../ui/format.js";
import { Menu } from "../ui/menu.js";
import { askForNewFile, askToDelete, askToMove, downloadEntry } from "./file-actions.js";
import { Panel, Row } from "./panel.js";

/** Rows of one folder that are shown before the person asks for more. */
const PAGE = 200;

type ByFolder = Map<string, FileInfo[]>;

export function FilesPanel() {
  const workspace = currentWorkspace.value;
  const upload = async (webkitdirectory = false) => receive(fromPicker(await pickFiles({ webkitdirectory })));
  return (
    <Panel
      title="Files"
      actions={
        <>
          <Button look="icon" icon={FilePlus} label="New file" action={() => askForNewFile(workspace)} />
          <Button look="icon" icon={FolderUp} label="Upload a folder" action={() => upload(true)} />
          <Button look="outline" icon={Upload} label="Upload" action={upload} />
        </>
      }
    >
      <div class="panel-tools">
        <PlaceMenu />
        <Button icon={ArchiveRestore} label="Bin" action={showBin} />
      </div>
      {isFromLink(workspace) && <p class="hint">A notebook from a link has these files to itself.</p>}
      {siteSettings.hasContents && workspace === DEFAULT_WORKSPACE && <StoreAll />}
      {isFolderWorkspace(workspace) ? (
        <DiskTree key={workspace} workspace={workspace} />
      ) : (
        <Tree key={workspace} workspace={workspace} />
      )}
      {siteSettings.hasContents && workspace === DEFAULT_WORKSPACE && <DeletedFiles />}
    </Panel>
  );
}

function Tree({ workspace }: { workspace: string }) {
  const listed = useSignal<FileInfo[]>();
  const byFolder = useComputed(
    () =>
      listed.value &&
      Map.groupBy(withAbsentFiles(workspace, listed.value), ({ path }) => path.slice(0, path.lastIndexOf("/") + 1)),
  );
  useEffect(() => {
    const refresh = coalesce(async () => {
      const startedAt = performance.now();
      listed.value = await sandbox.files(workspace).list();
      // Listing holds up writing, so an upload of thousands of files must not be listed after each one.
      await new Promise((resolve) => setTimeout(resolve, 4 * (performance.now() - startedAt)));
    });
    refresh();
    return sandbox.on("files", (change) => change.workspace === workspace && refresh());
  }, []);

  if (byFolder.value?.size === 0) {
    return (
      <Empty icon={Upload}>
        <p>Drop files, folders or a zip anywhere on the page. Code finds them in its working directory.</p>
      </Empty>
    );
  }
  return (
    <ul class="file-tree" aria-label="Files">
      {byFolder.value && <Entries workspace={workspace} byFolder={byFolder.value} folder="" />}
    </ul>
  );
}

/** A folder on disk is read one level at a time, as each is opened. */
function DiskTree({ workspace }: { workspace: string }) {
  if (folderAt(workspace)?.status !== "open") return <p class="hint">This folder is out of reach just now.</p>;
  return (
    <ul class="file-tree" aria-label="Files">
      <Entries workspace={workspace} folder="" />
    </ul>
  );
}

interface TreeProps {
  workspace: string;
  /** Missing for a folder on disk. */
  byFolder?: ByFolder;
}

function Entries({ folder, ...tree }: TreeProps & { folder: string }) {
  const shown = useSignal(PAGE);
  const listing = useListing(tree.workspace, folder.slice(0, -1), shown.value);
  const entries = listing?.entries ?? tree.byFolder?.get(folder) ?? [];
  const total = listing?.total ?? entries.length;
  const showMore = () => {
    shown.value += PAGE;
  };
  return (
    <>
      {entries.slice(0, shown.value).map((info) => (
        <Entry key={info.path} info={info} {...tree} />
      ))}
      {total > shown.value && (
        <li>
          <Button label={`Show more of ${count(total, "item")}`} action={showMore} />
        </li>
      )}
    </>
  );
}

function isEditable({ path, size }: FileInfo): boolean {
  return size <= MOST_EDITABLE_BYTES && !/\.(parquet|xlsx)$/i.test(path);
}

function Entry({ info, ...tree }: TreeProps & { info: FileInfo }) {
  const { workspace } = tree;
  const { path } = info;
  const isOpen = useSignal(false);
  const isFolder = info.type === "folder";
  const isTable = !isFolder && isTableFile(path);
  const view = () => viewFile(workspace, path);
  const open = isTable && !isEditable(info) ? view : () => openFile(workspace, path);
  const toggle = () => {
    isOpen.value = !isOpen.value;
  };
  return (
    <>
      <Row
        lead={<Icon of={isFolder ? (isOpen.value ? FolderOpen : Folder) : File} />}
        name={baseName(path)}
        detail={!isFolder && (markOf(workspace, path) ?? formatBytes(info.size))}
        depth={path.split("/").length - 1}
        isCurrent={path === ("path" in route.value ? route.value.path : currentDocument.value?.entry.value.path)}
        isExpanded={isFolder ? isOpen.value : undefined}
        onOpen={isFolder ? toggle : open}
      >
        <Menu
          look="icon"
          icon={Ellipsis}
          label={`More for ${path}`}
          groups={[
            [
              ...(isTable ? [{ label: VIEW_AS_TABLE, icon: Table2, action: view }] : []),
              { label: "Download", icon: Download, action: () => downloadEntry(workspace, info) },
              { label: "Rename or move", icon: Pencil, action: () => askToMove(workspace, info) },
              { label: "Delete", icon: Trash2, action: () => askToDelete(workspace, info) },
            ],
            ...publishedActions(workspace, path),
          ]}
        />
      </Row>
      {isOpen.value && <Entries folder={`${path}/`} {...tree} />}
    </>
  );
}
