import { SandboxError } from "../../src/protocol/errors.js";
import type { FileChange, GuestChange } from "../../src/protocol/file-changes.js";
import { dataOf, type FileContent, type FileData, sizeOfData } from "../../src/protocol/file-data.js";
import { checkPlace, moved, type TypeAt } from "../../src/protocol/file-rules.js";
import type { Files } from "../../src/protocol/files.js";
import { limits } from "../../src/protocol/limits.js";
import { guestPath } from "../../src/protocol/mount.js";
import { ancestorsOf, normalizePath, parentOf, relativePath } from "../../src/protocol/paths.js";
import { Contents, offDisk } from "../shared/contents.js";
import { FileTracker } from "../shared/file-tracker.js";
import { SizeLimit } from "../shared/size-limit.js";
import { SystemError } from "../system/errors.js";

interface Inode {
  path: string;
  modifiedAt: number;
  /** Missing until they are changed. Like links, they are not in the stored format, and belong to the context. */
  permissions?: number;
}

/** It stays the same object when it is written or moved. Change it only through its `FileMirror`. */
export interface FileEntry extends Inode {
  type: "file";
  contents: Contents;
}

export type Entry = FileEntry | (Inode & { type: "folder" }) | (Inode & { type: "link"; target: string });

/** What a checkpoint keeps of a path: where a link leads, or else the permissions. */
export type Extra = [path: string, targetOrPermissions: string | number];

const USUAL_PERMISSIONS = { file: 0o644, folder: 0o755, link: 0o777 };

/** The workspace as this context sees it. Contents stay in their Blobs, which cost nothing until they are read. */
export class FileMirror {
  /** Where the guest's relative paths start. */
  folder = "";
  /** Hears of each change, with how many of the first bytes at the path are as they were. */
  watcher: ((path: string, kept: number) => void) | undefined;
  readonly sizeLimit = new SizeLimit(() => totalOf([...this.#entries.values()]));
  readonly #entries = new Map<string, Entry>();
  /** By the path of their folder. An empty folder has no set. */
  readonly #children = new Map<string, Set<Entry>>();
  readonly #tracker = new FileTracker<Entry>({
    find: (path) => this.#stored(path),
    describe: (entry) => ({ type: storedTypeOf(entry), size: sizeOf(entry), modifiedAt: entry.modifiedAt }),
    contentsOf: (entry) => (entry as FileEntry).contents,
    isEmpty: ({ path }) => this.children(path).every(({ type }) => type === "link"),
    put: (stored) => {
      const { path, modifiedAt } = stored;
      if (stored.type === "folder") return this.#stored(path) ?? this.#link({ type: "folder", path, modifiedAt });
      return this.#fill(path, new Contents(stored.data), modifiedAt);
    },
    remove: ({ path }) => {
      for (const entry of this.tree(path)) this.#unlink(entry);
    },
  });

  get entries(): ReadonlyMap<string, Entry> {
    return this.#entries;
  }

  /** A link takes up a name as a file does. */
  readonly typeAt: TypeAt = (path) => {
    const entry = this.#entries.get(path);
    return entry && storedTypeOf(entry);
  };

  get extras(): Extra[] {
    return [...this.#entries.values()].flatMap((entry): Extra[] => {
      const extra = entry.type === "link" ? entry.target : entry.permissions;
      return extra === undefined ? [] : [[entry.path, extra]];
    });
  }

