import type { Output } from "../protocol/outputs.js";
import type { Cell, Metadata, Notebook } from "./model.js";
import { mapValues, normalize } from "./normalize.js";
import { withSpellings } from "./spellings.js";
import { gatherWidgetState } from "./widgets.js";

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Jupyter splits these types into lines, for the sake of diffs, and leaves base64 whole. */
function splitBundle(bundle: Metadata): Metadata {
  const isText = (type: string) => /^(text\/|image\/svg\+xml$|application\/javascript$)/.test(type);
  return mapValues(bundle, (value, type) => (isText(type) ? splitLines(value as string) : value));
}

function splitOutput(output: Output): object {
  if (output.output_type === "stream") return { ...output, text: splitLines(output.text) };
  return output.output_type === "error" ? output : { ...output, data: splitBundle(output.data) };
}

function splitCell(cell: Cell): object {
  const source = splitLines(cell.source);
  if (cell.cell_type === "code") return { ...cell, outputs: cell.outputs.map(splitOutput), source };
  const attachments = cell.attachments && mapValues(cell.attachments, (bundle) => splitBundle(bundle as Metadata));
  return { ...cell, attachments, source };
}

/** The text of a valid nbformat 4.5 file, laid out as Jupyter does it. What is invalid is repaired as on opening. */
export function serializeNotebook(notebook: Notebook): string {
  return withSpellings(
    gatherWidgetState(normalize({ ...notebook })),
    (valid) => `${JSON.stringify({ ...valid, cells: valid.cells.map(splitCell) }, null, 1)}\n`,
  );
}
