// Where the relative links and images of a Markdown cell lead.

import { navigate } from "../navigation/route.js";
import { hasCode, sandbox } from "../sandbox/sandbox.js";
import type { NotebookEntry } from "../storage/database.js";
import { readNotebookFile } from "../transfer/ipynb.js";
import { mediaTypeOf } from "../transfer/media-types.js";
import type { CellModel } from "./cell.js";
import { notebooks, storeAndShow } from "./library.js";
import { baseName, encodePath, isNotebookPath, resolveLink, stem } from "./names.js";

export async function readBlob(workspace: string, path: string): Promise<Blob> {
  const bytes = await sandbox.files(workspace).read(path);
  return new Blob([bytes as Uint8Array<ArrayBuffer>], { type: mediaTypeOf(path) });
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

/** An .ipynb file becomes a notebook the first time, and leads to that notebook afterwards. */
export async function openFile(workspace: string, path: string): Promise<void> {
  if (!isNotebookPath(path)) return navigate({ view: "file", workspace, path });
  const opened = notebooks.value.find((it) => it.workspace === workspace && it.path === path);
  if (opened) return navigate({ view: "notebook", id: opened.id });
  const notebook = await readNotebookFile(await readBlob(workspace, path), baseName(path));
  await storeAndShow(notebook, { name: stem(path), workspace, path });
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
