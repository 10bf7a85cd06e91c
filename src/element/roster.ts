// The page's exercises, for <sandtab-progress>.

import type { Verdict } from "./events.js";
import type { Member } from "./member.js";

export interface Work {
  code: string;
  verdict: Verdict | undefined;
}

export interface Exercise {
  member: Member;
  work(): Work;
  check(): Promise<Verdict>;
  /** Puts other work in the cell, as Reset puts the page's own code. It runs nothing. */
  startOver(work: Work): Promise<void>;
}

export const exercises = new Map<Member, Exercise>();

/** Each is called when an exercise comes, goes, or gets other code or another verdict. */
export const rosterListeners = new Set<() => void>();

export function noteChange(): void {
  for (const listener of rosterListeners) listener();
}
