import type { AbortReason } from "./kernel.js";

export interface HealthRules {
  /** More aborts than this within an hour: "warning". 3. */
  abortsPerHour: number;
  /** Still aborted after this long: "error". 3_600_000. */
  unrecoveredMs: number;
  /** More aborts in a row than this: "critical". 2. */
  consecutiveAborts: number;
  /** Which reasons count. All. */
  reasons: AbortReason[];
}
export interface Alert {
  /** Open to new members. */
  level: "warning" | "error" | "critical";
  contextId: string;
  message: string;
}
export interface Health {
  status: "ok" | Alert["level"];
  alerts: Alert[];
  storage: { usedBytes: number; quotaBytes: number };
  contexts: {
    id: string;
    abortsLastHour: number;
    consecutiveAborts: number;
    recoveryMs: number | null;
    memoryMb: number | null;
    aborts: { at: string; reason: AbortReason; message: string }[];
  }[];
}
