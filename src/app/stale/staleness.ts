// A cell is stale when its output may no longer follow from the notebook. All that tells is kept in the cell's notes.

import type { RunResult } from "sandtab";
import type { CellModel } from "../notebook/cell.js";
import type { QueuedRun } from "../notebook/run-queue.js";

/** Why the cell is stale, in words, if it is. A cell that has not run here is not. */
export function staleReason(cell: CellModel): string | undefined {
  const { code_hash, undone } = cell.notes.value;
  if (cell.type.value !== "code" || code_hash === undefined || undone) return undefined;
  if (code_hash !== hashOf(cell.source.value)) return "edited since it ran";
  const [first, ...others] = reboundOf(cell).map(([name]) => name);
  if (first === undefined) return undefined;
  return `${first}${others.length > 0 ? ` and ${others.length} more` : ""} changed since it ran`;
}

/** Notes what the run read, and marks the cells that had read what it has bound. */
export function noteRun(cells: readonly CellModel[], { cell, code, isInOrder }: QueuedRun, result: RunResult): void {
  if (!result.executionCount) return;
  const [read, bound] = [result.names?.read ?? [], new Set(result.names?.bound)];
  const updated = read.filter((name) => bound.has(name));
  cell.note({ code_hash: hashOf(code), ...(read.length > 0 && { read }), ...(updated.length > 0 && { updated }) });

  const place = cells.indexOf(cell);
  for (const [index, other] of cells.entries()) {
    // A notebook that was run from top to bottom is up to date, whatever its later cells bind again.
    if (other === cell || (index < place && isInOrder)) continue;
    const notes = other.notes.value;
    const marks = reboundOf(other);
    // In a chain such as `df = df.dropna()`, `df = df.head()`, the second step does not outdate the first.
    const exempt = [...marks.map(([name]) => name), ...(index < place ? listOf(notes.updated) : [])];
    const names = listOf(notes.read).filter((name) => bound.has(name) && !exempt.includes(name));
    const added = names.map((name): [string, number] => [name, result.executionCount]);
    if (added.length > 0) other.note({ rebound: [...marks, ...added] });
  }
}

/** Marks the cells of these runs as undone, and takes back the marks that the runs had left on others. */
export function noteUndo(cells: readonly CellModel[], first: number, last: number): void {
  const isUndone = (count: number | null) => count !== null && count >= first && count <= last;
  for (const cell of cells) {
    if (isUndone(cell.executionCount.value) && !cell.notes.value.count_reused) cell.note({ undone: true });
    const marks = reboundOf(cell);
    const left = marks.filter(([, count]) => !isUndone(count));
    if (left.length < marks.length) cell.note({ rebound: left });
  }
}

function reboundOf(cell: CellModel): [string, number][] {
  return listOf(cell.notes.value.rebound).filter((mark) => typeof mark?.[0] === "string");
}

/** In a file from elsewhere, a note may hold anything. */
function listOf<T>(note: T[] | undefined): T[] {
  return Array.isArray(note) ? note : [];
}

/** FNV-1a. Blank lines at the end are no change. */
function hashOf(code: string): number {
  let hash = 0x811c9dc5;
  for (const character of code.trimEnd()) hash = Math.imul(hash ^ (character.codePointAt(0) as number), 0x01000193);
  return hash >>> 0;
}
