// A notebook prints from a still copy, since the page has only part of it drawn: cells out of view, folded sections and
// long outputs are not. This cannot load later, as the browser's own Print waits for nothing.

import { signal } from "@preact/signals";
import { cellsToElement } from "sandtab/render";
import { isReading } from "../navigation/route.js";
import type { NotebookDocument } from "../notebook/document.js";
import { currentDocument } from "../notebook/library.js";
import { attempt } from "../notices/notices.js";
import { cellsForReaders } from "../transfer/export.js";

const UNFINISHED = "Charts or pictures are missing here. To print them too, choose Print in the notebook's own menu.";
/** The width of A4 between its margins, with a little to spare. Letter is wider. */
const PAPER_PX = 660;

/** Whether the reading view shows code. */
export const readsCode = signal(false);

interface Copy {
  /** What it was made from. */
  sources: unknown[];
  element: HTMLElement;
  ready: Promise<void> | undefined;
}

let latest: Copy | undefined;

function copyOf(notebook: NotebookDocument): Copy {
  notebook.runner.outputs.flush();
  const code = readsCode.peek() || !isReading.peek();
  const sources = [code, ...notebook.cells.snapshot()];
  if (latest?.sources.length === sources.length && latest.sources.every((it, at) => it === sources[at])) return latest;
  const { element, ready } = cellsToElement(cellsForReaders(notebook, { code }));
  element.className = "printed";
  const copy: Copy = { sources, element, ready };
  ready?.then(() => {
    copy.ready = undefined;
  });
  latest = copy;
  return copy;
}

/** Resolves once a print would have every chart and picture. */
export async function preparePrinting(notebook: NotebookDocument): Promise<void> {
  await copyOf(notebook).ready;
}

export async function printNotebook(notebook: NotebookDocument): Promise<void> {
  latest = undefined;
  await preparePrinting(notebook);
  print();
}

/** Paper cannot scroll sideways, and a number must not be broken over two lines. So a wide table is made smaller. */
function fitTables(copy: HTMLElement): void {
  const tables = [...copy.querySelectorAll("table")];
  for (const table of tables) table.style.zoom = "";
  copy.style.width = `${PAPER_PX}px`;
  const widths = tables.map((table) => table.offsetWidth);
  copy.style.width = "";
  for (const [index, { style }] of tables.entries()) style.zoom = `${Math.min(1, PAPER_PX / (widths[index] || 1))}`;
}

export function listenForPrinting(): void {
  addEventListener("keydown", (event) => {
    const notebook = currentDocument.peek();
    const isPrint = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key === "p";
    if (!notebook || !isPrint) return;
    event.preventDefault();
    if (!event.repeat) attempt(() => printNotebook(notebook));
  });
  addEventListener("beforeprint", () => {
    const notebook = currentDocument.peek();
    if (!notebook) return;
    const { element, ready } = copyOf(notebook);
    element.dataset.note = ready ? UNFINISHED : "";
    document.body.append(element);
    fitTables(element);
  });
  addEventListener("afterprint", () => document.querySelector("body > .printed")?.remove());
}
