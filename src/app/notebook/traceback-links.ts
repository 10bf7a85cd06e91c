// A traceback names cells by execution count, and counts start again after a restart. So a cell notes which cells its
// tracebacks mean while their counts still hold.

import type { Output } from "sandtab";
import type { CellModel } from "./cell.js";

/** The cell that a count means in the context as it is now. */
export type CellOfCount = (executionCount: number) => CellModel | undefined;

/** Marks the other cells that have this cell's new count, which must be from before a restart. */
export function claimCount(cell: CellModel, all: readonly CellModel[]): void {
  const count = cell.executionCount.value;
  if (count === null) return;
  for (const other of all) {
    const isRival = other !== cell && other.executionCount.value === count;
    if (isRival && !other.notes.value.count_reused) other.note({ count_reused: true });
  }
}

export function noteLinks(cell: CellModel, cellOfCount: CellOfCount): void {
  const known = cell.notes.value.traceback_cells;
  const fresh = [...new Set(cell.outputs.value.flatMap(countsIn))].filter((count) => known?.[count] === undefined);
  if (fresh.length === 0) return;
  const links = fresh.map((count) => [count, cellOfCount(count)?.id ?? null]);
  cell.note({ traceback_cells: { ...known, ...Object.fromEntries(links) } });
}

/** Where `<cell count>` under `cell` leads. Undefined if that cell was deleted, or the code came from elsewhere. */
export function linkedCell(cell: CellModel, count: number, all: readonly CellModel[]): CellModel | undefined {
  if (cell.executionCount.value === count) return cell;
  const id = cell.notes.value.traceback_cells?.[count];
  if (id !== undefined) return all.find((it) => it.id === id);
  // Outputs that came without notes are older than any run that has taken a count over.
  const candidates = all.filter((it) => it.executionCount.value === count);
  return candidates.find((it) => it.notes.value.count_reused) ?? candidates[0];
}

function countsIn(output: Output): number[] {
  const isStderr = output.output_type === "stream" && output.name === "stderr";
  const text = output.output_type === "error" ? String(output.traceback) : isStderr ? output.text : "";
  return [...text.matchAll(/<cell (\d+)>/g)].map(([, count]) => Number(count));
}
