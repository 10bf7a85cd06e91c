// Renaming, moving and deleting, which carry along the notebooks of the files that they touch.

import { navigate, route } from "../navigation/route.js";
import { deleteNotebook, fileOf, notebooks } from "../notebook/library.js";
import { isWithin } from "../notebook/names.js";
import type { NotebookEntry } from "../storage/database.js";
import { removeIfThere } from "./notebook-file.js";

export async function deleteEntry(workspace: string, path: string): Promise<void> {
  const shown = route.value;
  if (shown.view === "file" && shown.workspace === workspace && isWithin(shown.path, path)) {
    navigate({ view: "home" }, { replace: true });
  }
  // Notebooks first, or one with a change on its way would write its file again.
  for (const entry of notebooksWithin(workspace, path)) await deleteNotebook(entry);
  await removeIfThere(workspace, path);
}

export function notebooksWithin(workspace: string, path: string): NotebookEntry[] {
  return notebooks.value.filter((it) => it.workspace === workspace && isWithin(fileOf(it) ?? "", path));
}
