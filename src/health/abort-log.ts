import type { AbortReason } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import type { AbortLog } from "../storage/records.js";

const MESSAGE_CHARS = 300;

/** Each reason has its own share of the log, so that no number of ordinary errors pushes out a crash. */
export function logAbort(log: AbortLog, at: number, reason: AbortReason, message: string): AbortLog {
  const alike = log.aborts.filter((abort) => abort.reason === reason);
  const dropped = alike.length >= limits.loggedAborts ? alike[0] : undefined;
  const isKept = (abort: AbortLog["aborts"][number]) => abort !== dropped;
  const aborts = [...log.aborts.filter(isKept), { at, reason, message: message.slice(0, MESSAGE_CHARS) }];
  return { ...log, aborts, streak: unrecovered(log).filter(isKept).length + 1 };
}

export function logSuccess(log: AbortLog, at: number): AbortLog {
  const [first] = unrecovered(log);
  return first ? { ...log, streak: 0, recoveryMs: at - first.at } : log;
}

/** The aborts that no success has followed, oldest first. */
export function unrecovered({ aborts, streak }: AbortLog): AbortLog["aborts"] {
  return aborts.slice(aborts.length - streak);
}