  /** It passes over those whose place has gone, or has been taken. */
  restoreExtras(extras: Extra[]): void {
    for (const [path, extra] of extras) {
      const [entry, parent] = [this.#entries.get(path), parentOf(path)];
      if (entry && typeof extra === "number") this.setMode(entry, extra);
      if (!entry && typeof extra === "string" && (parent === "" || this.typeAt(parent) === "folder"))
        this.makeLink(path, extra);
    }
  }

  /** Takes in changes made outside this context. */
  apply(changes: FileChange[]): void {
    this.#tracker.apply(changes);
    if (changes.length > 0) this.sizeLimit.recount();
  }

  /** What the guest has changed since this was last called. */
  take(): GuestChange[] {
    return this.#tracker.take();
  }

  /** A name for the contents of a file that is here, which changes with each write. */
  versionOf(entry: Entry): string | undefined {
    return entry.type === "file" && this.#entries.get(entry.path) === entry
      ? this.#tracker.versionOf(entry)
      : undefined;
  }

  blobAt(path: string): Blob | undefined {
    const entry = this.#entries.get(path);
    return entry?.type === "file" ? entry.contents.toBlob() : undefined;
  }

  isEmpty(folder: string): boolean {
    return !this.#children.has(folder);
  }

  /** In no order. */
  children(folder: string): Entry[] {
    return [...(this.#children.get(folder) ?? [])];
  }

  /** All that lies below a folder, each folder before its contents. */
  below(folder: string): Entry[] {
    const found = this.children(folder);
    for (const { path } of found) for (const child of this.#children.get(path) ?? []) found.push(child);
    return found;
  }

  /** What is at a path, and all that lies below it. */
  tree(path: string): Entry[] {
    const own = this.#entries.get(path);
    return own ? [own, ...this.below(path)] : [];
  }

  /** Makes the folders above it too. */
  makeFolder(path: string): void {
    checkPlace(path, this.typeAt, "folder");
    for (const folder of path === "" ? [] : [...ancestorsOf(path), path]) {
      if (!this.#entries.has(folder)) this.#touch(this.#link({ type: "folder", path: folder, modifiedAt: Date.now() }));
    }
  }

  /** Makes a file and the folders above it, or replaces its contents. Without `data` it is a new file to append to. */
  putFile(path: string, data?: FileData | Uint8Array<ArrayBuffer>): FileEntry {
    checkPlace(path, this.typeAt, "file");
    const contents = new Contents(offDisk(data));
    this.reserve(contents.size - totalOf(this.tree(path)));
    this.makeFolder(parentOf(path));
    const isNew = !this.#entries.has(path);
    const file = this.#fill(path, contents, Date.now());
    if (data || !isNew) this.#tracker.noteRewrite(file);
    this.#touch(file);
    return file;
  }

  /** Its parent is a folder, and its name is free. */
  makeLink(path: string, target: string): void {
    this.#link({ type: "link", path, target, modifiedAt: Date.now() });
  }

  setMode(entry: Entry, mode: number): void {
    this.watcher?.(entry.path, Infinity);
    entry.permissions = mode & 0o7777;
  }

  /** Without a position it appends, and others' changes to the file are then no conflict. */
  write(file: FileEntry, bytes: Uint8Array, position?: number): void {
    this.reserve(bytes.length + (position === undefined ? 0 : position - file.contents.size));
    this.watcher?.(file.path, position ?? file.contents.size);
    file.contents.write(bytes, position ?? file.contents.size);
    if (position !== undefined) this.#tracker.noteRewrite(file);
    this.setTime(file, Date.now());
  }

  resize(file: FileEntry, size: number): void {
    this.reserve(size - file.contents.size);
    this.watcher?.(file.path, Math.min(size, file.contents.size));
    file.contents.resize(size);
    this.#tracker.noteRewrite(file);
    this.setTime(file, Date.now());
  }

  setTime(entry: Entry, modifiedAt: number): void {
    this.watcher?.(entry.path, Infinity);
    entry.modifiedAt = modifiedAt;
    this.#touch(entry);
  }

  /** With all that lies below it. */
  remove(path: string): void {
    for (const entry of this.tree(path)) {
      this.#touch(entry);
      this.#unlink(entry);
    }
  }

  /** Moves a tree to a place whose parent is a folder, here or in another volume, and replaces what is there. */
  move(from: string, to: string, target: FileMirror = this): void {
    const tree = this.tree(from);
    const paths = tree.map(({ path }) => normalizePath(to + path.slice(from.length)));
    if (target !== this) target.reserve(totalOf(tree));
    this.remove(from);
    target.remove(to);
    for (const [index, entry] of tree.entries()) target.adopt(entry, paths[index] as string, target === this);
  }

  /** The second half of `move`. It is public because Node's volume has its own copy of this class. */
  adopt(entry: Entry, path: string, isFromHere: boolean): void {
    entry.path = path;
    if (!isFromHere && entry.type === "file") entry.contents.leaveDisk();
    // What was done to it in another volume is not known here.
    if (isFromHere) this.#tracker.noteMove(entry);
    else this.#tracker.noteRewrite(entry);
    this.#touch(this.#link(entry));
  }

  #stored(path: string): Entry | undefined {
    const entry = this.#entries.get(path);
    return entry?.type === "link" ? undefined : entry;
  }

  /** Throws unless the files may grow by this much. It is public for the same reason. */
  reserve(bytes: number): void {
    if (!this.sizeLimit.allows(bytes)) throw new SystemError("ENOSPC");
  }

  #touch({ path }: Entry): void {
    this.#tracker.touch(path);
  }

  #fill(path: string, contents: Contents, modifiedAt: number): FileEntry {
    const old = this.#entries.get(path);
    this.watcher?.(path, 0);
    if (old?.type === "file") return Object.assign(old, { contents, modifiedAt });
    return this.#link({ type: "file", path, contents, modifiedAt });
  }

  #link<T extends Entry>(entry: T): T {
    const [parent, old] = [parentOf(entry.path), this.#entries.get(entry.path)];
    if (old) this.#unlink(old);
    this.watcher?.(entry.path, 0);
    this.#entries.set(entry.path, entry);
    this.#children.set(parent, (this.#children.get(parent) ?? new Set<Entry>()).add(entry));
    return entry;
  }

  #unlink(entry: Entry): void {
    const parent = parentOf(entry.path);
    const siblings = this.#children.get(parent);
    this.watcher?.(entry.path, 0);
    this.#entries.delete(entry.path);
    siblings?.delete(entry);
    if (siblings?.size === 0) this.#children.delete(parent);
  }
}

function totalOf(entries: Entry[]): number {
  return entries.reduce((sum, entry) => sum + sizeOf(entry), 0);
}

export function sizeOf(entry: Entry): number {
  return entry.type === "file" ? entry.contents.size : entry.type === "link" ? entry.target.length : 0;
}

export function permissionsOf(entry: Entry): number {
  return entry.permissions ?? USUAL_PERMISSIONS[entry.type];
}

function storedTypeOf({ type }: Entry): "file" | "folder" {
  return type === "folder" ? type : "file";
}

/** Makes the `files` object that the module "sandtab" exports. `follow` gives the path to which links lead. */
export function createFiles(mirror: FileMirror, follow: (path: string) => string, beforeEffect: () => void): Files {
  const locate = (given: string) => guestPath(given, mirror.folder);

  function blobAt(path: string): Blob {
    const entry = mirror.entries.get(follow(locate(path)));
    if (entry?.type !== "file") throw notFound(path, entry && "it is a folder");
    return entry.contents.toBlob();
  }

  return {
    async write(given, content) {
      beforeEffect();
      const path = follow(locate(given));
      mirror.putFile(path, checkedData(path, content));
    },
    read: async (path) => new Uint8Array(await blobAt(path).arrayBuffer()),
    readText: async (path) => blobAt(path).text(),
    readBlob: async (path) => blobAt(path),
    async list(given = "") {
      const folder = follow(locate(given));
      const type = folder === "" ? "folder" : mirror.entries.get(folder)?.type;
      if (!type) throw notFound(given);
      return (type !== "folder" ? [mirror.entries.get(folder) as Entry] : mirror.below(folder))
        .filter((entry) => entry.type !== "link")
        .sort((a, b) => (a.path < b.path ? -1 : 1))
        .map((entry) => ({
          path: relativePath(mirror.folder, entry.path),
          type: entry.type,
          size: sizeOf(entry),
          modifiedAt: new Date(entry.modifiedAt).toISOString(),
        }));
    },
    async makeFolder(given) {
      beforeEffect();
      mirror.makeFolder(locate(given));
    },
    async move(from, to) {
      beforeEffect();
      const [source, target] = [locate(from), locate(to)];
      moved(mirror.tree(source), source, target, mirror.typeAt);
      if (source === target) return;
      mirror.makeFolder(parentOf(target));
      mirror.move(source, target);
    },
    async remove(given) {
      beforeEffect();
      const path = locate(given);
      if (path === "") throw new SandboxError("PATH_NOT_ALLOWED", "The workspace itself cannot be removed");
      if (!mirror.entries.has(path)) throw notFound(given);
      mirror.remove(path);
    },
  };
}

function checkedData(path: string, content: unknown): FileData {
  const isBytes = ArrayBuffer.isView(content) || content instanceof ArrayBuffer;
  if (!(isBytes || typeof content === "string" || content instanceof Blob)) {
    throw new SandboxError("INVALID_PARAMS", "data: expected a string, a Uint8Array or a Blob");
  }
  const given = ArrayBuffer.isView(content)
    ? new Uint8Array(content.buffer, content.byteOffset, content.byteLength)
    : content;
  const data = isBytes && content.byteLength > limits.fileBytes ? undefined : dataOf(given as FileContent);
  if (data && sizeOfData(data) <= limits.fileBytes) return data;
  const limit = `${limits.fileBytes / 2 ** 20} MB`;
  throw new SandboxError("LIMIT_EXCEEDED", `${JSON.stringify(path)} is over the limit of ${limit} for one file`);
}

function notFound(path: string, why?: string): SandboxError {
  return new SandboxError("FILE_NOT_FOUND", `File not found: ${path}${why ? ` (${why})` : ""}`);
}
