// How a worker's copy of a workspace and the stored one tell each other of changes. docs/reference/files.md has the rules.

import type { FileData } from "./file-data.js";

export interface StoredFile {
  type: "file";
  path: string;
  data: FileData;
  modifiedAt: number;
  /** Names these contents. A rename or a touch keeps it. */
  version: string;
}

export type StoredEntry = StoredFile | { type: "folder"; path: string; modifiedAt: number };

/**
 * One path as the store has it. Lists put a folder before its contents, and deletions, deepest first, before both.
 * `asOf` is the serial of the worker's last report that the store had taken in.
 */
export type FileChange = (StoredEntry | { type: "deleted"; path: string }) & { asOf?: number };

interface Written {
  path: string;
  modifiedAt: number;
  /** What the worker calls the result. The store uses another name where it comes to another result. */
  version: string;
  /** The version that the worker knew at this path, if it knew a file there. */
  replaces?: string;
}

/** A file that was moved, touched or appended to, which can be done as well to newer contents. */
export interface CarriedFile extends Written {
  type: "carried";
  /** Missing for a file that began with an append. `data` comes with a move, in case the file has gone meanwhile. */
  from?: { path: string; version: string; modifiedAt: number; size: number; data?: FileData };
  appended?: FileData;
}

export interface RewrittenFile extends Written {
  type: "file";
  data: FileData;
}

/** What guest code did at one path. Lists are in the order of `FileChange`. `serial` counts the worker's reports. */
export type GuestChange = (
  | RewrittenFile
  | CarriedFile
  | { type: "folder"; path: string; modifiedAt: number }
  /** Without `replaces` it was a folder. */
  | { type: "deleted"; path: string; replaces?: string }
  /** The worker passed over a `FileChange`, as it had a change of its own there, and wants to hear again. */
  | { type: "missed"; path: string }
  /** The worker has done with the database that it asked for under this ticket. */
  | { type: "unlocked"; path: string; ticket: number }
) & { serial?: number };

/** Asks to be the one writer of a SQLite database. `ticket` counts the worker's requests. */
export interface DatabaseRequest {
  kind: "database";
  path: string;
  ticket: number;
}
