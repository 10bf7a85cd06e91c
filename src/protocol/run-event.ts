import type { AbortReason } from "./kernel.js";

/** What ran and how it ended, for an audit trail. */
export interface RunEvent {
  contextId: string;
  /** `run`, `exec`, `install`, or a step of a session. */
  kind: "cell" | "command" | "install" | "session";
  /** The code, the command, the requirements, or what the session was given. */
  source: string;
  /** When it was asked for, in ISO 8601. */
  requestedAt: string;
  /** From then, so it includes any wait for a turn. */
  durationMs: number;
  /** A command whose exit code is not 0 is an "error". "rejected" means that the call rejected. */
  outcome: "success" | AbortReason | "rejected";
  /** The name and message of what was raised. */
  error?: string;
  exitCode?: number;
  /** The paths of the files that it created, changed or deleted. */
  files: string[];
}
