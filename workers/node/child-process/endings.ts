// How Node reports that a child has ended, or could not start.

import { isSystemError } from "../../system/errors.js";
import { SIGNAL_NAMES } from "../../system/signals.js";
import { coded } from "../errors.js";

/** Node gives a status as an exit code or as the name of a signal. */
export function endingOf(status: number): [code: number | null, signal: string | null] {
  return status < 0 ? [null, `SIG${SIGNAL_NAMES[-status]}`] : [status, null];
}

export function spawnError(error: unknown, syscall: string, [path, ...spawnargs]: string[]): Error {
  if (!isSystemError(error)) throw error;
  const { code, message } = error;
  const reason = ["ENOENT", "EACCES"].includes(code) ? "" : `: ${message}`;
  return Object.assign(coded(code, `${syscall} ${path} ${code}${reason}`), {
    syscall: `${syscall} ${path}`,
    path,
    spawnargs,
  });
}
