// A notebook that was opened from an .ipynb in a workspace stays one thing with that file. The database takes each
// keystroke, cell by cell; the file follows a moment later, and a change to the file comes back the other way.

import { signal } from "@preact/signals";
import { SandboxError } from "sandtab";
import { type Notebook, notebookLanguage, serializeNotebook } from "sandtab/notebook";
import { delay } from "../../async/timer.js";
import { sha256 } from "../../protocol/digest.js";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { keepVersion } from "../history/versions.js";
import { baseName, isNotebookPath, pathBeside, stem } from "../notebook/names.js";
import { attempt, notify } from "../notices/notices.js";
import { plainMessage } from "../notices/plain-words.js";
import { sandbox, unlessMissing } from "../sandbox/sandbox.js";
import type { NotebookEntry, NotebookRecord } from "../storage/database.js";
import { listNotebooks, loadNotebook, onNotebookChange, replaceNotebook, updateEntry } from "../storage/notebooks.js";
import { readNotebookFile } from "../transfer/ipynb.js";
import { freePathIn } from "./free-path.js";

const DELAY_MS = 400;

/** By id, the notebooks whose folder on disk has not taken their changes, each with the reason. */
export const unwritten = signal<ReadonlyMap<string, string>>(new Map());

/** Lets one task at a time, of any tab, link, write or move the files of notebooks. Tasks must not nest. */
export function withFileLock<T>(task: () => Promise<T>): Promise<T> {
  return navigator.locks.request("sandtab-playground files", task);
}

export function notebookAt<T extends NotebookEntry>(all: T[], workspace: string, path: string): T | undefined {
  return all.find((it) => it.workspace === workspace && it.path === path);
}

export function followNotebookFiles(): void {
  let isDue = false;
  const writeSoon = () => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      attempt(writeNotebookFiles);
    }, DELAY_MS);
  };
  onNotebookChange(writeSoon);
  // A tab may have closed before it got to the file.
  writeSoon();
  sandbox.on("files", ({ workspace, paths }) => {
    const changed = new Set(paths.filter(isNotebookPath));
    if (changed.size > 0) attempt(() => syncEach((it) => it.workspace === workspace && changed.has(it.path ?? "")));
  });
}

/** Brings up to date each file whose notebook has changed. */
export function writeNotebookFiles(): Promise<void> {
  return syncEach(({ revision, inStep }) => inStep !== undefined && revision !== inStep.revision);
}

export function syncWithFile(id: string): Promise<void> {
  return syncEach((it) => it.id === id);
}

/** For a folder that is back, and may have changed meanwhile. */
export function syncWorkspace(workspace: string): Promise<void> {
  return syncEach((it) => it.workspace === workspace);
}

function syncEach(isWanted: (record: NotebookRecord) => boolean): Promise<void> {
  return withFileLock(async () => {
    for (const record of (await listNotebooks()).filter(isWanted)) {
      const { id, workspace, path } = record;
      if (!path) continue;
      const problem = await (isFolderWorkspace(workspace) ? syncOnDisk : sync)(id, path).then(
        () => undefined,
        (error) => tell(record, error),
      );
      noteUnwritten(id, problem);
    }
  });
}

const isOutOfReach = (error: unknown) => error instanceof SandboxError && error.details?.argument === "workspace";

/** Another program may be half-way through writing the file, so a failure gets a second try. */
async function syncOnDisk(id: string, path: string): Promise<void> {
  try {
    await sync(id, path);
  } catch (error) {
    if (isOutOfReach(error)) throw error;
    await delay(DELAY_MS);
    await sync(id, path);
  }
}

/** Gives the reason, if changes are left waiting for a folder on disk. A banner tells of those, and of one out of reach. */
function tell({ workspace, path, revision, inStep }: NotebookRecord, error: unknown): string | undefined {
  const reason = plainMessage(error);
  if (isFolderWorkspace(workspace) && revision !== inStep?.revision) return reason;
  if (!isOutOfReach(error)) notify({ text: `${path} is not up to date with its notebook. ${reason}`, isError: true });
}

function noteUnwritten(id: string, problem: string | undefined): void {
  if (unwritten.value.get(id) === problem) return;
  const others = [...unwritten.value].filter(([other]) => other !== id);
  unwritten.value = new Map(problem ? [...others, [id, problem]] : others);
}

/** Writes `notebook` as a new file in the folder of `path`. Gives what a notebook needs to be that file. */
export async function writeCopyBeside(
  workspace: string,
  path: string,
  name: string,
  notebook: Notebook,
): Promise<Pick<NotebookEntry, "name" | "path" | "inStep">> {
  const files = sandbox.files(workspace);
  const free = await freePathIn(files, pathBeside(path, name));
  const data = new Blob([serializeNotebook(notebook)]);
  await files.write(free, data);
  return { name: stem(free), path: free, inStep: { revision: 0, digest: await sha256(data) } };
}

export function removeIfThere(workspace: string, path: string): Promise<void> {
  return sandbox.files(workspace).remove(path).catch(unlessMissing);
}

/** Whichever side changed is copied to the other. If both did, the file's version is kept under a numbered name. */
async function sync(id: string, path: string): Promise<void> {
  const { record, notebook } = (await loadNotebook(id)) ?? {};
  if (!record || !notebook) return;
  const { revision, inStep } = record;
  const files = sandbox.files(record.workspace);
  const file = await files.readBlob(path).catch(unlessMissing);
  // As in Jupyter, a file that code has deleted comes back with the next change to its notebook.
  if (!file && (!inStep || revision === inStep.revision)) return;

  const digest = file && (await sha256(file));
  if (file && digest && digest !== inStep?.digest) {
    if (revision === inStep?.revision) {
      const theirs = await readNotebookFile(file, baseName(path));
      if (notebookLanguage(theirs) !== record.language) return part(record);
      await keepVersion({ workspace: record.workspace, path }, serializeNotebook(notebook), record.updatedAt).catch(
        () => {},
      );
      // It fails if an edit was stored meanwhile, and then that edit brings us back here.
      return replaceNotebook(record, theirs, digest);
    }
    if (await holds(file, notebook)) return updateEntry(id, { inStep: { revision, digest } });
    const aside = await freePathIn(files, path);
    await files.write(aside, file);
    notify({ text: `${path} and its notebook had both changed. The file's version is now ${aside}.`, isError: true });
  } else if (revision === inStep?.revision) return;

  const data = new Blob([serializeNotebook(notebook)]);
  await files.write(path, data);
  await updateEntry(id, { inStep: { revision, digest: await sha256(data) } });
}

async function holds(file: Blob, notebook: Notebook): Promise<boolean> {
  const theirs = await readNotebookFile(file, "").catch(() => undefined);
  return theirs !== undefined && serializeNotebook(theirs) === serializeNotebook(notebook);
}

/** A notebook cannot change its language, so it goes on without the file. */
async function part({ id, name, path }: NotebookRecord): Promise<void> {
  await updateEntry(id, { path: undefined, inStep: undefined });
  notify({ text: `${path} is now in another language, so “${name}” goes on as a notebook of its own.` });
}
