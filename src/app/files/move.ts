// Renaming, moving and deleting, which carry along the notebooks of the files that they touch.

import { dropAbsent, fetchPublished } from "../contents/fetch.js";
import { navigate, route } from "../navigation/route.js";
import type { NotebookDocument } from "../notebook/document.js";
import { deleteNotebook, notebooks } from "../notebook/library.js";
import { freeName, isNotebookPath, isWithin, pathBeside, stem } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { type NotebookEntry, ownFile } from "../storage/database.js";
import { listNotebooks, updateEntry } from "../storage/notebooks.js";
import { storageName } from "../storage/storage-name.js";
import { notebookAt, removeIfThere, withFileLock } from "./notebook-file.js";
import { openFiles } from "./open-file.js";

interface Move {
  workspace: string;
  from: string;
  to: string;
}

const otherTabs = new BroadcastChannel(storageName("sandtab-playground moves"));
otherTabs.onmessage = ({ data }) => followMove(data);

/** Where the move takes this path, if it touches it. */
function movedTo({ workspace, from, to }: Move, place: { workspace: string; path?: string }): string | undefined {
  const { path } = place;
  return path && place.workspace === workspace && isWithin(path, from) ? to + path.slice(from.length) : undefined;
}

/** A file that stayed open under its old path would be made there again by the next edit. */
function followMove(move: Move): void {
  for (const file of openFiles.value) file.path = movedTo(move, file) ?? file.path;
  const shown = route.value;
  if (shown.view !== "file") return;
  const path = movedTo(move, shown);
  if (path) navigate({ ...shown, path }, { replace: true });
}

export async function moveEntry(workspace: string, from: string, to: string): Promise<void> {
  const move = { workspace, from, to };
  await fetchPublished(workspace, from);
  await saveEverything();
  await withFileLock(async () => {
    await sandbox.files(workspace).move(from, to);
    otherTabs.postMessage(move);
    followMove(move);
    await sandbox.archive.move(workspace, { from, to }).catch(() => {});
    const all = await listNotebooks();
    for (const entry of all) {
      const path = movedTo(move, entry);
      if (!path) continue;
      // Code has deleted its file, or the path would not have been free.
      const displaced = from !== to && notebookAt(all, workspace, path);
      if (displaced) await updateEntry(displaced.id, ownFile(displaced, [...all, { ...entry, path }]));
      if (!isNotebookPath(path)) await updateEntry(entry.id, { path: undefined, inStep: undefined });
      else await updateEntry(entry.id, { path, ...(path === to && { name: freeName(stem(to), new Set()) }) });
    }
  });
}

/** A notebook that is a file takes the file along. Any other gets a number if the name is taken. */
export function renameNotebook(notebook: NotebookDocument, wanted: string): Promise<void> {
  const entry = notebook.entry.value;
  const { path } = entry;
  const taken = path ? [] : notebooks.value.filter((it) => it.id !== entry.id).map((it) => it.name);
  const name = freeName(wanted, new Set(taken));
  return path ? moveEntry(entry.workspace, path, pathBeside(path, name)) : notebook.update({ name });
}

export async function deleteEntry(workspace: string, path: string): Promise<void> {
  const shown = route.value;
  if (shown.view === "file" && shown.workspace === workspace && isWithin(shown.path, path)) {
    navigate({ view: "home" }, { replace: true });
  }
  await dropAbsent(workspace, path);
  // Notebooks first, or one with a change on its way would write its file again.
  for (const entry of notebooksWithin(workspace, path)) await deleteNotebook(entry);
  await removeIfThere(workspace, path);
}

export function notebooksWithin(workspace: string, path: string): NotebookEntry[] {
  return notebooks.value.filter((it) => it.workspace === workspace && isWithin(it.path ?? "", path));
}
