// The ways into the table viewer, which loads when it is first opened.

import type { Output } from "sandtab";
import type { NotebookDocument } from "../notebook/document.js";
import { attempt } from "../notices/notices.js";

export const VIEW_AS_TABLE = "View as table";

export function isTableFile(path: string): boolean {
  return /\.(csv|tsv|tab|parquet|xlsx)$/i.test(path);
}

let isOpen = false;

/** The second click of a double click comes while the viewer is loading. */
async function alone(show: () => Promise<void>): Promise<void> {
  if (isOpen) return;
  isOpen = true;
  await show().finally(() => (isOpen = false));
}

export function viewFile(workspace: string, path: string): Promise<void> {
  return alone(async () => (await import("./file-viewer.js")).showFile(workspace, path));
}

export function viewVariable(notebook: NotebookDocument, name: string): Promise<void> {
  return alone(async () => (await import("./frame-viewer.js")).showFrame(notebook, name, { name }));
}

/** The button under an output that shows a DataFrame. */
export function viewerButton(notebook: NotebookDocument, output: Output): HTMLElement | undefined {
  const id = "metadata" in output && output.metadata?.sandtab_table;
  if (typeof id !== "string") return;
  const show = async () => (await import("./frame-viewer.js")).showFrame(notebook, "DataFrame", { output: id });
  return Object.assign(document.createElement("button"), {
    type: "button",
    className: "button view-rows",
    textContent: "Explore all rows",
    onclick: () => attempt(() => alone(show)),
  });
}
