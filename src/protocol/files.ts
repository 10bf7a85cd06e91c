/** Paths are relative to the workspace. Writing makes the folders. */
export interface Files {
  write(path: string, data: string | Uint8Array | Blob): Promise<void>;
  read(path: string): Promise<Uint8Array>;
  readText(path: string): Promise<string>;
  /** Without reading it into memory. */
  readBlob(path: string): Promise<Blob>;
  /** Everything below the folder, at any depth, sorted by path. */
  list(folder?: string): Promise<FileInfo[]>;
  /** Makes an empty folder, unless it is there already. */
  makeFolder(path: string): Promise<void>;
  /** Renames or moves a file or a folder, whole or not at all. It makes the folders above `to`, and replaces nothing. */
  move(from: string, to: string): Promise<void>;
  /** A folder goes with all that it holds. */
  remove(path: string): Promise<void>;
}

export interface FileInfo {
  path: string;
  /** Open to new members. */
  type: "file" | "folder";
  size: number;
  modifiedAt: string;
}
