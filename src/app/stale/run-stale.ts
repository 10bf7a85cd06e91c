import type { CellModel } from "../notebook/cell.js";
import type { NotebookDocument } from "../notebook/document.js";
import { notify } from "../notices/notices.js";
import { staleReason } from "./staleness.js";

/** Runs the stale cells from top to bottom, with those further down that become stale on the way. */
export function runStale({ cells, runner }: NotebookDocument): void {
  const isDue = (cell: CellModel) => cell.phase.value === "idle" && staleReason(cell) !== undefined;
  const nextAfter = (done?: CellModel) => cells.all.value.slice(done ? cells.indexOf(done) + 1 : 0).find(isDue);
  const first = nextAfter();
  if (first) runner.run([first], { nextAfter });
  else if (!runner.isBusy.value) notify({ text: "No cell is stale." });
}
