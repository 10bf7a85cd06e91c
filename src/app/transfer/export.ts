import { type ReportOptions, reportCell, serializeNotebook, toScript } from "sandtab/notebook";
import { type CellToSave, cellsToHtml, htmlDocument } from "sandtab/render";
import { languages } from "../../protocol/languages.js";
import type { NotebookDocument } from "../notebook/document.js";
import { resolveImage } from "../notebook/links.js";
import { fileNameOf } from "../notebook/names.js";
import { download } from "./download.js";

export function downloadIpynb(open: NotebookDocument): void {
  download(fileNameOf(open.entry.value.name, "ipynb"), serializeNotebook(open.toNotebook()));
}

export function downloadScript(open: NotebookDocument): void {
  const { name, language } = open.entry.value;
  download(fileNameOf(name, languages[language].extensions[0]), toScript(open.toNotebook()));
}

export function cellsForReaders(open: NotebookDocument, options: ReportOptions): CellToSave[] {
  return open.cells.all.value.flatMap((cell) => {
    const shown = reportCell(cell.data.value, options);
    return shown ? { ...shown, resolveImage: (src: string) => resolveImage(src, cell, open.entry.value) } : [];
  });
}

export async function downloadHtml(open: NotebookDocument, options: ReportOptions): Promise<void> {
  const { name } = open.entry.value;
  download(fileNameOf(name, "html"), htmlDocument(name, await cellsToHtml(cellsForReaders(open, options))));
}
