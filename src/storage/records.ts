// The stored format. Whatever a release has stored must open in every later one: add fields as optional, and put
// anything more into a migration in migrations.ts. Times are milliseconds since the epoch.

import type { AbortLog } from "../protocol/abort-log.js";
import type { ContextInfo, Language, Policy, Recovery } from "../protocol/api.js";
import type { ArchiveItem } from "../protocol/archive.js";
import type { Carry } from "../protocol/carrying.js";
import type { FileData } from "../protocol/file-data.js";
import type { AbortReason, Piece } from "../protocol/kernel.js";

import type { Study } from "../protocol/learning.js";
import type { NpmPackage } from "../protocol/npm.js";
import type { Wheel } from "../protocol/packages.js";
import type { Session, UIWindow } from "../protocol/sessions.js";

export interface Tables {
  /** By id. Only the tab that holds the context's lock writes it. */
  contexts: ContextRecord;
  /** By workspace, NUL, path. */
  files: FileRecord;
  /** The bytes of its files, by workspace. Only one that has met a size limit is here. */
  workspaceSizes: number;
  /** By id. */
  sessions: SessionRecord;
  /** By context id. */
  checkpoints: Checkpoint;
  /** By context id, NUL, execution count. */
  undoPoints: UndoPoint;
  /** By context id, NUL, piece id. */
  pieces: Blob;
  /** By id. */
  images: SharedImage;
  /** By sha256, or by URL where no hash is known. What an index said is here too, as JSON, and engines (engines.ts). */
  assets: Blob;
  /** By workspace, NUL, path, NUL, a UUID. */
  archive: ArchiveRecord;
  /** By workspace. */
  folders: { workspace: string; handle: FileSystemDirectoryHandle };
  /** These have the keys of the tables that they outline. See outlines.ts. */
  assetOutlines: { size: number };
  imageOutlines: Outline<SharedImage>;
  checkpointOutlines: Outline<Checkpoint>;
  undoPointOutlines: UndoPointOutline;
  archiveOutlines: ArchiveOutline;
}

export type Outline<T extends { data: Blob }> = Omit<T, "data"> & { data: { size: number } };

export type UndoPointOutline = Omit<UndoPoint, "checkpoint"> & { checkpoint?: Outline<Checkpoint> };

export type { AbortLog };

export type Table = keyof Tables;

export interface ContextRecord extends Required<Policy> {
  id: string;
  name: string;
  language: Language;
  description: string;
  workspace: string;
  /** Only an "unnamed" workspace is left for one of the context's "own". A record from before this field has none. */
  workspaceChoice?: "named" | "unnamed" | "own";
  /** The ids of its parent, that one's parent, and so on. */
  forkOf?: string[];
  key?: string;
  /** Set on the context behind a session, which is not listed. */
  sessionId?: string;
  /** Set on a temporary context: the tab that it ends with. */
  tabId?: string;
  /** Set on a fork until its files and checkpoint are stored: the tab that is copying them. */
  copyingTab?: string;
  packages: string[];
  pins?: Pins;
  /** What lasts from one `exec` to the next. Only a worker reads it. */
  shellJson?: string;
  /** What was last known to be running in the background. It is gone once the context has to be woken. */
  commands?: string[];
  /** Holds only while the context is awake. */
  hasWork?: boolean;
  /** Holds only while some tab has the context's lock. */
  state: ContextInfo["state"];
  createdAt: number;
  lastUsed: number;
  executionCount: number;
  /** Left by an undo: while `executionCount` is still `atCount`, the variables are those that `lastCell` left. */
  undone?: { atCount: number; lastCell: number };
  /** Why the last run did not finish. */
  abortReason?: AbortReason;
  ledger: Ledger;
  abortLog: AbortLog;
  /** Why the last worker ended unsaved, or why its last checkpoint failed. */
  lossCause?: string;
  /** Waiting for the next result. */
  recovery?: Recovery;
  /** `Ledger.runs` at the last checkpoint that was stored. It holds only while the context is awake. */
  savedRuns?: number;
  /** Counts the changes to this record, which tells whether an entry of the journal is newer. */
  revision?: number;
  /** Counts the times that the context was taken from a silent tab. A tab writes only while this is as it found it. */
  epoch?: number;
}

/** The history of the variables. Compared with a checkpoint's `runs`, it tells what that checkpoint lacks. */
export interface Ledger {
  /** Runs started, and messages delivered, since the variables were last empty. */
  runs: number;
  /** For each variable, the runs that first and last bound it. */
  bindings: Map<string, [first: number, last: number]>;
  /** Names that runs past the checkpoint may have bound, although no report of theirs is in `bindings`. */
  unconfirmed?: string[];
}

export type FileRecord = ({ type: "file"; data: FileData; version?: string } | { type: "folder" }) & {
  path: string;
  modifiedAt: number;
  /** The context whose code or handle last wrote it, if any did. */
  writer?: string;
};

export interface ArchiveRecord extends Pick<ArchiveItem, "id" | "workspace" | "path" | "reason" | "note"> {
  keptAt: number;
  /** Their bytes lie end to end in `data`. One with no size is a folder. */
  files: { path: string; size?: number }[];
  data: Blob;
  /** Set on a version: the sha256 of `data`. */
  digest?: string;
  /** Set on what guest code deleted. */
  byCode?: true;
}

export type ArchiveOutline = Outline<ArchiveRecord>;

export interface SessionRecord extends Omit<Session, "startedAt" | "updatedAt" | "draft"> {
  contextId: string;
  language: Language;
  startedAt: number;
  updatedAt: number;
  /** What it took over from the session that it revises, and has not used yet. */
  earlier?: EarlierAnswer[];
  /** The completed session that this one supersedes if it completes too. */
  replaces?: string;
}

export interface EarlierAnswer {
  /** Null where the earlier session was stored without its forms. */
  form: UIWindow | null;
  answers: Record<string, unknown>;
  /** This is the answer under revision, so its form is shown even though it fits. */
  mustAsk?: boolean;
}

export interface WheelRef extends Omit<Wheel, "data"> {
  url: string;
}

/** What a context has installed, which each new worker gets again without asking an index. */
export interface Pins {
  wheels: WheelRef[];
  /** The entries of the context's `packages` that these satisfy. */
  packages: string[];
  npm?: NpmPins;
}

export interface NpmPins {
  /** Ids, by each spec that was asked for and by its bare name. */
  roots: Record<string, string>;
  /** By id. */
  packages: Record<string, PinnedPackage>;
}

export interface PinnedPackage extends NpmPackage {
  url: string;
  sha256: string;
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
  /** Set on one that was made in idle time. `modules` are those that it was asked to import. */
  learned?: Study & { modules: string[] };
}

/** The keys of kept bytecode, which lies among the downloads, begin with this. */
export const PACKS = "bytecode:";

export type LearnedImage = Required<SharedImage>;

export interface Checkpoint extends Image {
  contextId: string;
  /** The shared image that `data` is a difference from. */
  baseId?: string;
  /** `Ledger.runs` when it was taken. */
  runs: number;
  /** What `data` needs beside itself. Their own data is stored in the table of pieces. */
  pieces?: Piece[];
  /** Absent where no other build can take its variables. */
  carry?: Carry;
}

/** A context as it stood just before one cell. */
export interface UndoPoint {
  contextId: string;
  /** Of that cell. */
  executionCount: number;
  /** The execution count of the cell that left this state, or 0. */
  lastCell: number;
  ledger: Ledger;
  /** Absent if nothing had run. */
  checkpoint?: Checkpoint;
}
