import { useSignal } from "@preact/signals";
import { Download, Ellipsis, File, FilePlus, Folder, FolderOpen, FolderUp, Trash2, Upload } from "lucide";
import { useEffect } from "preact/hooks";
import type { FileInfo } from "sandtab";
import { currentWorkspace } from "../files/current-workspace.js";
import { navigate, route } from "../navigation/route.js";
import { openFile, readBlob } from "../notebook/links.js";
import { baseName, DEFAULT_WORKSPACE, encodePath, resolveLink } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";
import { coalesce } from "../storage/coalesce.js";
import { download, pickFiles } from "../transfer/download.js";
import { fromPicker, receive } from "../transfer/receive.js";
import { writeZip } from "../transfer/zip.js";
import { Button, Empty, Icon } from "../ui/controls.js";
import { confirm, DialogForm, showDialog } from "../ui/dialog.js";
import { count, formatBytes } from "../ui/format.js";
import { Menu } from "../ui/menu.js";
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
      {workspace !== DEFAULT_WORKSPACE && <p class="hint">A notebook from a link has these files to itself.</p>}
      <Tree key={workspace} workspace={workspace} />
    </Panel>
  );
}

function Tree({ workspace }: { workspace: string }) {
  const byFolder = useSignal<ByFolder>();
  useEffect(() => {
    const refresh = coalesce(async () => {
      const all = (await sandbox.files(workspace).list()).sort((a, b) => b.type.localeCompare(a.type));
      byFolder.value = Map.groupBy(all, ({ path }) => path.slice(0, path.lastIndexOf("/") + 1));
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

interface TreeProps {
  workspace: string;
  byFolder: ByFolder;
}

function Entries({ folder, ...tree }: TreeProps & { folder: string }) {
  const shown = useSignal(PAGE);
  const entries = tree.byFolder.get(folder) ?? [];
  const showMore = () => {
    shown.value += PAGE;
  };
  return (
    <>
      {entries.slice(0, shown.value).map((info) => (
        <Entry key={info.path} info={info} {...tree} />
      ))}
      {entries.length > shown.value && (
        <li>
          <Button label={`Show more of ${count(entries.length, "item")}`} action={showMore} />
        </li>
      )}
    </>
  );
}

function Entry({ info, ...tree }: TreeProps & { info: FileInfo }) {
  const { workspace } = tree;
  const { path } = info;
  const isOpen = useSignal(false);
  const isFolder = info.type === "folder";
  const toggle = () => {
    isOpen.value = !isOpen.value;
  };
  return (
    <>
      <Row
        lead={<Icon of={isFolder ? (isOpen.value ? FolderOpen : Folder) : File} />}
        name={baseName(path)}
        detail={!isFolder && formatBytes(info.size)}
        depth={path.split("/").length - 1}
        isCurrent={route.value.view === "file" && route.value.path === path}
        isExpanded={isFolder ? isOpen.value : undefined}
        onOpen={isFolder ? toggle : () => openFile(workspace, path)}
      >
        <Menu
          look="icon"
          icon={Ellipsis}
          label={`More for ${path}`}
          groups={[
            [
              { label: "Download", icon: Download, action: () => downloadEntry(workspace, info) },
              { label: "Delete", icon: Trash2, action: () => askToDelete(workspace, info) },
            ],
          ]}
        />
      </Row>
      {isOpen.value && <Entries folder={`${path}/`} {...tree} />}
    </>
  );
}

async function downloadEntry(workspace: string, { path, type }: FileInfo): Promise<void> {
  if (type === "file") return download(baseName(path), await readBlob(workspace, path));
  async function* contents() {
    for (const inner of await sandbox.files(workspace).list(path)) {
      if (inner.type !== "file") continue;
      yield { path: baseName(path) + inner.path.slice(path.length), data: await readBlob(workspace, inner.path) };
    }
  }
  download(`${baseName(path)}.zip`, await writeZip(contents()));
}

async function askToDelete(workspace: string, { path, type }: FileInfo): Promise<void> {
  const text = type === "folder" ? "The folder and all that it holds go for good." : "The file goes for good.";
  if (!(await confirm({ title: `Delete ${path}?`, text, action: "Delete" }))) return;
  const shown = route.value;
  if (shown.view === "file" && `${shown.path}/`.startsWith(`${path}/`)) navigate({ view: "home" }, { replace: true });
  await sandbox.files(workspace).remove(path);
}

function askForNewFile(workspace: string): Promise<void> {
  const files = sandbox.files(workspace);
  return showDialog("New file", (close) => {
    async function create({ typed = "" }) {
      const path = resolveLink(encodePath(typed.trim())) ?? typed;
      if ((await files.list()).some((it) => it.path === path)) throw new Error(`There is already a ${path}.`);
      await files.write(path, "");
      close();
      navigate({ view: "file", workspace, path });
    }
    return (
      <DialogForm action="Create" onSubmit={create} onCancel={close}>
        <label class="field">
          Path
          <input name="typed" required placeholder="helpers.py" autocapitalize="off" />
        </label>
      </DialogForm>
    );
  });
}
