// What the buttons and menus of the Files panel do.

import type { FileInfo } from "sandtab";
import { createCell, createNotebook, serializeNotebook } from "sandtab/notebook";
import { fetchPublished } from "../contents/fetch.js";
import { withAbsentFiles } from "../contents/marks.js";
import { contentsOf } from "../files/contents.js";
import { typeAt } from "../files/free-path.js";
import { deleteEntry, moveEntry, notebooksWithin } from "../files/move.js";
import { openFile, readBlob } from "../notebook/links.js";
import { baseName, encodePath, isNotebookPath, joinPath, resolveLink } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { download, downloadZip } from "../transfer/download.js";
import { confirm, DialogForm, showDialog } from "../ui/dialog.js";

export async function downloadEntry(workspace: string, { path, type }: FileInfo): Promise<void> {
  await Promise.all([saveEverything(), fetchPublished(workspace, path)]);
  if (type === "file") return download(baseName(path), await readBlob(workspace, path));
  const inner = await contentsOf(sandbox.files(workspace), path);
  await downloadZip(
    baseName(path),
    inner.map((it) => ({ ...it, path: baseName(path) + it.path.slice(path.length) })),
  );
}

export async function askToDelete(workspace: string, { path, type }: FileInfo): Promise<void> {
  const what =
    type === "folder"
      ? "The folder goes to the bin for 30 days, with all that it holds."
      : "The file goes to the bin for 30 days.";
  const names = notebooksWithin(workspace, path).map(({ name }) => `“${name}”`);
  const text =
    names.length > 0 ? `${what} That includes the cells of ${names.join(", ")}, but not the variables.` : what;
  if (!(await confirm({ title: `Delete ${path}?`, text, action: "Delete" }))) return;
  if (await (await import("../history/deleting.js")).binEntry(workspace, path)) await deleteEntry(workspace, path);
}

/** A path that ends in a slash makes a folder, and one that ends in .ipynb a notebook. */
export function askForNewFile(workspace: string): Promise<void> {
  const files = sandbox.files(workspace);
  const question = {
    title: "New file",
    action: "Create",
    hint: "End it with / for a folder, or .ipynb for a notebook.",
  };
  return askForPath(question, async (path, isFolder) => {
    if ((path && (await typeAt(files, path))) || withAbsentFiles(workspace, []).some((it) => it.path === path))
      throw new Error(`There is already a ${path}.`);
    if (isFolder) return files.makeFolder(path);
    const notebook = { ...createNotebook(), cells: [createCell("code")] };
    await files.write(path, isNotebookPath(path) ? serializeNotebook(notebook) : "");
    await openFile(workspace, path);
  });
}

export function askToMove(workspace: string, { path: from }: FileInfo): Promise<void> {
  const hint = "Type a new name, or a folder to move it into. Missing folders are made.";
  return askForPath({ title: `Rename or move ${from}`, action: "Move", hint, start: from }, async (path, isFolder) => {
    const isInto = path !== from && (isFolder || (await typeAt(sandbox.files(workspace), path)) === "folder");
    await moveEntry(workspace, from, isInto ? joinPath(path, baseName(from)) : path);
  });
}

interface Question {
  title: string;
  action: string;
  hint: string;
  start?: string;
}

/** If `use` fails, the dialog stays and says why. */
function askForPath(
  { title, action, hint, start }: Question,
  use: (path: string, isFolder: boolean) => Promise<void>,
): Promise<void> {
  return showDialog(title, (close) => {
    async function submit({ typed = "" }) {
      const path = resolveLink(encodePath(typed.trim().replace(/\/+/g, "/"))) ?? typed;
      await use(path.replace(/\/$/, ""), path === "" || path.endsWith("/"));
      close();
    }
    return (
      <DialogForm action={action} onSubmit={submit} onCancel={close}>
        <label class="field">
          Path
          <input
            name="typed"
            required
            defaultValue={start}
            placeholder="helpers.py"
            autocapitalize="off"
            autocomplete="off"
          />
        </label>
        <p class="hint">{hint}</p>
      </DialogForm>
    );
  });
}
