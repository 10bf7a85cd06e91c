import type { RunResult } from "../protocol/api.js";
import type { CellMarkup } from "./markup.js";
import type { CellView } from "./view.js";

/** A cell, as its group sees it. */
export interface Member {
  readonly element: HTMLElement;
  readonly view: CellView;
  readonly markup: CellMarkup;
  /** The Run that this cell is busy with: its own, or that of a later cell. */
  job?: Job;
}

/** One press of Run: the earlier cells that have yet to run, and then `target`. */
export interface Job {
  target: Member;
  controller: AbortController;
  done: Promise<RunResult | undefined>;
}
