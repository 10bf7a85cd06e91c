// How notebooks and files get into the bin, and how a notebook comes out again.

import type { ArchiveItem } from "sandtab";
import { serializeNotebook } from "sandtab/notebook";
import { sha256 } from "../../protocol/digest.js";
import { hasCode } from "../../protocol/errors.js";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { contentsOf } from "../files/contents.js";
import { freePathIn } from "../files/free-path.js";
import { notebooksWithin } from "../files/move.js";
import { withFileLock } from "../files/notebook-file.js";
import { notebooks, readNotebook, storeNotebook } from "../notebook/library.js";
import { DEFAULT_WORKSPACE, isFromLink, stem } from "../notebook/names.js";
import { plainMessage } from "../notices/plain-words.js";
import { sandbox, unlessMissing } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";
import type { NotebookEntry } from "../storage/database.js";
import { listNotebooks } from "../storage/notebooks.js";
import { readNotebookFile } from "../transfer/ipynb.js";
import { confirm } from "../ui/dialog.js";
import { NOTEBOOKS } from "./versions.js";

/** The note of a deleted notebook. Its item has the files `<id>/notebook`, and `<id>/files/…` if it had some to itself. */
export type DeletedNotebook = Pick<NotebookEntry, "id" | "name" | "workspace" | "path">;

export function notebookOf({ workspace, note }: ArchiveItem): DeletedNotebook | undefined {
  return workspace === NOTEBOOKS && note ? JSON.parse(note) : undefined;
}

/** Gives whether the notebook may now be deleted. */
export function binNotebook(entry: NotebookEntry): Promise<boolean> {
  return binOrAsk(entry.name, async () => {
    // Deleting its file puts that in the folder's own bin.
    if (!isFolderWorkspace(entry.workspace) || !(await isInItsFile(entry)))
      await keepDeleted(entry, takesFilesAlong([entry]));
  });
}

/** Gives whether what is left at the path, and its notebooks, may now be deleted. */
export function binEntry(workspace: string, path: string): Promise<boolean> {
  return binOrAsk(path, async () => {
    const inside = notebooksWithin(workspace, path);
    const isLast = takesFilesAlong(inside);
    for (const [index, entry] of inside.entries()) {
      if (isLast || !(await isInItsFile(entry))) await keepDeleted(entry, isLast && index === 0);
    }
    if (!isFolderWorkspace(workspace)) await sandbox.archive.discard(workspace, path).catch(unlessMissing);
  });
}

/** A notebook from a link comes back to that link's workspace, and to no other. Gives its id. */
export async function restoreNotebook(item: ArchiveItem, was: DeletedNotebook): Promise<string> {
  const kept = await sandbox.archive.read(item.id);
  const data = kept.find(({ path }) => path === `${was.id}/notebook`)?.data as Blob;
  const notebook = await readNotebookFile(data, was.name);
  const isClosed =
    isFolderWorkspace(was.workspace) && !(await sandbox.folders.list()).some((it) => it.workspace === was.workspace);
  const { workspace, path: oldPath } = isClosed ? { workspace: DEFAULT_WORKSPACE, path: undefined } : was;
  const files = sandbox.files(workspace);
  const prefix = `${was.id}/files/`;
  const id = await withFileLock(async () => {
    for (const { path: inItem, data } of kept.filter((it) => it.path.startsWith(prefix))) {
      const path = inItem.slice(prefix.length);
      if (path !== oldPath) await (data ? files.write(await freePathIn(files, path), data) : files.makeFolder(path));
    }
    const path = oldPath && (await freePathIn(files, oldPath));
    if (path) await files.write(path, data);
    const file = path && { path, name: stem(path), inStep: { revision: 0, digest: await sha256(data) } };
    // Its history goes by its id, unless another has that by now.
    const isTaken = (await listNotebooks()).some((it) => it.id === was.id);
    return storeNotebook(notebook, { id: isTaken ? undefined : was.id, name: was.name, workspace, ...file });
  });
  await sandbox.archive.remove([item.id]);
  return id;
}

/** Deleting must work on a full disk, since it is how a person makes room. */
async function binOrAsk(name: string, bin: () => Promise<void>): Promise<boolean> {
  await saveEverything();
  try {
    await bin();
    return true;
  } catch (error) {
    if (!hasCode(error, "STORAGE_FAILED") || error.details) throw error;
    const text = `The bin cannot take it. ${plainMessage(error)}`;
    return confirm({ title: `Delete ${name} for good?`, text, action: "Delete for good" });
  }
}

async function isInItsFile({ id, workspace }: NotebookEntry): Promise<boolean> {
  const { path, revision, inStep } = (await listNotebooks()).find((it) => it.id === id) ?? {};
  if (!path || revision !== inStep?.revision) return false;
  return (await sandbox.files(workspace).readBlob(path).catch(unlessMissing)) !== undefined;
}

/** A link's workspace goes with the last of its notebooks. */
function takesFilesAlong(going: NotebookEntry[]): boolean {
  const workspace = going[0]?.workspace ?? DEFAULT_WORKSPACE;
  return isFromLink(workspace) && notebooks.value.filter((it) => it.workspace === workspace).length === going.length;
}

export async function keepDeleted({ id, name, workspace, path }: NotebookEntry, withFiles = false): Promise<void> {
  const notebook = await readNotebook(id);
  if (!notebook) return;
  const own = withFiles ? await contentsOf(sandbox.files(workspace)) : [];
  const files = [
    { path: `${id}/notebook`, data: new Blob([serializeNotebook(notebook)]) },
    ...own.map(({ path, data }) => ({ path: `${id}/files/${path}`, data })),
  ];
  const note = JSON.stringify({ id, name, workspace, path } satisfies DeletedNotebook);
  await sandbox.archive.keep({ workspace: NOTEBOOKS, reason: "deleted", files, note });
}
