import "./history.css";
import { useSignal } from "@preact/signals";
import { Download, Ellipsis, List, Trash2 } from "lucide";
import { useEffect } from "preact/hooks";
import type { ArchivedFile, ArchiveItem } from "sandtab";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { typeAt } from "../files/free-path.js";
import { folders } from "../folders/folders.js";
import { notebooks } from "../notebook/library.js";
import { baseName, fileNameOf, isFromLink } from "../notebook/names.js";
import { plainMessage } from "../notices/plain-words.js";
import { sandbox } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { coalesce } from "../storage/coalesce.js";
import { download, downloadZip } from "../transfer/download.js";
import { Age, Button, Empty } from "../ui/controls.js";
import { confirm, showDialog } from "../ui/dialog.js";
import { count, formatBytes } from "../ui/format.js";
import { Menu } from "../ui/menu.js";
import { notebookOf, restoreNotebook } from "./deleting.js";
import { NOTEBOOKS, subjectOf } from "./versions.js";

const PAGE = 100;
const REASONS = { deleted: "Deleted", replaced: "Overwritten", unwritten: "Not written to the disk", version: "Kept" };

/** Runs what was asked for, and shows in the dialog how it went. The page's notices lie behind that. */
type Act = (work: () => Promise<string | undefined>) => Promise<void>;

export function showBin(): Promise<void> {
  return showDialog("Bin", () => <Bin />);
}

function Bin() {
  const items = useSignal<ArchiveItem[]>();
  const shown = useSignal(PAGE);
  const outcome = useSignal<{ text?: string; isError?: boolean }>({});
  const isBusy = useSignal(false);
  const act: Act = async (work) => {
    if (isBusy.value) return;
    isBusy.value = true;
    outcome.value = await work().then(
      (text) => ({ text }),
      (error) => ({ text: plainMessage(error), isError: true }),
    );
    isBusy.value = false;
  };
  useEffect(() => {
    const refresh = coalesce(async () => {
      items.value = await sandbox.archive.list({ part: "bin" });
    });
    refresh();
    const stops = [sandbox.on("archive", refresh), sandbox.on("folder", refresh), sandbox.on("eviction", refresh)];
    return () => {
      for (const stop of stops) stop();
    };
  }, []);

  const all = items.value ?? [];
  const away = folders.value.filter(({ status }) => status !== "open").map(({ name }) => `“${name}”`);
  const showMore = () => {
    shown.value += PAGE;
  };
  return (
    <section class="bin" aria-busy={isBusy.value || !items.value}>
      <p class="hint">
        What is deleted stays here for 30 days, or until the browser needs the room.
        {away.length > 0 && ` The bin of ${away.join(" and ")} is in that folder, which is out of reach.`}
      </p>
      <p role="status" class={outcome.value.isError ? "problem" : undefined} hidden={!outcome.value.text}>
        {outcome.value.text}
      </p>
      {items.value?.length === 0 && (
        <Empty icon={Trash2}>
          <p>The bin is empty.</p>
        </Empty>
      )}
      <ul aria-label="In the bin">
        {all.slice(0, shown.value).map((item) => (
          <Item key={item.id} item={item} act={act} />
        ))}
      </ul>
      {all.length > 0 && (
        <div class="dialog-actions">
          {all.length > shown.value && <Button label={`Show more of ${count(all.length, "item")}`} action={showMore} />}
          <Button
            look="outline"
            label="Empty the bin"
            action={() => act(() => erase(all, count(all.length, "item")))}
          />
        </div>
      )}
    </section>
  );
}

