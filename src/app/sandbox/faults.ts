import type { AbortReason, Health } from "sandtab";

type ContextHealth = Health["contexts"][number];

/** The endings that say something is wrong with a context. Typos and the Stop button are everyday use of a notebook. */
export const FAULT_REASONS: AbortReason[] = ["timeout", "memory", "crash"];

export const abortLabels: Record<AbortReason, string> = {
  error: "Error",
  timeout: "Out of time",
  interrupt: "Stopped",
  memory: "Out of memory",
  crash: "Crashed",
};

/** The newest comes first. */
export function faultsOf({ aborts }: ContextHealth): ContextHealth["aborts"] {
  return aborts.filter(({ reason }) => FAULT_REASONS.includes(reason)).reverse();
}
