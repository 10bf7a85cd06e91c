// Joins what a guest did to its copy of a workspace with what others have stored since that copy was made.

import type { FileConflict } from "../protocol/api.js";
import type { CarriedFile, GuestChange, RewrittenFile } from "../protocol/file-changes.js";
import { type FileData, joinData, sizeOfData } from "../protocol/file-data.js";
import { conflictPath } from "../protocol/file-rules.js";
import { limits } from "../protocol/limits.js";
import { ancestorsOf, normalizePath, parentOf } from "../protocol/paths.js";
import type { FileRecord } from "./records.js";
import { newVersion, versionOf, type WorkspaceEdit } from "./workspace-edit.js";

type FileOnly = Extract<FileRecord, { type: "file" }>;

/** Whether two files of one size have the same bytes, or undefined if that is not known yet. */
export type Compare = (ours: FileOnly, theirs: FileOnly) => boolean | undefined;

/**
 * One report of a guest's, in one transaction. Moves, touches and appends are done to the file as it is now. Where both
 * parties changed one path, what was stored first keeps it, and the guest's goes beside it under another name.
 */
export class Merge {
  readonly conflicts: FileConflict[] = [];
  /** Where the store ends up other than as the guest has it. */
  readonly differing = new Set<string>();
  /** Stored files that go on under the guest's change, and so are not lost if their path is taken or deleted. */
  readonly #carried = new Set<string>();
  /** The guest's folders that had to take another name. */
  readonly #diverted = new Map<string, string>();
  /** Every path that the guest names. A copy must not take one. */
  readonly #named: Set<string>;

  constructor(
    private readonly edit: Pick<WorkspaceEdit, "get" | "load" | "put" | "removeAll" | "pathsBelow">,
    private readonly changes: GuestChange[],
    private readonly writer: string,
    private readonly compare: Compare,
  ) {
    this.#named = new Set(changes.map(({ path }) => path));
  }

