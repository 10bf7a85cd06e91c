// The archive and the folders on disk, which each need the other. This loads when either is first used.

import * as z from "zod/mini";
import { notKept, StoredArchive } from "../archive/stored-archive.js";
import { loadOnce } from "../async/load-once.js";
import { ignore } from "../async/signals.js";
import type { Folder } from "../folders/folder.js";
import type { Archive, ArchivedFile, ArchiveItem } from "../protocol/archive.js";
import { workspaceSchema } from "../protocol/arguments.js";
import { SandboxError, scriptsFailed } from "../protocol/errors.js";
import type { GuestChange } from "../protocol/file-changes.js";
import { asBlob } from "../protocol/file-data.js";
import { type Folders, isFolderWorkspace } from "../protocol/folders.js";
import { limits } from "../protocol/limits.js";
import { isWithin, normalizePath } from "../protocol/paths.js";
import { validate } from "../protocol/validate.js";
import type { FileRecord } from "../storage/records.js";
import type { Store } from "../storage/store.js";
import type { Merged, Workspaces } from "../storage/workspaces.js";
import type { Bus } from "../tabs/bus.js";
import type { Locks } from "../tabs/locks.js";
import { entryPath, infoOf } from "./files-handle.js";

/** By tag, since `instanceof` fails for an object from another frame. */
const tagged = <T>(name: string, tag: RegExp) =>
  z.custom<T>((it) => tag.test(Object.prototype.toString.call(it)), `expected a ${name}`);

const handleSchema = tagged<FileSystemDirectoryHandle>("FileSystemDirectoryHandle", /FileSystemDirectoryHandle/);
const browseSchema = z.partial(z.strictObject({ folder: z.string(), limit: z.int().check(z.nonnegative()) }));
const filterSchema = z
  .partial(z.strictObject({ workspace: workspaceSchema, path: z.string(), part: z.enum(["history", "bin"]) }))
  .check(z.refine((it) => it.path === undefined || it.workspace !== undefined, "a path needs a workspace"));
const itemSchema = z.strictObject({
  workspace: workspaceSchema,
  reason: z.enum(["version", "deleted"]),
  files: z
    .array(z.strictObject({ path: z.string(), data: z.optional(tagged<Blob>("Blob", /Blob|File\]/)) }))
    .check(z.minLength(1)),
  keptAt: z.optional(z.iso.datetime()),
  note: z.optional(z.string().check(z.maxLength(limits.descriptionChars))),
});

/** An item in a folder's own bin has this between its workspace and its name. */
const ON_DISK = "\0\0on disk\0";

const archived = (record: FileRecord): ArchivedFile =>
  record.type === "file" ? { path: record.path, data: asBlob(record.data) } : { path: record.path };

export class Keeping {
  readonly stored: StoredArchive;
  readonly folders = loadOnce(async () => {
    const { FolderRegistry } = await import("../folders/registry.js").catch(scriptsFailed);
    const { store, bus, locks, stored: archive } = this;
    return new FolderRegistry({ store, bus, locks, archive }, this.closing);
  });

  constructor(
    private readonly store: Store,
    private readonly workspaces: Workspaces,
    private readonly bus: Bus,
    private readonly locks: Locks,
    private readonly closing: AbortSignal,
  ) {
    this.stored = new StoredArchive(store, (workspace) => bus.publish("archive", { workspace }));
  }

  async folder(workspace: string): Promise<Folder> {
    return (await this.folders()).get(validate(workspaceSchema, workspace, "workspace"));
  }

  readonly foldersApi: Folders = {
    open: async (handle) => (await this.folders()).open(validate(handleSchema, handle, "handle")),
    list: async () => {
      const workspaces = await this.#folderWorkspaces();
      const all = await Promise.all(workspaces.map(async (it) => (await this.folder(it)).info()));
      return all.sort((a, b) => a.name.localeCompare(b.name));
    },
    reconnect: async (workspace) => (await this.folder(workspace)).reconnect(),
    browse: async (workspace, options = {}) => {
      const { folder = "", limit = 200 } = validate(browseSchema, options, "options");
      const { entries, total } = await (await this.folder(workspace)).survey.browse(normalizePath(folder), limit);
      return { entries: entries.map(infoOf), total };
    },
  };

