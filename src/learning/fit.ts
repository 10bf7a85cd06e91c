// An image may stand in for a cell's imports only where running them would have led to the same interpreter.

import type { LearnedImage, Outline, WheelRef } from "../storage/records.js";

export interface Situation {
  /** What the cell is sure to import first, with the parents of each. */
  modules: string[];
  /** What is installed by then. */
  wheels: WheelRef[];
  /** Modules and files that the workspace has. */
  local: string[];
}

/** Of those that fit, the one that has done the most. */
export function bestFit<T extends Outline<LearnedImage>>(images: T[], situation: Situation): T | undefined {
  return images.filter((it) => fits(it, situation)).sort((a, b) => b.learned.moduleCount - a.learned.moduleCount)[0];
}

function fits({ learned, wheels: held }: Outline<LearnedImage>, { modules, wheels, local }: Situation): boolean {
  const isAmong = (list: WheelRef[], { sha256 }: WheelRef) => list.some((it) => it.sha256 === sha256);
  // Libraries look for one another as they are imported, as pandas does for pyarrow, and settle what they can do.
  const newlyFound = [...local, ...wheels.flatMap((it) => (isAmong(held, it) ? [] : it.imports))];
  return (
    learned.modules.every((it) => modules.includes(it)) &&
    held.every((it) => isAmong(wheels, it)) &&
    !newlyFound.some((it) => learned.sought.includes(it.replaceAll("-", "_")))
  );
}

/** Gives `a`, `a.b` and `a.b.c` for the last of these. */
export function withParents(module: string): string[] {
  return module.split(".").map((_, depth, parts) => parts.slice(0, depth + 1).join("."));
}
