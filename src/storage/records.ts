// The stored format. Whatever a release has stored must open in every later one: add fields as optional, and put
// anything more into a migration in indexed-db.ts. Times are milliseconds since the epoch.

import type { ContextInfo, Language, Policy, Recovery } from "../protocol/api.js";
import type { AbortReason, Wheel } from "../protocol/kernel.js";
import type { Session } from "../protocol/sessions.js";

export interface Tables {
  /** By id. Only the tab that holds the context's lock writes it. */
  contexts: ContextRecord;
  /** By workspace, NUL, path. */
  files: FileRecord;
  /** By id. */
  sessions: SessionRecord;
  /** By context id. */
  checkpoints: Checkpoint;
  /** By id. */
  images: SharedImage;
  /** By sha256, or by URL where no hash is known. */
  assets: Blob;
}

export type Table = keyof Tables;

export interface ContextRecord extends Required<Policy> {
  id: string;
  name: string;
  language: Language;
  description: string;
  workspace: string;
  key?: string;
  /** Set on the context behind a session, which is not listed. */
  sessionId?: string;
  /** Set on a temporary context: the tab that it ends with. */
  tabId?: string;
  packages: string[];
  /** Holds only while some tab has the context's lock. */
  state: ContextInfo["state"];
  createdAt: number;
  lastUsed: number;
  executionCount: number;
  /** Why the last run did not finish. */
  abortReason?: AbortReason;
  ledger: Ledger;
  abortLog: AbortLog;
  /** Why the last worker ended unsaved, or why its last checkpoint failed. */
  lossCause?: string;
  /** Waiting for the next result. */
  recovery?: Recovery;
}

/** What the variables should hold, which set against a checkpoint tells what it lacks. */
export interface Ledger {
  /** Runs started since the variables were last empty. */
  runs: number;
  /** For each variable, the runs that first and last bound it. */
  bindings: Map<string, [first: number, last: number]>;
}

export interface AbortLog {
  /** Oldest first. */
  aborts: { at: number; reason: AbortReason; message: string }[];
  /** How many of the last aborts no success has followed. */
  streak: number;
  /** From the first abort of the last streak to the success that ended it. */
  recoveryMs: number | null;
}

export type FileRecord =
  { type: "file"; path: string; data: Blob; modifiedAt: number } | { type: "folder"; path: string; modifiedAt: number };

export interface SessionRecord extends Session {
  contextId: string;
  language: Language;
  updatedAt: number;
}

export interface WheelRef extends Omit<Wheel, "data"> {
  url: string;
}

interface Image {
  build: string;
  data: Blob;
  wheels: WheelRef[];
  savedAt: number;
}

/** The heap of a worker that never ran guest code. */
export interface SharedImage extends Image {
  id: string;
  /** The hashes of the wheels that it was asked to hold. */
  packageSet: string;
}

export interface Checkpoint extends Image {
  contextId: string;
  /** The shared image that `data` is a difference from. */
  baseId?: string;
  /** `Ledger.runs` when it was taken. */
  runs: number;
}