  readonly archiveApi: Archive = {
    list: async (filter = {}) => {
      const { workspace, path, part } = validate(filterSchema, filter, "filter");
      const stored = await this.stored.list(workspace, path && normalizePath(path));
      const onDisk = part === "history" ? [] : await this.#onDisk(workspace);
      return [...stored, ...onDisk.filter((it) => path === undefined || it.path === normalizePath(path))]
        .filter(({ reason }) => part === undefined || (part === "history") === (reason === "version"))
        .sort((a, b) => b.keptAt.localeCompare(a.keptAt));
    },
    read: async (id) => {
      const [folder, name] = await this.#locate(id);
      const files = folder ? await folder.readBin(name) : (await this.stored.read(id)).files;
      if (files.length === 0) throw notKept();
      return files;
    },
    keep: async (item) => {
      const { files, keptAt, ...facts } = validate(itemSchema, item, "item");
      const checked = files.map((it) => ({ ...it, path: entryPath(it.path) }));
      await this.stored.keep({
        ...facts,
        files: checked,
        keptAt: Math.min(Date.now(), keptAt ? Date.parse(keptAt) : Infinity),
      });
    },
    discard: async (workspace, given) => {
      const path = entryPath(given);
      const top = await this.workspaces.get(validate(workspaceSchema, workspace, "workspace"), path);
      if (!top) throw new SandboxError("FILE_NOT_FOUND", `File not found: ${given}`);
      if (!isFolderWorkspace(workspace)) {
        const files = [top, ...(await this.workspaces.list(workspace, path))].map(archived);
        await this.stored.keep({ workspace, reason: "deleted", files });
      }
      await this.workspaces.remove(workspace, path);
    },
    restore: async (id, path = "") => {
      const [folder, name] = await this.#locate(id);
      const wasFound = await (folder
        ? folder.restore(name, normalizePath(path))
        : this.#restore(id, normalizePath(path)));
      if (!wasFound) throw notKept();
    },
    remove: async (ids) => {
      const checked = validate(z.array(z.string()), ids, "ids");
      await this.stored.remove(checked.filter((id) => !id.includes(ON_DISK)));
      for (const id of checked) {
        const [folder, name] = await this.#locate(id);
        await folder?.removeFromBin(name);
      }
    },
    move: async (workspace, paths) => {
      const { from, to } = validate(z.strictObject({ from: z.string(), to: z.string() }), paths, "paths");
      await this.stored.move(validate(workspaceSchema, workspace, "workspace"), entryPath(from), entryPath(to));
    },
  };

  /** Stores a guest's changes, and then puts what they deleted in the bin, if there is room. */
  async withDeletedKept(workspace: string, changes: GuestChange[], store: () => Promise<Merged>): Promise<Merged> {
    const moved = new Set(changes.map((it) => it.type === "carried" && it.from?.path));
    const doomed = changes.filter((it) => it.type === "deleted" && !moved.has(it.path)).map(({ path }) => path);
    const before = await this.workspaces.changesAt(workspace, doomed);
    const merged = await store();
    const gone = new Set(
      merged.files.flatMap(({ path, change }) => (change === "deleted" && !moved.has(path) ? path : [])),
    );
    const files = before.flatMap((it) => (it.type === "file" && gone.has(it.path) ? archived(it) : []));
    const size = files.reduce((sum, { data }) => sum + (data?.size ?? 0), 0);
    if (size > 0 && size <= limits.historyBytes)
      await this.stored.keep({ workspace, reason: "deleted", byCode: true, files }).catch(ignore);
    return merged;
  }

  async close(): Promise<void> {
    await this.folders.begun()?.then((it) => it.close(), ignore);
  }

  #folderWorkspaces(): Promise<string[]> {
    return this.store.read(["folders"], (tx) => tx.keys("folders"));
  }

  async #onDisk(only: string | undefined): Promise<ArchiveItem[]> {
    const lists = (await this.#folderWorkspaces()).map(async (workspace) => {
      if ((only ?? workspace) !== workspace) return [];
      const folder = await this.folder(workspace);
      const items = (await folder.info()).status === "open" ? await folder.listBin() : [];
      return items.map((item) => ({ ...item, workspace, id: workspace + ON_DISK + item.id }));
    });
    return (await Promise.all(lists)).flat();
  }

  async #locate(id: string): Promise<[Folder | undefined, name: string]> {
    const [workspace = "", name] = validate(z.string(), id, "id").split(ON_DISK);
    return name === undefined ? [undefined, id] : [await this.folder(workspace), name];
  }

  async #restore(id: string, within: string): Promise<boolean> {
    const { item, files: all } = await this.stored.read(id);
    const { workspace } = item;
    const files = all.filter(({ path }) => isWithin(path, within));
    if (isFolderWorkspace(workspace)) await (await this.folder(workspace)).putBack(files);
    else {
      const present = await this.workspaces.changesAt(
        workspace,
        files.map(({ path }) => path),
      );
      const replaced = present.flatMap((it) => (it.type === "file" ? archived(it) : []));
      if (replaced.length > 0) await this.stored.keep({ workspace, reason: "replaced", files: replaced });
      await Promise.all(files.map(({ path, data }) => this.workspaces.write(workspace, path, data)));
    }
    if (item.reason !== "version" && files.length === all.length) await this.stored.remove([id]);
    return files.length > 0;
  }
}
