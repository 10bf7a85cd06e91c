// What a reader sees of a notebook, by the marks that JupyterLab, Jupyter Book and nbconvert put on cells.

import type { Output } from "../protocol/outputs.js";
import type { Cell, CodeCell } from "./model.js";

/** Jupyter Book writes its tags with a hyphen, and nbconvert's users with an underscore. */
const HIDES_CODE = /^(hide|remove)[-_](input|cell)$/;
const HIDES_OUTPUTS = /^(hide|remove)[-_](output|cell)$/;
const REMOVES_CELL = /^remove[-_]cell$/;

export interface ReportOptions {
  /** Whether code is shown where its cell does not hide it. false. */
  code?: boolean;
}

function tagsOf({ metadata }: Cell): string[] {
  return Array.isArray(metadata.tags) ? metadata.tags : [];
}

const isTagged = (cell: Cell, pattern: RegExp) => tagsOf(cell).some((tag) => pattern.test(tag));

export function hidesCode(cell: Cell): boolean {
  const { jupyter, hide_input } = cell.metadata;
  const isMarked = Object(jupyter).source_hidden === true || hide_input === true || isTagged(cell, HIDES_CODE);
  return cell.cell_type === "code" && isMarked;
}

/** Hiding is marked as JupyterLab marks it. Showing takes off every tool's mark. */
export function withCodeHidden(cell: CodeCell, isHidden: boolean): CodeCell {
  const { hide_input: _older, ...metadata } = cell.metadata;
  metadata.jupyter = { ...Object(metadata.jupyter), source_hidden: isHidden };
  if (!isHidden && metadata.tags) metadata.tags = tagsOf(cell).filter((tag) => !HIDES_CODE.test(tag));
  return { ...cell, metadata };
}

/** The cell with only what a reader is to see of it, or undefined if that is nothing. */
export function reportCell(cell: Cell, { code = false }: ReportOptions = {}): Cell | undefined {
  if (isTagged(cell, REMOVES_CELL)) return undefined;
  if (cell.cell_type !== "code") return cell.cell_type === "markdown" || code ? { ...cell, metadata: {} } : undefined;
  const showsCode = code && !hidesCode(cell);
  const source = showsCode ? cell.source : "";
  const all = isTagged(cell, HIDES_OUTPUTS) || Object(cell.metadata.jupyter).outputs_hidden ? [] : cell.outputs;
  const outputs = showsCode ? all : all.flatMap(withoutCode);
  return source.trim() || outputs.length > 0 ? { ...cell, metadata: {}, source, outputs } : undefined;
}

/** A traceback quotes the code, and so does a warning. That a cell failed is still said. */
function withoutCode(output: Output): Output | [] {
  if (output.output_type === "error") return { ...output, traceback: [`${output.ename}: ${output.evalue}`] };
  return output.output_type === "stream" && output.name === "stderr" ? [] : output;
}
