// The dialogs of history and the bin, whose code loads when one is first shown.

import type { OpenFile } from "../files/open-file.js";
import type { NotebookDocument } from "../notebook/document.js";

export async function showNotebookHistory(notebook: NotebookDocument): Promise<void> {
  await (await import("./history.js")).showNotebookHistory(notebook);
}

export async function showFileHistory(file: OpenFile): Promise<void> {
  await (await import("./history.js")).showFileHistory(file);
}

export async function showBin(): Promise<void> {
  await (await import("./bin.js")).showBin();
}
