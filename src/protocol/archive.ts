/** Earlier versions of files, and the bin. docs/reference/archive.md says how long each is kept. */
export interface Archive {
  /** Newest first: of all workspaces, of one, or of exactly one path. A folder that is out of reach adds none. */
  list(filter?: ArchiveFilter): Promise<ArchiveItem[]>;
  read(id: string): Promise<ArchivedFile[]>;
  /** Adds an item, and changes no workspace. A version that is the same as its path's newest is not kept twice. */
  keep(item: NewArchiveItem): Promise<void>;
  /** Moves a file or a folder to the bin. If the bin cannot take it, it rejects and deletes nothing. */
  discard(workspace: string, path: string): Promise<void>;
  /**
   * Puts an item's files back, or only those within `path`. What they replace goes to the bin. An item of the bin leaves
   * it once it is restored whole.
   */
  restore(id: string, path?: string): Promise<void>;
  /** Erases items for good. */
  remove(ids: string[]): Promise<void>;
  /** Has the versions of a file, or of those in a folder, follow it to its new path. */
  move(workspace: string, paths: { from: string; to: string }): Promise<void>;
}

export interface ArchiveFilter {
  workspace?: string;
  /** Needs `workspace`. */
  path?: string;
  /** Only versions, or only the rest. */
  part?: "history" | "bin";
}

export interface ArchiveItem {
  id: string;
  workspace: string;
  /** Of its one file, or of the folder that holds them all. */
  path: string;
  /** "unwritten" is what code wrote and a folder on disk did not take. Open to new members. */
  reason: "version" | "deleted" | "replaced" | "unwritten";
  /** ISO 8601, UTC. */
  keptAt: string;
  size: number;
  fileCount: number;
  /** Whether it goes when the browser needs the room. What is in a folder's own bin, or is unwritten, does not. */
  isEvictable: boolean;
  note?: string;
}

/** Without `data` it is a folder. */
export interface ArchivedFile {
  path: string;
  data?: Blob;
}

export interface NewArchiveItem {
  workspace: string;
  reason: "version" | "deleted";
  files: ArchivedFile[];
  /** When a version was made, if that was before now. ISO 8601. */
  keptAt?: string;
  /** Any text of the page's own. */
  note?: string;
}
