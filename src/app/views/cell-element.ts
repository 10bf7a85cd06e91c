import type { CellModel } from "../notebook/cell.js";

const MOST_FRAMES = 300;

/** The cell's element, once the page has drawn what was last asked of it. Undefined if the cell never shows. */
export async function whenOnPage(cell: CellModel): Promise<HTMLElement | undefined> {
  for (let frame = 0; frame < MOST_FRAMES; frame++) {
    await new Promise(requestAnimationFrame);
    const element = document.querySelector<HTMLElement>(`.cell[data-cell-id="${CSS.escape(cell.id)}"]`);
    if (element) return element;
  }
}
