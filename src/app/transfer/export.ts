import type { Session } from "sandtab";
import { serializeNotebook, toScript } from "sandtab/notebook";
import { htmlDocument, outputsToHtml, renderMarkdown } from "sandtab/render";
import type { CellModel } from "../notebook/cell.js";
import type { NotebookDocument } from "../notebook/document.js";
import { resolveImage } from "../notebook/links.js";
import { fileNameOf, stem } from "../notebook/names.js";
import type { NotebookEntry } from "../storage/database.js";
import { languages } from "../ui/languages.js";
import { download } from "./download.js";

export function downloadIpynb(open: NotebookDocument): void {
  download(fileNameOf(open.entry.value.name, "ipynb"), serializeNotebook(open.toNotebook()));
}

export function downloadScript(open: NotebookDocument): void {
  const { name, language } = open.entry.value;
  download(fileNameOf(name, languages[language].extension), toScript(open.toNotebook()));
}

export async function downloadHtml(open: NotebookDocument): Promise<void> {
  const entry = open.entry.value;
  const sections = await Promise.all(open.cells.all.value.map((cell) => cellToHtml(cell, entry)));
  download(fileNameOf(entry.name, "html"), htmlDocument(entry.name, sections.join("\n")));
}

export function downloadReport({ filePath, outputs }: Session): void {
  const title = `${stem(filePath)} report`;
  download(fileNameOf(title, "html"), htmlDocument(title, outputsToHtml(outputs)));
}

async function cellToHtml(cell: CellModel, entry: NotebookEntry): Promise<string> {
  const section = document.createElement("section");
  if (cell.type.value === "markdown") {
    await renderMarkdown(cell.source.value, section, { resolveImage: (src) => resolveImage(src, cell, entry) });
    return section.outerHTML;
  }
  const code = section.appendChild(document.createElement("pre"));
  code.textContent = cell.source.value;
  code.style.cssText = "padding:.75em 1em;border-radius:6px;background:#8881;white-space:pre-wrap";
  return section.outerHTML + outputsToHtml(cell.outputs.value);
}
