import type { AbortReason } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import type { AbortLog } from "../storage/records.js";

const MESSAGE_CHARS = 300;

export function logAbort(log: AbortLog, at: number, reason: AbortReason, message: string): AbortLog {
  const aborts = [...log.aborts, { at, reason, message: message.slice(0, MESSAGE_CHARS) }].slice(-limits.loggedAborts);
  return { ...log, aborts, streak: Math.min(log.streak + 1, limits.loggedAborts) };
}

export function logSuccess(log: AbortLog, at: number): AbortLog {
  const [first] = unrecovered(log);
  return first ? { ...log, streak: 0, recoveryMs: at - first.at } : log;
}

/** The aborts that no success has followed, oldest first. */
export function unrecovered({ aborts, streak }: AbortLog): AbortLog["aborts"] {
  return aborts.slice(aborts.length - streak);
}
