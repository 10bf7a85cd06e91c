// Files that a person picks or drops.

import { currentFolder, currentWorkspace } from "../files/current-workspace.js";
import { Placement } from "../files/placement.js";
import { navigate, panel } from "../navigation/route.js";
import { storeNotebook } from "../notebook/library.js";
import { DEFAULT_WORKSPACE, isNotebookPath, joinPath, stem } from "../notebook/names.js";
import { attempt, notify, whileShowing } from "../notices/notices.js";
import { requestPersistence } from "../offline/offline.js";
import { sandbox } from "../sandbox/sandbox.js";
import { noteFilesChanged } from "../saving/copy-times.js";
import { confirm } from "../ui/dialog.js";
import { count } from "../ui/format.js";
import { importEverything } from "./backup.js";
import { mapInBatches } from "./batches.js";
import { asIntended, type Entry, isSystemLitter } from "./entries.js";
import { unpackExport } from "./export-format.js";
import { readNotebookFile } from "./ipynb.js";

export function fromPicker(files: File[]): Entry[] {
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, data: file }));
}

/** Must be called during the drop event, after which the browser empties `transfer`. */
export async function fromDrop(transfer: DataTransfer): Promise<Entry[]> {
  const found = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? walk(entry) : fromPicker(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry): Promise<Entry[]> {
  if (entry.isFile) {
    const data = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), data }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const nextBatch = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  const files: Entry[][] = [];
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const child of batch) files.push(await walk(child));
  }
  return files.length > 0 ? files.flat() : [{ path: entry.fullPath.slice(1) }];
}

interface Destination {
  workspace: string;
  folder: string;
}

/** Where the code of a notebook that was itself dropped looks for files. */
const TOP: Destination = { workspace: DEFAULT_WORKSPACE, folder: "" };

let receiving = Promise.resolve();

/**
 * A notebook opens, a zip is unpacked, an export is imported, and the rest goes where the open notebook's code looks.
 * Inside a folder or a zip, everything stays a file. One that fails does not hold up the others.
 */
export function receive(entries: Entry[]): Promise<void> {
  const shown = { workspace: currentWorkspace.value, folder: currentFolder.value };
  // One drop at a time, so that each sees the files of the one before.
  receiving = receiving.then(() => attempt(() => sort(entries, shown)));
  return receiving;
}

async function sort(entries: Entry[], shown: Destination): Promise<void> {
  const plain: Entry[][] = [];
  let opened: string | undefined;
  for (const [name, item] of Map.groupBy(entries, ({ path }) => path.split("/")[0] as string)) {
    const loose = item.filter(({ path, data }) => path === name && data) as Required<Entry>[];
    if (loose.length === 0) {
      await attempt(async () => {
        if (!(await importIfExport(item))) plain.push(item.filter(({ path }) => !isSystemLitter(path)));
      });
    }
    for (const { path, data } of loose) {
      await attempt(async () => {
        if (isNotebookPath(path))
          opened = await storeNotebook(await readNotebookFile(data, path), { name: stem(path) });
        else if (/\.zip$/i.test(path)) {
          const unpacked = await whileShowing(`Unpacking ${path}…`, (await import("./zip.js")).readZip(data, path));
          if (!(await importIfExport(unpacked))) plain.push(asIntended(unpacked, path));
        } else plain.push([{ path, data }]);
      });
    }
  }
  if (opened) navigate({ view: "notebook", id: opened });
  if (plain.length > 0) await addToWorkspace(opened ? TOP : shown, plain.flat());
  // Not awaited, since some browsers ask the person, who may never answer.
  if (entries.length > 0) attempt(requestPersistence);
}

async function importIfExport(entries: Entry[]): Promise<boolean> {
  const contents = await unpackExport(entries);
  if (contents) await whileShowing("Importing…", importEverything(contents));
  return contents !== undefined;
}

/** A file of the workspace is replaced only if the person agrees. New ones that share a path are all kept. */
async function addToWorkspace({ workspace, folder }: Destination, given: Entry[]): Promise<void> {
  const entries = given.map(({ path, data }) => ({ path: joinPath(folder, path), data }));
  const files = sandbox.files(workspace);
  const placement = await Placement.into(files);
  const clashes = new Set(entries.flatMap(({ path, data }) => (data && placement.hasFile(path) ? path : [])));
  const mayReplace =
    clashes.size > 0 &&
    (await confirm({
      title: `Replace ${clashes.size === 1 ? [...clashes][0] : count(clashes.size, "file")}?`,
      text: "The workspace already has a file of the same name. Files with new names are added either way.",
      action: "Replace",
    }));
  let added = 0;
  const renamed: string[] = [];
  const wanted = entries.filter(({ path }) => mayReplace || !clashes.has(path));
  const adding = mapInBatches(wanted, ({ path, data }) =>
    attempt(async () => {
      const isReplacing = data && clashes.delete(path);
      if (isReplacing) await files.write(path, data);
      const placed = isReplacing ? { path, isNew: true } : await placement.add({ path, data });
      if (!placed.isNew || !data) return;
      added++;
      if (placed.path !== path) renamed.push(placed.path);
    }),
  );
  await whileShowing("Adding files…", adding);
  if (added > 0) noteFilesChanged(workspace);
  panel.value = "files";
  notify({ text: `Added ${count(added, "file")}${folder && ` to ${folder}, beside the notebook`}.` });
  if (renamed.length === 0) return;
  const which =
    renamed.length === 1 ? `one is now ${renamed[0]}` : `${renamed.length} are numbered, as in ${renamed[0]}`;
  notify({ text: `Some had the same path as another. All are kept, and ${which}.`, isLasting: true });
}
