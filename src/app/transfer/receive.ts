// Files that a person picks or drops.

import { currentWorkspace } from "../files/current-workspace.js";
import { panel } from "../navigation/route.js";
import { storeAndShow } from "../notebook/library.js";
import { isNotebookPath, stem } from "../notebook/names.js";
import { attempt, notify } from "../notices/notices.js";
import { requestPersistence } from "../offline/offline.js";
import { sandbox } from "../sandbox/sandbox.js";
import { confirm } from "../ui/dialog.js";
import { count } from "../ui/format.js";
import { importEverything, isBackup } from "./backup.js";
import { readNotebookFile } from "./ipynb.js";
import { isSystemLitter, type PathedFile, readZip } from "./zip.js";

export function fromPicker(files: File[]): PathedFile[] {
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, data: file }));
}

/** Must be called during the drop event, after which the browser empties `transfer`. */
export async function fromDrop(transfer: DataTransfer): Promise<PathedFile[]> {
  const found = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? walk(entry) : fromPicker(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry): Promise<PathedFile[]> {
  if (entry.isFile) {
    const data = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), data }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const nextBatch = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  const files: PathedFile[][] = [];
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const child of batch) files.push(await walk(child));
  }
  return files.flat();
}

/**
 * A notebook opens, a zip is unpacked, an export is imported, and the rest goes into the workspace. Inside a folder or
 * a zip, everything stays a file. One that fails does not hold up the others.
 */
export async function receive(files: PathedFile[]): Promise<void> {
  const workspace = currentWorkspace.value;
  const plain: PathedFile[][] = [];
  for (const { path, data } of files.filter((file) => !isSystemLitter(file.path))) {
    const isLoose = !path.includes("/");
    await attempt(async () => {
      if (isLoose && isNotebookPath(path)) {
        await storeAndShow(await readNotebookFile(data, path), { name: stem(path) });
      } else if (isLoose && /\.zip$/i.test(path)) {
        const unpacked = await readZip(data, path);
        if (isBackup(unpacked)) await importBackup(unpacked);
        else plain.push(unpacked);
      } else plain.push([{ path, data }]);
    });
  }
  if (plain.length > 0) await addToWorkspace(workspace, plain.flat());
  if (files.length > 0) await requestPersistence();
}

async function importBackup(files: PathedFile[]): Promise<void> {
  const added = await importEverything(files);
  notify({ text: `Imported ${count(added.notebooks, "notebook")} and ${count(added.files, "file")}.` });
}

async function addToWorkspace(workspace: string, files: PathedFile[]): Promise<void> {
  const store = sandbox.files(workspace);
  const existing = new Set((await store.list()).map(({ path }) => path));
  const clashes = files.filter(({ path }) => existing.has(path));
  const mayReplace =
    clashes.length > 0 &&
    (await confirm({
      title: `Replace ${clashes.length === 1 ? clashes[0]?.path : count(clashes.length, "file")}?`,
      text: "The workspace already has a file of the same name. Files with new names are added either way.",
      action: "Replace",
    }));
  let added = 0;
  for (const { path, data } of files) {
    if (existing.has(path) && !mayReplace) continue;
    await attempt(async () => {
      await store.write(path, data);
      added++;
    });
  }
  panel.value = "files";
  notify({ text: `Added ${count(added, "file")}.` });
}
