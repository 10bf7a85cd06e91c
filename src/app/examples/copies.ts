// A person works on their own copy of an example: a notebook, or a file in the default workspace.

import type { Notebook } from "sandtab/notebook";
import { navigate } from "../navigation/route.js";
import { notebooks, openDocument, readNotebook, storeNotebook } from "../notebook/library.js";
import { DEFAULT_WORKSPACE, freePath } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";

export interface Copy {
  /** Shows the copy, and makes it first if there is none. */
  open(): Promise<void>;
  isEdited(): Promise<boolean>;
  /** Puts the original back. The edited version is kept under another name, which this gives. */
  restore(): Promise<string>;
}

export function notebookCopy(id: string, name: string, original: () => Notebook): Copy {
  const textOf = ({ cells }: Notebook) => JSON.stringify(cells.map(({ cell_type, source }) => [cell_type, source]));
  return {
    async open() {
      if (!notebooks.value.some((it) => it.id === id)) await storeNotebook(original(), { id, name });
      navigate({ view: "notebook", id });
    },
    async isEdited() {
      const copy = await readNotebook(id);
      return copy !== undefined && textOf(copy) !== textOf(original());
    },
    async restore() {
      const copy = await openDocument(id);
      if (!copy) throw new Error(`“${name}” was deleted. Open the example to get the original.`);
      const keptName = `${copy.entry.value.name} (edited)`;
      const keptId = await storeNotebook(copy.toNotebook(), { name: keptName });
      copy.runner.stop();
      copy.cells.replace(original().cells);
      await copy.autosave.sync();
      return notebooks.value.find((it) => it.id === keptId)?.name ?? keptName;
    },
  };
}

export function fileCopy(path: string, original: string): Copy {
  const files = () => sandbox.files(DEFAULT_WORKSPACE);
  const paths = async () => new Set((await files().list()).map((it) => it.path));
  return {
    async open() {
      if (!(await paths()).has(path)) await files().write(path, original);
      navigate({ view: "file", workspace: DEFAULT_WORKSPACE, path });
    },
    isEdited: async () => (await paths()).has(path) && (await files().readText(path)) !== original,
    async restore() {
      const keptPath = freePath(path, await paths());
      await files().write(keptPath, await files().readBlob(path));
      await files().write(path, original);
      return keptPath;
    },
  };
}
