// Export all, and Import.

import { type Notebook, serializeNotebook } from "sandtab/notebook";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { contentsOf } from "../files/contents.js";
import { Placement } from "../files/placement.js";
import { deleteNotebook, notebooks, readNotebook, storeNotebook, WELCOME_ID } from "../notebook/library.js";
import { DEFAULT_WORKSPACE, fileNameOf, freePath } from "../notebook/names.js";
import { notify, whileShowing } from "../notices/notices.js";
import { sandbox } from "../sandbox/sandbox.js";
import { noteCopied } from "../saving/copy-times.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { listNotebooks } from "../storage/notebooks.js";
import { count } from "../ui/format.js";
import { mapInBatches } from "./batches.js";
import { download } from "./download.js";
import { type Contents, keyOf, packExport } from "./export-format.js";
import { readNotebookFile } from "./ipynb.js";

export async function exportEverything(): Promise<void> {
  const { writeZip } = await import("./zip.js");
  await saveEverything();
  const startedAt = Date.now();
  const parts = packExport(await everything());
  const day = new Date().toISOString().slice(0, 10);
  for (const [index, entries] of parts.entries()) {
    const which = parts.length > 1 ? `-${index + 1}-of-${parts.length}` : "";
    download(`sandtab-${day}${which}.zip`, await whileShowing("Exporting…", writeZip(entries)));
  }
  noteCopied(startedAt);
  if (parts.length > 1)
    notify({ text: `It took ${parts.length} zips. Check that the browser saved every one.`, isLasting: true });
}

/** Of a folder on disk it has only the notebooks whose changes never reached their files. */
async function everything(): Promise<Contents> {
  const contents: Contents = { notebooks: [], files: [] };
  for (const workspace of new Set([DEFAULT_WORKSPACE, ...notebooks.value.map((it) => it.workspace)])) {
    if (isFolderWorkspace(workspace)) continue;
    for (const entry of await contentsOf(sandbox.files(workspace))) contents.files.push({ workspace, ...entry });
  }
  const stored = new Map((await listNotebooks()).map((it) => [it.id, it]));
  for (const entry of notebooks.value) {
    const { id, name, revision, inStep } = stored.get(entry.id) ?? entry;
    const isOnDisk = isFolderWorkspace(entry.workspace);
    if (isOnDisk && revision === inStep?.revision) continue;
    const { workspace, path } = isOnDisk ? { workspace: DEFAULT_WORKSPACE, path: undefined } : entry;
    const notebook = await readNotebook(id);
    if (!notebook) continue;
    const data = new Blob([serializeNotebook(notebook)]);
    try {
      await readNotebookFile(data, name);
      contents.notebooks.push({ name, workspace, path, data });
    } catch {
      // Outputs can grow a notebook past the limits of opening one, and Import would then refuse the whole zip.
      const file = freePath(fileNameOf(name, "ipynb"), new Set(contents.files.map((it) => it.path)));
      contents.files.push({ workspace: DEFAULT_WORKSPACE, path: file, data });
      notify({ text: `“${name}” is too large to open again, so it is exported as the file ${file}.`, isError: true });
    }
  }
  return contents;
}

/** Adds to what is here and replaces nothing: what is already here is skipped, and what differs is kept beside it. */
export async function importEverything(contents: Contents): Promise<void> {
  if ([...contents.notebooks, ...contents.files].some(({ workspace }) => isFolderWorkspace(workspace)))
    throw new Error("This export is damaged: it names a folder on disk, which no export can have.");
  // All are parsed before anything is stored, so a damaged export changes nothing.
  const incoming = [];
  for (const { data, ...entry } of contents.notebooks) {
    incoming.push({ entry, notebook: await readNotebookFile(data, entry.name) });
  }
  const added = { notebooks: 0, files: 0 };
  const renumbered = new Map<string, string>();
  for (const [workspace, files] of Map.groupBy(contents.files, (file) => file.workspace)) {
    const placement = await Placement.into(sandbox.files(workspace));
    await mapInBatches(files, async (file) => {
      const { path, isNew } = await placement.add(file);
      if (isNew && file.data) added.files++;
      if (path !== file.path) renumbered.set(keyOf(file), path);
    });
  }
  // Only these count, since two notebooks of the export may well have the same cells.
  const before = notebooks.value;
  for (const { entry, notebook } of incoming) {
    const namesakes = before.filter((it) => it.workspace === entry.workspace && it.name.startsWith(entry.name));
    if (await isAmong(namesakes, notebook)) continue;
    // The welcome of a first visit gives way to the person's own, unless they have touched it.
    const welcome = notebooks.value.find((it) => it.id === WELCOME_ID && it.name === entry.name && it.revision === 0);
    if (welcome) await deleteNotebook(welcome);
    await storeNotebook(notebook, { ...entry, path: renumbered.get(keyOf(entry)) ?? entry.path });
    added.notebooks++;
  }
  notify({ text: `Imported ${count(added.notebooks, "notebook")} and ${count(added.files, "file")}.` });
}

async function isAmong(entries: { id: string }[], notebook: Notebook): Promise<boolean> {
  for (const { id } of entries) {
    const ours = await readNotebook(id);
    if (ours && serializeNotebook(ours) === serializeNotebook(notebook)) return true;
  }
  return false;
}