function Item({ item, act }: { item: ArchiveItem; act: Act }) {
  const files = useSignal<ArchivedFile[]>();
  const notebook = notebookOf(item);
  const isSeveral = !notebook && item.fileCount > 1;
  const name =
    notebook?.name ?? (isSeveral ? count(item.fileCount, "file") + (item.path && ` in ${item.path}`) : item.path);
  const restore = (path?: string) =>
    act(async () => {
      await saveEverything();
      const startedAt = new Date().toISOString();
      if (notebook) await restoreNotebook(item, notebook);
      else await sandbox.archive.restore(item.id, path);
      files.value = files.value?.filter((it) => it.path !== path);
      const [newest] = await sandbox.archive.list({ workspace: item.workspace, part: "bin" });
      const hasReplaced = newest?.reason === "replaced" && newest.keptAt >= startedAt;
      return `Restored ${path ?? name}.${hasReplaced ? " What was in its place is now in the bin." : ""}`;
    });
  const list = async () => {
    files.value = (await sandbox.archive.read(item.id)).filter(({ data }) => data);
    return files.value.length > PAGE ? `These are the first ${PAGE}. Download has them all.` : undefined;
  };
  const actions = [
    ...(isSeveral ? [{ label: "Show the files", icon: List, action: () => act(list) }] : []),
    { label: "Download", icon: Download, action: () => act(() => save(item)) },
    { label: "Delete for good", icon: Trash2, action: () => act(() => erase([item], name)) },
  ];
  return (
    <>
      <li>
        <span class="row-text">
          <span class="row-name" title={name}>
            {name}
          </span>
          <span class="row-detail">
            {REASONS[item.reason]} <Age of={item.keptAt} /> · {notebook ? "notebook" : formatBytes(item.size)}
            {placeOf(notebook?.workspace ?? item.workspace)}
          </span>
        </span>
        <Button label="Restore" aria-label={`Restore ${name}`} action={() => restore()} />
        <Menu look="icon" icon={Ellipsis} label={`More for ${name}`} groups={[actions]} />
      </li>
      {files.value?.slice(0, PAGE).map(({ path }) => (
        <li key={path} class="within">
          <span class="row-text">
            <span class="row-detail">{path}</span>
          </span>
          <Button label="Restore" aria-label={`Restore ${path}`} action={() => restore(path)} />
        </li>
      ))}
    </>
  );
}

function placeOf(workspace: string): string {
  const folder = folders.value.find((it) => it.workspace === workspace);
  return folder ? ` · in ${folder.name}` : isFromLink(workspace) ? " · from a link" : "";
}

async function save(item: ArchiveItem): Promise<undefined> {
  const files = await sandbox.archive.read(item.id);
  const [first] = files;
  const notebook = notebookOf(item);
  if (notebook) download(fileNameOf(notebook.name, "ipynb"), first?.data as Blob);
  else if (files.length === 1 && first?.data) download(baseName(first.path), first.data);
  else await downloadZip(baseName(item.path) || "bin", files);
}

async function erase(items: ArchiveItem[], name: string): Promise<undefined> {
  const onDisk = items.some(({ workspace }) => isFolderWorkspace(workspace))
    ? " That includes files of a folder on your disk."
    : "";
  const text = `Nothing can bring it back.${onDisk}`;
  if (!(await confirm({ title: `Delete ${name} for good?`, text, action: "Delete for good" }))) return;
  const versions = await sandbox.archive.list({ part: "history" });
  const orphans: ArchiveItem[] = [];
  for (const version of versions) if (await goesWith(version, items)) orphans.push(version);
  await sandbox.archive.remove([...items, ...orphans].map(({ id }) => id));
}

/** Whether this is an earlier version of something that one of the items holds, and that has not come back. */
async function goesWith({ workspace, path }: ArchiveItem, items: ArchiveItem[]): Promise<boolean> {
  const isHeld = items.some((item) => {
    const notebook = notebookOf(item);
    const held = notebook ? subjectOf(notebook) : item;
    return held.workspace === workspace && (held.path === "" || `${path}/`.startsWith(`${held.path}/`));
  });
  if (!isHeld) return false;
  if (workspace === NOTEBOOKS) return !notebooks.value.some(({ id }) => id === path);
  return !(await typeAt(sandbox.files(workspace), path).catch(() => "unknown"));
}
