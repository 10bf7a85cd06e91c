// Everything that a person has here as one zip, which also makes sense when unpacked by hand.

import { type Notebook, serializeNotebook } from "sandtab/notebook";
import { notebooks, readNotebook, storeNotebook } from "../notebook/library.js";
import { readBlob } from "../notebook/links.js";
import { DEFAULT_WORKSPACE, fileNameOf, freePath } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";
import { readNotebookFile } from "./ipynb.js";
import { type PathedFile, writeZip } from "./zip.js";

const MANIFEST = "sandtab-export.json";

interface Manifest {
  version: 1;
  /** `file` is its path in the zip. */
  notebooks: { file: string; name: string; workspace: string; path?: string }[];
}

export function exportEverything(): Promise<Blob> {
  return writeZip(everything());
}

async function* everything(): AsyncIterable<PathedFile> {
  const manifest: Manifest = { version: 1, notebooks: [] };
  const taken = new Set<string>();
  for (const { id, name, workspace, path } of notebooks.value) {
    const notebook = await readNotebook(id);
    if (!notebook) continue;
    const file = freePath(`notebooks/${fileNameOf(name, "ipynb")}`, taken);
    taken.add(file);
    manifest.notebooks.push({ file, name, workspace, path });
    yield { path: file, data: new Blob([serializeNotebook(notebook)]) };
  }
  for (const workspace of new Set([DEFAULT_WORKSPACE, ...notebooks.value.map((it) => it.workspace)])) {
    for (const { path, type } of await sandbox.files(workspace).list()) {
      if (type === "file") yield { path: `files/${workspace}/${path}`, data: await readBlob(workspace, path) };
    }
  }
  yield { path: MANIFEST, data: new Blob([JSON.stringify(manifest, null, 2)]) };
}

export function isBackup(files: PathedFile[]): boolean {
  return files.some(({ path }) => path === MANIFEST);
}

/** Adds to what is here and replaces nothing: what is already here is skipped, and what differs is kept beside it. */
export async function importEverything(files: PathedFile[]): Promise<{ notebooks: number; files: number }> {
  const added = { notebooks: 0, files: 0 };
  for (const { notebook, name, workspace, path } of await readNotebooks(files)) {
    if (await isHereAlready(notebook, name, workspace)) continue;
    await storeNotebook(notebook, { name, workspace, path });
    added.notebooks++;
  }
  const pathsIn = new Map<string, Set<string>>();
  for (const file of files) {
    const [, workspace, path] = file.path.match(/^files\/([^/]+)\/(.+)$/s) ?? [];
    if (!workspace || !path) continue;
    const store = sandbox.files(workspace);
    const taken = pathsIn.get(workspace) ?? new Set((await store.list()).map((it) => it.path));
    pathsIn.set(workspace, taken);
    if (taken.has(path) && (await hasSameBytes(workspace, path, file.data))) continue;
    const free = freePath(path, taken);
    await store.write(free, file.data);
    taken.add(free);
    added.files++;
  }
  return added;
}

/** All are parsed before any is stored, so a damaged export changes nothing. */
async function readNotebooks(files: PathedFile[]) {
  const byPath = new Map(files.map(({ path, data }) => [path, data]));
  const damaged = new Error(`This export is damaged, or comes from a newer Sandtab: ${MANIFEST} does not describe it.`);
  const manifest: Partial<Manifest> | null = await new Response(byPath.get(MANIFEST)).json().catch(() => null);
  if (manifest?.version !== 1 || !Array.isArray(manifest.notebooks)) throw damaged;
  const parsed = [];
  for (const entry of manifest.notebooks) {
    const data = byPath.get(entry?.file);
    if (!data || [entry.name, entry.workspace, entry.path ?? ""].some((it) => typeof it !== "string")) throw damaged;
    // Each is used once, or a small manifest could name one large notebook a million times.
    byPath.delete(entry.file);
    parsed.push({ ...entry, notebook: await readNotebookFile(data, entry.file) });
  }
  return parsed;
}

/** An earlier import may have had to number its name. */
async function isHereAlready(notebook: Notebook, name: string, workspace: string): Promise<boolean> {
  for (const entry of notebooks.value) {
    const ours = entry.workspace === workspace && entry.name.startsWith(name) && (await readNotebook(entry.id));
    if (ours && serializeNotebook(ours) === serializeNotebook(notebook)) return true;
  }
  return false;
}

async function hasSameBytes(workspace: string, path: string, data: Blob): Promise<boolean> {
  const ours = await readBlob(workspace, path).catch(() => undefined);
  return ours?.size === data.size && indexedDB.cmp(await ours.arrayBuffer(), await data.arrayBuffer()) === 0;
}
