// What a cell with `remember` keeps in localStorage. Where that is refused or full, the cell works and keeps nothing.

import type { Verdict } from "./events.js";
import type { CellMarkup } from "./markup.js";

interface Work {
  /** Absent while the code is the page's own. */
  draft?: string;
  verdict?: Verdict;
}

/** A reader's edits outlast a new version of the exercise. A verdict holds only for the code and check that gave it. */
export function recall({ memoryKey, source, test }: CellMarkup): Work {
  try {
    const { draft, verdict, judged } = JSON.parse((memoryKey && localStorage.getItem(memoryKey)) || "{}");
    return {
      draft: typeof draft === "string" ? draft : undefined,
      verdict: judged === (draft ?? source) + test ? verdict : undefined,
    };
  } catch {
    return {};
  }
}

export function remember({ memoryKey, source, test }: CellMarkup, code: string, verdict: Verdict | undefined): void {
  if (!memoryKey) return;
  const draft = code === source ? undefined : code;
  try {
    if (draft === undefined && !verdict) localStorage.removeItem(memoryKey);
    else localStorage.setItem(memoryKey, JSON.stringify({ draft, verdict, judged: verdict && code + test }));
  } catch (error) {
    console.warn("A <sandtab-cell> could not keep its edits:", error);
  }
}
