// The File System Access API, by paths.

import { ignore } from "../async/signals.js";
import { messageOf } from "../protocol/errors.js";
import type { FileData } from "../protocol/file-data.js";
import type { FolderInfo } from "../protocol/folders.js";
import { nameOf, parentOf } from "../protocol/paths.js";

/** What lies at a path. A File holds no bytes, and can be read only until the file changes or moves. */
export type Found = File | "folder" | undefined;

export type Handle = FileSystemFileHandle | FileSystemDirectoryHandle;

/** Only Chromium has these, and only it has handles that need them. */
interface Permitted {
  queryPermission?(options: typeof ACCESS): Promise<PermissionState>;
  requestPermission?(options: typeof ACCESS): Promise<PermissionState>;
}

interface Movable {
  move(folder: FileSystemDirectoryHandle, name: string): Promise<void>;
}

const ACCESS = { mode: "readwrite" } as const;
/** Calls that are under way at once. Each is a round trip to the browser's process. */
const AT_ONCE = 32;

const REASONS: Record<string, string> = {
  QuotaExceededError: "the disk is full",
  NoModificationAllowedError: "it is read-only, or another program has it open",
  NotAllowedError: "permission was refused",
  NotFoundError: "its folder is gone",
  NotReadableError: "a file that it was made from changed meanwhile",
  TypeError: "the browser does not allow that name",
  TypeMismatchError: "a file or a folder is in the way",
};

/** In words that follow "because". */
export function reasonOf(error: unknown): string {
  return REASONS[(error as Error | null)?.name ?? ""] ?? messageOf(error).replace(/\.$/, "");
}

/** A name that the browser refuses, with a TypeError, is as good as absent. */
function unlessAbsent(error: unknown): undefined {
  if (!["NotFoundError", "TypeMismatchError", "TypeError"].includes((error as Error).name)) throw error;
}

export function isUnchanged(before: Found, now: Found): boolean {
  if (typeof before !== "object" || typeof now !== "object") return before === now;
  return before.size === now.size && before.lastModified === now.lastModified;
}

/** Most disks take two paths with the same result here for one. */
export function folded(path: string): string {
  return path.normalize().toLowerCase();
}

/** Gives the results in order. */
export async function severalAtOnce<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const rest = items.entries();
  const takeTurns = async () => {
    for (const [index, item] of rest) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, items.length) }, takeTurns));
  return results;
}

export class Disk {
  /** A handle stands for a path, so it stays good whatever happens to the folder. */
  readonly #folders = new Map<string, FileSystemDirectoryHandle>();
  /** Something at the top. Finding it shows that the folder is there, and costs less than a listing. */
  #landmark: string | undefined;

  constructor(readonly root: FileSystemDirectoryHandle & Permitted) {}

  async status(): Promise<FolderInfo["status"]> {
    try {
      if (((await this.root.queryPermission?.(ACCESS)) ?? "granted") !== "granted") return "needs_permission";
      if (this.#landmark === undefined || !(await this.at(this.#landmark).catch(ignore)))
        this.#landmark = (await this.root.keys().next()).value;
      return "open";
    } catch (error) {
      return (error as Error).name === "NotAllowedError" ? "needs_permission" : "missing";
    }
  }

  async askForAccess(): Promise<void> {
    await this.root.requestPermission?.(ACCESS);
  }

  /** A handle from a listing saves a round trip. */
  async at(path: string, listed?: Handle): Promise<Found> {
    try {
      const handle = listed?.kind === "file" ? listed : await this.#handleAt(path);
      return handle.kind === "file" ? await handle.getFile() : "folder";
    } catch (error) {
      return unlessAbsent(error);
    }
  }

  /** By path. It is empty for a folder that is not there. */
  async list(folder: string): Promise<Map<string, Handle>> {
    const handles = new Map<string, Handle>();
    try {
      for await (const [name, handle] of (await this.#folder(folder)).entries())
        handles.set(folder ? `${folder}/${name}` : name, handle as Handle);
    } catch (error) {
      unlessAbsent(error);
    }
    return handles;
  }

  async makeFolder(path: string): Promise<FileSystemDirectoryHandle> {
    if (path === "") return this.root;
    return this.#within(parentOf(path), (parent) => parent.getDirectoryHandle(nameOf(path), { create: true }));
  }

  /**
   * Replaces `expected`, whole or not at all. It gives false, and writes nothing, if anything else is there. The browser
   * fills a file beside it first, so the last look comes just before the two are swapped.
   */
  async write(path: string, data: FileData, expected?: File): Promise<boolean> {
    if (!isUnchanged(expected, await this.at(path))) return false;
    const handle = await this.#within(parentOf(path), (parent) => parent.getFileHandle(nameOf(path), { create: true }));
    const isAsExpected = (now: File) => (expected ? isUnchanged(expected, now) : now.size === 0);
    let draft: FileSystemWritableFileStream | undefined;
    try {
      draft = await handle.createWritable();
      await draft.write(data);
      const mayReplace = isAsExpected(await handle.getFile());
      await (mayReplace ? draft.close() : draft.abort());
      return mayReplace;
    } catch (error) {
      await draft?.abort().catch(ignore);
      if (!expected && (await handle.getFile().catch(ignore))?.size === 0) await this.remove(path).catch(ignore);
      throw error;
    }
  }

  /** Moves a file. It gives false, and moves nothing, if anything is at `to`. */
  async move(from: string, to: string): Promise<boolean> {
    if (await this.at(to)) return false;
    const parent = await this.makeFolder(parentOf(to));
    const handle = (await this.#handleAt(from)) as FileSystemFileHandle & Movable;
    try {
      await handle.move(parent, nameOf(to));
      return true;
    } catch {
      // Some systems let a page rename nothing. A real obstacle stops the copy too, which then says what it is.
      return this.#copyAndRemove(from, to);
    }
  }

  /** A file, or an empty folder. One that holds anything is refused, even what the browser hides from us. */
  async remove(path: string, options?: FileSystemRemoveOptions): Promise<void> {
    await (await this.#folder(parentOf(path))).removeEntry(nameOf(path), options);
  }

  async #copyAndRemove(from: string, to: string): Promise<boolean> {
    const file = await ((await this.#handleAt(from)) as FileSystemFileHandle).getFile();
    if (!(await this.write(to, file))) return false;
    if (!isUnchanged(file, await this.at(from))) throw new Error("another program changed it meanwhile");
    await this.remove(from);
    return true;
  }

  /** Makes the folder if `work` finds that it is missing. */
  async #within<T>(folder: string, work: (handle: FileSystemDirectoryHandle) => Promise<T>): Promise<T> {
    try {
      return await work(await this.#folder(folder));
    } catch (error) {
      if (folder === "" || (error as Error).name !== "NotFoundError") throw error;
      return work(await this.makeFolder(folder));
    }
  }

  async #handleAt(path: string): Promise<Handle> {
    const parent = await this.#folder(parentOf(path));
    return parent.getFileHandle(nameOf(path)).catch((error) => {
      if (error.name !== "TypeMismatchError") throw error;
      return parent.getDirectoryHandle(nameOf(path));
    });
  }

  async #folder(path: string): Promise<FileSystemDirectoryHandle> {
    if (path === "") return this.root;
    const handle =
      this.#folders.get(path) ?? (await (await this.#folder(parentOf(path))).getDirectoryHandle(nameOf(path)));
    this.#folders.set(path, handle);
    return handle;
  }
}
