import type { FileInfo } from "./files.js";

/** Folders on the person's disk, each of which is a workspace. docs/reference/folders.md has the rules. */
export interface Folders {
  /** Remembers the folder for every tab, and reads nothing in it. Opening it again gives the same workspace. */
  open(handle: FileSystemDirectoryHandle): Promise<FolderInfo>;
  list(): Promise<FolderInfo[]>;
  /** Asks the person for access again, and so must be called from a click. */
  reconnect(workspace: string): Promise<FolderInfo>;
  /** One level of it, folders first and then by name. It is quick however much lies below. `limit` is 200 by default. */
  browse(workspace: string, options?: { folder?: string; limit?: number }): Promise<FolderListing>;
}

export interface FolderInfo {
  /** For `createContext`, `files` and the rest. `deleteWorkspace` forgets the folder, and deletes nothing in it. */
  workspace: string;
  name: string;
  /** Only the `folder` event says "closed". Open to new members. */
  status: "open" | "needs_permission" | "missing" | "closed";
}

export interface FolderListing {
  entries: FileInfo[];
  /** With those past the limit. */
  total: number;
}

export const FOLDER_PREFIX = "sandtab-folder-";

export function isFolderWorkspace(workspace: string): boolean {
  return workspace.startsWith(FOLDER_PREFIX);
}
