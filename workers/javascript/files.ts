import { SandboxError } from "../../src/protocol/errors.js";
import { checkPlace, moved, type TypeAt } from "../../src/protocol/file-rules.js";
import type { Files } from "../../src/protocol/files.js";
import type { FileChange } from "../../src/protocol/kernel.js";
import { limits } from "../../src/protocol/limits.js";
import { guestPath } from "../../src/protocol/mount.js";
import { ancestorsOf, isWithin, relativePath } from "../../src/protocol/paths.js";

export type Entry = Exclude<FileChange, { type: "deleted" }>;

/** The workspace as this context sees it. Contents stay in their Blobs, which cost nothing until they are read. */
export class FileMirror {
  readonly entries = new Map<string, Entry>();
  /** Where the guest's relative paths start. */
  folder = "";
  /** For each path that the guest has changed and not yet reported, the type of entry that the host has there. */
  readonly #before = new Map<string, Entry["type"] | undefined>();

  /** Applies changes made outside this context. They win over the guest's unreported changes to the same path. */
  apply(changes: FileChange[]): void {
    for (const change of changes) {
      const { path, type } = change;
      if (type !== "folder") for (const below of this.below(path)) this.entries.delete(below.path);
      if (type === "deleted") this.entries.delete(path);
      else this.entries.set(path, change);
      this.#before.delete(path);
    }
  }

  /** What the guest has changed since this was last called. */
  take(): FileChange[] {
    if (this.#before.size === 0) return [];
    const paths = [...this.#before.keys()].sort();
    const gone = paths.filter(
      (path) => this.#before.get(path) && this.#before.get(path) !== this.entries.get(path)?.type,
    );
    this.#before.clear();
    return [
      ...gone.reverse().map((path) => ({ type: "deleted" as const, path })),
      ...paths.flatMap((path) => this.entries.get(path) ?? []),
    ];
  }

  set(path: string, entry: Entry | undefined): void {
    if (!this.#before.has(path)) this.#before.set(path, this.entries.get(path)?.type);
    if (entry) this.entries.set(path, entry);
    else this.entries.delete(path);
  }

  readonly typeAt: TypeAt = (path) => this.entries.get(path)?.type;

  /** Makes the folders above it too. */
  put(entry: Entry): void {
    for (const path of ancestorsOf(entry.path)) {
      if (!this.entries.has(path)) this.set(path, { type: "folder", path, modifiedAt: entry.modifiedAt });
    }
    this.set(entry.path, entry);
  }

  makeFolder(path: string): void {
    checkPlace(path, this.typeAt, "folder");
    if (path !== "" && !this.entries.has(path)) this.put({ type: "folder", path, modifiedAt: Date.now() });
  }

  /** What is at a path, and all that lies below it. */
  tree(path: string): Entry[] {
    const own = this.entries.get(path);
    return own ? [own, ...this.below(path)] : [];
  }

  below(folder: string): Entry[] {
    if (folder !== "" && this.entries.get(folder)?.type !== "folder") return [];
    return [...this.entries.values()].filter(({ path }) => path !== folder && isWithin(path, folder));
  }
}

/** Makes the `files` object that the module "sandtab" exports. */
export function createFiles(mirror: FileMirror, beforeEffect: () => void): Files {
  const locate = (given: string) => guestPath(given, mirror.folder);

  function blobAt(path: string): Blob {
    const entry = mirror.entries.get(locate(path));
    if (entry?.type !== "file") throw notFound(path, entry && "it is a folder");
    return entry.data;
  }

  return {
    async write(given, content) {
      beforeEffect();
      const path = locate(given);
      const data = toBlob(path, content);
      checkPlace(path, mirror.typeAt, "file");
      mirror.put({ type: "file", path, data, modifiedAt: Date.now() });
    },
    read: async (path) => new Uint8Array(await blobAt(path).arrayBuffer()),
    readText: async (path) => blobAt(path).text(),
    readBlob: async (path) => blobAt(path),
    async list(given = "") {
      const folder = locate(given);
      const type = folder === "" ? "folder" : mirror.entries.get(folder)?.type;
      if (!type) throw notFound(given);
      return (type === "file" ? [mirror.entries.get(folder) as Entry] : mirror.below(folder))
        .sort((a, b) => (a.path < b.path ? -1 : 1))
        .map((entry) => ({
          path: relativePath(mirror.folder, entry.path),
          type: entry.type,
          size: entry.type === "file" ? entry.data.size : 0,
          modifiedAt: new Date(entry.modifiedAt).toISOString(),
        }));
    },
    async makeFolder(given) {
      beforeEffect();
      mirror.makeFolder(locate(given));
    },
    async move(from, to) {
      beforeEffect();
      const tree = mirror.tree(locate(from));
      const entries = moved(tree, locate(from), locate(to), mirror.typeAt);
      for (const { path } of tree) mirror.set(path, undefined);
      for (const entry of entries) mirror.put(entry);
    },
    async remove(given) {
      beforeEffect();
      const path = locate(given);
      if (path === "") throw new SandboxError("PATH_NOT_ALLOWED", "The workspace itself cannot be removed");
      if (!mirror.entries.has(path)) throw notFound(given);
      for (const entry of mirror.tree(path)) mirror.set(entry.path, undefined);
    },
  };
}

function toBlob(path: string, content: unknown): Blob {
  const isBytes = ArrayBuffer.isView(content) || content instanceof ArrayBuffer;
  if (!(isBytes || typeof content === "string" || content instanceof Blob)) {
    throw new SandboxError("INVALID_PARAMS", "data: expected a string, a Uint8Array or a Blob");
  }
  const blob = isBytes && content.byteLength > limits.fileBytes ? undefined : new Blob([content as BlobPart]);
  if (blob && blob.size <= limits.fileBytes) return blob;
  const limit = `${limits.fileBytes / 2 ** 20} MB`;
  throw new SandboxError("LIMIT_EXCEEDED", `${JSON.stringify(path)} is over the limit of ${limit} for one file`);
}

function notFound(path: string, why?: string): SandboxError {
  return new SandboxError("FILE_NOT_FOUND", `File not found: ${path}${why ? ` (${why})` : ""}`);
}
