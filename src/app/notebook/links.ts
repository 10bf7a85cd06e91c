// Where the relative links and images of a Markdown cell lead.

import { digestOf } from "../files/digest.js";
import { notebookAt, withFileLock } from "../files/notebook-file.js";
import { navigate } from "../navigation/route.js";
import { hasCode, sandbox } from "../sandbox/sandbox.js";
import type { NotebookEntry } from "../storage/database.js";
import { listNotebooks } from "../storage/notebooks.js";
import { readNotebookFile } from "../transfer/ipynb.js";
import { mediaTypeOf } from "../transfer/media-types.js";
import type { CellModel } from "./cell.js";
import { notebooks, storeNotebook } from "./library.js";
import { baseName, encodePath, isNotebookPath, resolveLink, stem } from "./names.js";

export async function readBlob(workspace: string, path: string): Promise<Blob> {
  return new Blob([await sandbox.files(workspace).readBlob(path)], { type: mediaTypeOf(path) });
}

export async function resolveImage(src: string, cell: CellModel, entry: NotebookEntry): Promise<Blob | undefined> {
  if (src.startsWith("attachment:")) return readAttachment(cell, src.slice("attachment:".length));
  const path = resolveLink(encodePath(src), entry.path);
  return path ? readBlob(entry.workspace, path).catch(() => undefined) : undefined;
}

export async function followLink(href: string, { workspace, path: from }: NotebookEntry): Promise<void> {
  const path = resolveLink(href, from);
  if (!path) return;
  try {
    await openFile(workspace, path);
  } catch (error) {
    if (!hasCode(error, "FILE_NOT_FOUND")) throw error;
    const named = notebooks.value.find((it) => it.workspace === workspace && it.name === stem(path));
    if (!named) throw new Error(`There is no notebook called “${stem(path)}”, and no file ${path}.`);
    navigate({ view: "notebook", id: named.id });
  }
}

/** An .ipynb file opens as a notebook, and is that notebook from then on. */
export async function openFile(workspace: string, path: string): Promise<void> {
  if (!isNotebookPath(path)) return navigate({ view: "file", workspace, path });
  const id = await withFileLock(async () => {
    const known = notebookAt(await listNotebooks(), workspace, path);
    if (known) return known.id;
    const file = await readBlob(workspace, path);
    const inStep = { revision: 0, digest: await digestOf(file) };
    return storeNotebook(await readNotebookFile(file, baseName(path)), { name: stem(path), workspace, path, inStep });
  });
  navigate({ view: "notebook", id });
}

function readAttachment(cell: CellModel, name: string): Blob | undefined {
  const data = cell.data.peek();
  const attachments = ("attachments" in data && data.attachments) || {};
  const bundle = attachments[name] ?? {};
  const [type, content] = Object.entries(bundle).find(([it]) => it.startsWith("image/")) ?? [];
  if (typeof content !== "string") return;
  const isMarkup = content.trimStart().startsWith("<");
  return new Blob([isMarkup ? content : Uint8Array.from(atob(content), (char) => char.charCodeAt(0))], { type });
}
