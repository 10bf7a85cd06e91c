import type { AbortReason } from "./kernel.js";

/** A context's history of runs that did not finish. It is stored in the record, and sent to other tabs. */
export interface AbortLog {
  /** Oldest first. */
  aborts: { at: number; reason: AbortReason; message: string }[];
  /** How many of the last aborts no success has followed. */
  streak: number;
  /** From the first abort of the last streak to the success that ended it. */
  recoveryMs: number | null;
}
