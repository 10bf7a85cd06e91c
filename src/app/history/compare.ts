import { diffArrays } from "diff";
import type { Cell } from "sandtab/notebook";

/** One cell, as it was in an earlier version and as it is now. It lacks one of the two if it was added or deleted. */
export interface CellChange {
  was?: Cell;
  now?: Cell;
  /** Empty if it is the same in both. */
  differences: ("added" | "deleted" | "text" | "type" | "outputs" | "moved")[];
}

/** Past this many moves, none is pointed out. */
const MOST_MOVES = 1000;

const outputsOf = (cell: Cell) => (cell.cell_type === "code" ? cell.outputs : cell.attachments);

/** In today's order, with each deleted cell after the one that it followed. */
export function compareCells(earlier: Cell[], present: Cell[]): CellChange[] {
  const partners = pairUp(earlier, present);
  const formers = new Map([...partners].map(([was, now]) => [now, was]));
  const order = diffArrays(
    earlier.flatMap((cell) => partners.get(cell) ?? []),
    present.filter((cell) => formers.has(cell)),
    { maxEditLength: MOST_MOVES },
  );
  const moved = new Set(order?.flatMap(({ added, value }) => (added ? value : [])));

  const deletedAfter = new Map<Cell | undefined, CellChange[]>();
  let anchor: Cell | undefined;
  for (const was of earlier) {
    const now = partners.get(was);
    if (now) anchor = moved.has(now) ? anchor : now;
    else deletedAfter.set(anchor, [...(deletedAfter.get(anchor) ?? []), { was, differences: ["deleted"] }]);
  }
  const rows = present.flatMap((now): CellChange[] => {
    const was = formers.get(now);
    const differences = was ? differencesOf(was, now, moved.has(now)) : ["added" as const];
    return [{ was, now, differences }, ...(deletedAfter.get(now) ?? [])];
  });
  return [...(deletedAfter.get(undefined) ?? []), ...rows];
}

/** The present cells, with one row's as it was. */
export function withCellRestored(rows: CellChange[], restored: CellChange): Cell[] {
  return rows.flatMap(
    (row) => (row === restored ? row.was && { ...row.was, id: row.now?.id ?? row.was.id } : row.now) ?? [],
  );
}

function differencesOf(was: Cell, now: Cell, isMoved: boolean): CellChange["differences"] {
  const differs = {
    text: was.source !== now.source,
    type: was.cell_type !== now.cell_type,
    outputs: was.cell_type === now.cell_type && JSON.stringify(outputsOf(was)) !== JSON.stringify(outputsOf(now)),
    moved: isMoved,
  };
  return (Object.keys(differs) as (keyof typeof differs)[]).filter((name) => differs[name]);
}

/** By id, and then by text. Some tools write no ids, and then what is left is paired in order. */
function pairUp(earlier: Cell[], present: Cell[]): Map<Cell, Cell> {
  const partners = new Map<Cell, Cell>();
  const pairBy = (keyOf: (cell: Cell) => string) => {
    const taken = new Set(partners.values());
    const free = Map.groupBy(present.filter((cell) => !taken.has(cell)).reverse(), keyOf);
    for (const cell of earlier) {
      const partner = partners.get(cell) ?? free.get(keyOf(cell))?.pop();
      if (partner) partners.set(cell, partner);
    }
  };
  pairBy(({ id }) => id);
  const sharesIds = partners.size > 0;
  pairBy(({ source }) => source);
  if (!sharesIds) pairBy(({ cell_type }) => cell_type);
  return partners;
}