  async run(): Promise<void> {
    const { edit, changes } = this;
    await edit.load(this.#named);
    // Sources are read before anything is written, since two files may have swapped names.
    const carried = new Map<GuestChange, FileOnly | undefined>();
    for (const change of changes) if (change.type === "carried") carried.set(change, await this.#carry(change));
    await this.#delete(changes.filter((it) => it.type === "deleted"));
    for (const change of changes) {
      if (change.type === "folder") await this.#placeFolder(change.path, change.modifiedAt);
      if (change.type !== "file" && change.type !== "carried") continue;
      const file = change.type === "file" ? this.#recordOf(change, change.data) : carried.get(change);
      if (file) await this.#placeFile(file, change);
      if (file?.version !== change.version || file.modifiedAt !== change.modifiedAt) this.differing.add(change.path);
    }
  }

  #recordOf({ path, modifiedAt, version }: RewrittenFile | CarriedFile, data: FileData): FileOnly {
    return { type: "file", path, data, modifiedAt, version, writer: this.writer };
  }

  /** Gives nothing for a touch of a file that has gone. */
  async #carry(change: CarriedFile): Promise<FileOnly | undefined> {
    const { path, from, appended } = change;
    const source = await this.edit.get(from?.path ?? path);
    const added = appended && sizeOfData(appended) > 0 ? [appended] : [];
    if (source?.type !== "file" || (appended && sizeOfData(source.data) + sizeOfData(appended) > limits.fileBytes)) {
      if (from?.data) {
        this.#note(
          from.path,
          `was moved or deleted by someone else while this code moved it, so ${quote(path)} has its old contents`,
        );
        return this.#recordOf(change, joinData(from.data, ...added));
      }
      return appended && { ...this.#recordOf(change, appended), ...(from && { version: newVersion() }) };
    }
    this.#carried.add(source.path);
    if (added.length === 0) {
      const modifiedAt = change.modifiedAt === from?.modifiedAt ? source.modifiedAt : change.modifiedAt;
      return { ...this.#recordOf(change, source.data), version: versionOf(source), modifiedAt };
    }
    const version = versionOf(source) === from?.version ? change.version : newVersion();
    return { ...this.#recordOf(change, joinData(source.data, ...added)), version };
  }

  /** A folder stays while it holds what others put there. */
  async #delete(deletions: { path: string; replaces?: string }[]): Promise<void> {
    const doomed = new Set<string>();
    const folders = new Set<string>();
    for (const { path, replaces } of deletions) {
      const stored = await this.edit.get(path);
      if (!stored) continue;
      if (stored.type === "folder" ? replaces === undefined : this.#isKnown(stored, replaces)) doomed.add(path);
      else this.#note(path, "was changed by someone else while this code deleted it, so it was kept");
      if (stored.type === "folder" && doomed.has(path)) folders.add(path);
    }
    for (const top of [...folders].filter((path) => !folders.has(parentOf(path)))) {
      for (const path of await this.edit.pathsBelow(top)) {
        if (!doomed.has(path)) for (const folder of ancestorsOf(path)) doomed.delete(folder);
      }
    }
    for (const { path } of deletions) if (!doomed.has(path) && (await this.edit.get(path))) this.differing.add(path);
    await this.edit.removeAll(doomed);
  }

  /** Gives the path that the folder has in the store. */
  async #placeFolder(folder: string, modifiedAt: number): Promise<string> {
    if (folder === "") return "";
    const diverted = this.#diverted.get(folder);
    if (diverted) return diverted;
    if ((await this.edit.get(folder))?.type === "folder") return folder;
    let path = await this.#locate(folder, modifiedAt);
    const isTaken = (await this.edit.get(path))?.type === "file";
    if (isTaken) path = await this.#setAside(path, (stored) => stored.type === "folder");
    if (path !== folder) this.#diverted.set(folder, path);
    await this.edit.put({ type: "folder", path, modifiedAt, writer: this.writer });
    return path;
  }

  async #placeFile(file: FileOnly, change: RewrittenFile | CarriedFile): Promise<void> {
    // An append or a touch was never meant to replace what the file held.
    const replaces = change.type === "carried" && change.from?.path === change.path ? undefined : change.replaces;
    let path = await this.#locate(file.path, file.modifiedAt);
    const stored = await this.edit.get(path);
    if (!stored) {
      if (change.type === "file" && replaces !== undefined) {
        this.#note(path, "was moved or deleted by someone else while this code wrote it, so it is there again");
      }
    } else if (stored.type === "folder" || !this.#isKnown(stored, replaces)) {
      if (stored.type === "file" && this.#isSame(file, stored)) return void this.differing.add(file.path);
      // A thread that goes on rewriting it before it hears of this goes on in the same copy.
      path = await this.#setAside(path, (copy) => copy.type === "file" && versionOf(copy) === replaces);
    }
    if (path !== file.path) this.differing.add(file.path);
    await this.edit.put({ ...file, path });
  }

  async #locate(path: string, modifiedAt: number): Promise<string> {
    const parent = parentOf(path);
    const placed = await this.#placeFolder(parent, modifiedAt);
    if (placed === parent) return path;
    this.differing.add(path);
    return normalizePath(placed + path.slice(parent.length));
  }

  /** Finds the name beside `path` for the guest's version. */
  async #setAside(path: string, isOwnCopy: (stored: FileRecord) => boolean): Promise<string> {
    this.differing.add(path);
    for (let number = 1; ; number++) {
      const copy = conflictPath(path, number);
      const stored = await this.edit.get(copy);
      if (this.#named.has(copy) || (stored && !isOwnCopy(stored))) continue;
      if (stored?.type === "file") return copy;
      this.#note(
        path,
        `was changed by someone else while this code wrote it. Theirs was kept, and this code's is in ${quote(copy)}`,
        copy,
      );
      return copy;
    }
  }

  #isKnown(stored: FileOnly, replaces: string | undefined): boolean {
    return versionOf(stored) === replaces || this.#carried.has(stored.path);
  }

  #isSame(ours: FileOnly, theirs: FileOnly): boolean {
    if (ours.version === versionOf(theirs)) return true;
    return sizeOfData(ours.data) === sizeOfData(theirs.data) && this.compare(ours, theirs) === true;
  }

  #note(path: string, what: string, copy?: string): void {
    this.conflicts.push({ path, ...(copy && { copy }), message: `${quote(path)} ${what}.` });
  }
}

const quote = JSON.stringify;
