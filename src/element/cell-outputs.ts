import type { Context } from "../protocol/api.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import { OutputArea } from "../render/output-area.js";
import type { Member } from "./member.js";
import type { CellView } from "./view.js";

/** Remembers which cell made each run, so that what a timer or task prints later appears under that cell. */
export class CellOutputs {
  readonly #areas = new Map<Member, OutputArea>();
  readonly #cellOfRun = new Map<number, Member>();
  /** Late output can arrive before the result that tells its run's number. It waits here while a run is under way. */
  #early: [executionCount: number, output: Output | OutputEdit][] | undefined;
  #latestRun = 0;

  /** Gives the area that shows a new run of `cell` in `view`, which it clears. */
  begin(cell: Member, view: CellView, context: Context): OutputArea {
    view.clear();
    const area = new OutputArea(view.output, { context });
    view.onClear = () => area.set([]);
    // A setup cell is hidden, and so is what it prints later.
    if (!cell.markup.setup) this.#areas.set(cell, area);
    this.#early = [];
    return area;
  }

  /** A run that could not be made has no number. */
  end(cell: Member, executionCount: number | undefined): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    if (executionCount === undefined || executionCount <= this.#latestRun) return;
    this.#latestRun = executionCount;
    this.#cellOfRun.set(executionCount, cell);
    for (const late of early) this.showLate(...late);
  }

  showLate(executionCount: number, output: Output | OutputEdit): void {
    const cell = this.#cellOfRun.get(executionCount);
    if (cell) this.#areas.get(cell)?.push(output);
    else this.#early?.push([executionCount, output]);
  }

  forget(cell: Member): void {
    this.#areas.delete(cell);
  }
}
