import type { RunResult } from "../protocol/api.js";
import type { Verdict } from "./events.js";
import { blockOf, type CellMarkup } from "./markup.js";
import type { CellView } from "./view.js";

/** A cell, as its group sees it. */
export interface Member {
  readonly element: HTMLElement;
  readonly view: CellView;
  readonly markup: CellMarkup;
  /** The Run that this cell is busy with: its own, or that of a later cell. */
  job?: Job;
}

export type Purpose = "run" | "step" | "check";

/** One press of Run, Step or Check: the earlier cells that have yet to run, and then `target`. */
export interface Job {
  target: Member;
  /** The target's code at the time of the press. */
  code: string;
  purpose: Purpose;
  controller: AbortController;
  /** Undefined if the target's turn never came. */
  done: Promise<Outcome | undefined>;
}

export interface Outcome {
  result: RunResult;
  verdict?: Verdict;
}

/** What Run would run. */
export function codeOf({ view, markup }: Member): string {
  return view.draft ?? markup.source;
}

export function precedes(first: Member, second: Member): boolean {
  const position = blockOf(first.element).compareDocumentPosition(blockOf(second.element));
  return (position & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
}
