import { isRecord, joinLines } from "../protocol/nbformat.js";
import type { Metadata } from "./model.js";
import { invalid } from "./normalize.js";

/** Is applied to the text of a JSON output before that is parsed. */
type Prepare = (json: string) => string;

const mimeTypes = new Map([
  ["text", "text/plain"],
  ["html", "text/html"],
  ["svg", "image/svg+xml"],
  ["png", "image/png"],
  ["jpeg", "image/jpeg"],
  ["latex", "text/latex"],
  ["json", "application/json"],
  ["javascript", "application/javascript"],
  ["pdf", "application/pdf"],
]);

/** The earliest version 3 files left the line ends out of a list of lines. */
function joinOldLines(value: unknown): unknown {
  if (!Array.isArray(value) || joinLines(value) === undefined) return value;
  return value.join(/[\r\n]$/.test(value[0] ?? "") ? "" : "\n");
}

function byMimeType(record: Metadata, map = (value: unknown) => value): Metadata {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [mimeTypes.get(key) ?? key, map(value)]));
}

/** Version 3 held JSON output as text. Text that does not parse stays a string, which is JSON too. */
function parseJson(value: unknown, prepare: Prepare): unknown {
  try {
    return typeof value === "string" ? JSON.parse(prepare(value)) : value;
  } catch {
    return value;
  }
}

function upgradeOutput(raw: unknown, prepare: Prepare): unknown {
  if (!isRecord(raw)) return raw;
  const { output_type, prompt_number, metadata, ...rest } = raw;
  if (output_type === "stream") return { output_type, name: rest.stream, text: joinOldLines(rest.text) };
  if (output_type === "pyerr") return { ...rest, output_type: "error" };
  if (output_type !== "pyout" && output_type !== "display_data") return raw;
  const data = byMimeType(rest, joinOldLines);
  if ("application/json" in data) data["application/json"] = parseJson(data["application/json"], prepare);
  return {
    output_type: output_type === "pyout" ? "execute_result" : output_type,
    execution_count: prompt_number,
    data,
    metadata: isRecord(metadata) ? byMimeType(metadata) : metadata,
  };
}

function upgradeCell(raw: unknown, prepare: Prepare): unknown {
  if (!isRecord(raw)) return raw;
  if (raw.cell_type === "code") {
    const { input, prompt_number, collapsed, language: _, outputs, metadata = {}, ...rest } = raw;
    return {
      ...rest,
      source: joinOldLines(input ?? rest.source),
      execution_count: prompt_number,
      metadata: isRecord(metadata) && collapsed !== undefined ? { ...metadata, collapsed } : metadata,
      outputs: [outputs ?? []].flat().map((output) => upgradeOutput(output, prepare)),
    };
  }
  const { level, rendered: _, ...cell } = raw;
  const source = joinOldLines(cell.source ?? "");
  if (cell.cell_type === "heading" && typeof source === "string") {
    const marks = "#".repeat(typeof level === "number" ? Math.min(6, Math.max(1, level)) : 1);
    return {
      ...cell,
      cell_type: "markdown",
      source: `${marks} ${source.replace(/\r?\n$/, "").replace(/\r?\n/g, " ")}`,
    };
  }
  return { ...cell, cell_type: cell.cell_type === "html" ? "markdown" : cell.cell_type, source };
}

/** Rearranges a version 3 notebook as version 4, leaving whatever is malformed for `normalize` to judge. */
export function upgradeVersion3(raw: Metadata, prepare: Prepare = (json) => json): Metadata {
  const { worksheets, metadata, orig_nbformat: _major, orig_nbformat_minor: _minor, ...rest } = raw;
  if (!Array.isArray(worksheets)) throw invalid('it is of version 3 but has no list of "worksheets"');
  const cells = worksheets.flatMap((sheet, index) => {
    if (isRecord(sheet) && Array.isArray(sheet.cells)) return sheet.cells as unknown[];
    throw invalid(`worksheet ${index + 1} has no list of "cells"`);
  });
  // The signature vouched for the old bytes.
  const { signature: _, ...kept } = isRecord(metadata) ? metadata : ({} as Metadata);
  // Kernels other than IPython named their language here; cells said "python" whatever it was.
  const language = typeof kept.language === "string" && { language_info: { name: kept.language } };
  return { ...rest, metadata: { ...language, ...kept }, cells: cells.map((cell) => upgradeCell(cell, prepare)) };
}
