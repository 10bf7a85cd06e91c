// Python's and Node's file operations cannot wait for a message, so such a child works on a copy of the context's
// files. Its edits are repeated on the context's own, and each reply brings it what others have changed since the last.

import { isWithin } from "../../src/protocol/paths.js";
import type { FileEdit, FileState } from "./calls.js";
import { isSystemError } from "./errors.js";
import { fileTypes, type HostFiles } from "./files.js";

/** What an engine's files must also do to be copied. */
export interface CopiedFiles extends HostFiles {
  /** The folders that a new child lacks. */
  readonly copiedFolders: string[];
  /** The receiver has the first `right` bytes as they are. */
  describe(path: string, right: number): FileState;
  /** It gives none for what is no folder. */
  namesIn(path: string): string[];
  /** Reports each change from now on, whoever makes it. */
  watch(onEdit: (edit: FileEdit) => void): void;
  /** A child's permissions were checked in its copy, as they stood when it opened the file. */
  withoutPermissions(work: () => void): void;
}

/** The paths at which one child's copy is out of date. */
export class StaleFiles {
  /** For each, how many of its first bytes are still right. */
  readonly #paths = new Map<string, number>();

  constructor(
    private readonly files: CopiedFiles,
    folders: string[],
  ) {
    for (const folder of folders) this.#markTree(folder);
  }

  note(edit: FileEdit): void {
    if (edit.type === "write") this.mark(edit.path, edit.position);
    else if (edit.type === "set") this.mark(edit.path, edit.attributes.size ?? Infinity);
    else this.mark(edit.path);
    if (edit.type === "rename") this.#markTree(edit.to);
  }

  mark(path: string, from = 0): void {
    this.#paths.set(path, Math.min(from, this.#paths.get(path) ?? from));
  }

  /** A folder comes before its contents. */
  take(): FileState[] {
    const states = [...this.#paths].map(([path, from]) => this.files.describe(path, from));
    this.#paths.clear();
    return states.sort((a, b) => a.path.length - b.path.length);
  }

  #markTree(path: string): void {
    this.mark(path);
    for (const name of this.files.namesIn(path)) this.#markTree(`${path}/${name}`);
  }
}

/** The copies of all children. */
export class FileCopies {
  readonly #copies = new Map<number, StaleFiles>();
  /** The child whose edit is being repeated, and which so has no need to hear of it. */
  #editor: number | undefined;
  #isWatching = false;

  constructor(private readonly files: CopiedFiles) {}

  add(pid: number, folders = this.files.copiedFolders): StaleFiles {
    if (!this.#isWatching) this.files.watch((edit) => this.note(edit));
    this.#isWatching = true;
    const stale = new StaleFiles(this.files, folders);
    this.#copies.set(pid, stale);
    return stale;
  }

  remove(pid: number): void {
    this.#copies.delete(pid);
  }

  note(edit: FileEdit): void {
    for (const [pid, stale] of this.#copies) if (pid !== this.#editor) stale.note(edit);
  }

  /** For a change that the engine's `watch` does not hear of. */
  mark(path: string): void {
    for (const stale of this.#copies.values()) stale.mark(path);
  }

  /** Gives the reason if a change to the shared folders is refused. The child's copy then goes back. */
  repeat(pid: number, edit: FileEdit): Error | undefined {
    this.#editor = pid;
    try {
      this.files.withoutPermissions(() => this.#apply(edit, this.#copies.get(pid)));
    } catch (error) {
      // Another process got there first, or the child has a folder that the context lacks.
      const isShared = this.files.copiedFolders.some((folder) => isWithin(edit.path, folder));
      if (!isShared || isSystemError(error, "ENOENT")) return;
      this.#copies.get(pid)?.mark(edit.path);
      return error as Error;
    } finally {
      this.#editor = undefined;
    }
  }

  #apply(edit: FileEdit, stale: StaleFiles | undefined): void {
    const { files } = this;
    const { path } = edit;
    if (edit.type === "make") this.#make(path, edit.mode);
    else if (edit.type === "link") files.symlink(edit.target, path);
    else if (edit.type === "remove") files.remove(path);
    else if (edit.type === "rename") files.rename(path, edit.to);
    else if (edit.type === "set") {
      const { size, mtime, mode } = edit.attributes;
      if (size !== undefined) files.truncate(path, size);
      if (mtime !== undefined) files.touch(path, mtime);
      if (mode !== undefined) files.chmod(path, mode);
    } else {
      const file = files.open(path, edit.append ? "a" : "rw");
      // Another process has appended meanwhile, so the child has its own bytes in the wrong place.
      if (edit.append && file.size() !== edit.position) stale?.mark(path, Math.min(file.size(), edit.position));
      try {
        file.write(edit.bytes, edit.append ? undefined : edit.position);
      } finally {
        file.close();
      }
    }
  }

  #make(path: string, mode: number): void {
    try {
      if (mode & fileTypes.folder) this.files.makeFolder(path);
      else this.files.open(path, "wx").close();
      this.files.chmod(path, mode);
    } catch (error) {
      if (!isSystemError(error, "EEXIST")) throw error;
    }
  }
}
