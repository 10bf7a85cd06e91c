// What JupyterLab's keys do to headings.

import { batch } from "@preact/signals";
import { panel } from "../navigation/route.js";
import type { CellModel } from "../notebook/cell.js";
import type { CellList } from "../notebook/cell-list.js";
import { withHeading } from "./headings.js";

/** Folds an open heading. From any other cell it goes to the heading above. */
export function foldOrAscend(cell: CellModel, cells: CellList): void {
  const { folding } = cells;
  if (folding.isFolded(cell) || folding.sectionOf(cell).length === 0) cells.focus(folding.parentOf(cell));
  else fold(cells, [cell], true);
}

/** Opens a folded heading. From any other cell it goes to the next heading. */
export function unfoldOrDescend(cell: CellModel, cells: CellList): void {
  const { folding } = cells;
  const visible = folding.visible.value;
  if (folding.isFolded(cell)) fold(cells, [cell], false);
  else cells.focus(visible.slice(visible.indexOf(cell) + 1).find((next) => folding.isHeading(next)));
}

/** Gives the keyboard to the selected cell, since the one that had it may be gone from the page. */
export function fold(cells: CellList, headings: readonly CellModel[], isFolded: boolean): void {
  batch(() => {
    cells.folding.setFolded(headings, isFolded);
    cells.focus(cells.selected.value);
  });
}

export function makeHeading(cell: CellModel, level: number): void {
  batch(() => {
    cell.setType("markdown");
    cell.setSource(withHeading(cell.source.value, level));
  });
}

export function toggleOutline(): void {
  panel.value = panel.value === "outline" ? undefined : "outline";
}
