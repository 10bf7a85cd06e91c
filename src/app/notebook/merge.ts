import type { Cell } from "sandtab/notebook";

export interface Merged {
  cells: Cell[];
  /** The two sides disagreed, and the person should look. */
  conflicted: boolean;
}

/**
 * Joins two tabs' changes to the same `base`, losing no text that either wrote. Cells are immutable, so one that a side
 * left alone is the object in `base`. An edit beats a deletion, and a cell that both rewrote is kept twice.
 */
export function mergeCells(base: readonly Cell[], mine: readonly Cell[], theirs: readonly Cell[]): Merged {
  const [before, myCells, theirCells] = [byId(base), byId(mine), byId(theirs)];
  const iMoved = isReordered(base, mine);
  let conflicted = iMoved && isReordered(base, theirs);

  const cells = (iMoved ? interleave(mine, theirs) : interleave(theirs, mine)).flatMap((id): Cell[] => {
    const [old, my, their] = [before.get(id), myCells.get(id), theirCells.get(id)];
    if (my === old) return their ? [their] : [];
    if (their === old) return my ? [my] : [];
    if (!my || !their) {
      const survivor = my ?? their;
      conflicted ||= survivor !== undefined;
      return survivor ? [survivor] : [];
    }
    if (their.source === my.source || their.source === old?.source) return [my];
    if (my.source === old?.source) return [their];
    conflicted = true;
    return [my, { ...their, id: crypto.randomUUID() }];
  });
  return { cells, conflicted };
}

function byId(cells: readonly Cell[]): Map<string, Cell> {
  return new Map(cells.map((cell) => [cell.id, cell]));
}

function isReordered(base: readonly Cell[], changed: readonly Cell[]): boolean {
  const positions = new Map(base.map((cell, index) => [cell.id, index]));
  const order = changed.flatMap((cell) => positions.get(cell.id) ?? []);
  return order.some((position, index) => position < (order[index - 1] ?? -1));
}

/** The ids of `leading` in its order, with each that only `other` has placed after the cell that it follows there. */
function interleave(leading: readonly Cell[], other: readonly Cell[]): string[] {
  const first: string[] = [];
  const followers = new Map(leading.map((cell): [string, string[]] => [cell.id, []]));
  let run = first;
  for (const { id } of other) {
    const next = followers.get(id);
    if (next) run = next;
    else run.push(id);
  }
  return [...first, ...[...followers].flatMap(([id, ids]) => [id, ...ids])];
}
