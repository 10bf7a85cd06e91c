import { Pending } from "../async/pending.js";
import { Queue } from "../async/queue.js";
import { pacer } from "../async/timer.js";
import type { ChangedFile, FileConflict } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import type { FileChange, GuestChange } from "../protocol/file-changes.js";
import { dataOf, type FileContent, type FileData, sizeOfData } from "../protocol/file-data.js";
import { checkPlace, moved } from "../protocol/file-rules.js";
import { limits } from "../protocol/limits.js";
import { ancestorsOf, normalizePath } from "../protocol/paths.js";
import { copyBlob, haveSameBytes, storable, storableData } from "./blobs.js";
import type { Fence } from "./database.js";
import type { FileRecord, Table } from "./records.js";
import type { Store } from "./store.js";
import { entryOf, newVersion, sizeOfRecord, versionOf, WorkspaceEdit, workspaceKey } from "./workspace-edit.js";
import { type Compare, Merge } from "./workspace-merge.js";
import { countGrowth } from "./workspace-size.js";

const TABLES: Table[] = ["files", "workspaceSizes"];
/** About what a row takes beside its contents and its path. */
const ROW_BYTES = 256;

/** `origin` is the context that made the change, if one did. */
export type OnFilesChanged = (change: { workspace: string; paths: string[]; origin?: string }) => void;

/** The context that makes an edit. */
export interface Author {
  contextId: string;
  fence: Fence;
}

export interface Merged {
  files: ChangedFile[];
  conflicts: FileConflict[];
  /** Where the store now has something other than what the guest reported. */
  differing: string[];
}

/** An edit whose data is fit to be stored. `bytes` is about how much that is. */
interface Prepared {
  bytes?: number;
  work(edit: WorkspaceEdit): Promise<void>;
}

/** Undoes a transaction that needs to know what is in some files, since it cannot wait for them to be read. */
class MustCompare extends SandboxError {
  constructor(readonly pairs: [key: string, ours: FileData, theirs: FileData][]) {
    super("STORAGE_FAILED", "The files must be compared first");
  }
}

/** The files of every workspace. Paths are normalized, and each write is one transaction. */
export class Workspaces {
  readonly #edits = new Pending();
  /** Edits whose data is not yet ready to store. Later calls wait, so that transactions begin in the order of the calls. */
  readonly #starting = new Queue();
  readonly #pace = pacer();

  constructor(
    private readonly store: Store,
    private readonly persists: boolean,
    private readonly onChanged: OnFilesChanged,
    /** For each workspace. */
    readonly limitMb = Infinity,
  ) {}

  async get(workspace: string, path: string): Promise<FileRecord | undefined> {
    await this.#starting.drained();
    return this.store.get("files", workspaceKey(workspace, path));
  }

  /** All that lies below a folder, each folder before its contents. */
  async list(workspace: string, folder = ""): Promise<FileRecord[]> {
    await this.#starting.drained();
    return this.store.list("files", workspaceKey(workspace, folder && `${folder}/`));
  }

  /** How these paths stand now, in the order that a mirror can apply. */
  changesAt(workspace: string, paths: Iterable<string>): Promise<FileChange[]> {
    const sorted = [...new Set([...paths].flatMap((path) => [...ancestorsOf(path), path]))].sort();
    return this.store.read(["files"], async (tx) => {
      const records = await Promise.all(sorted.map((path) => tx.get("files", workspaceKey(workspace, path))));
      const deleted = sorted.filter((_, index) => !records[index]).map((path) => ({ type: "deleted" as const, path }));
      return [...deleted.reverse(), ...records.filter((record) => record !== undefined).map(entryOf)];
    });
  }

  /** Writes a file, or without `data` a folder. Refuses to put one where the other is, or below a file. */
  async write(workspace: string, path: string, given?: FileContent, writer?: string): Promise<void> {
    const modifiedAt = Date.now();
    await this.#edit(workspace, async () => {
      // Making a Blob waits for the browser's process, so a thousand writes at once must not each make theirs at the call.
      const data = given === undefined ? undefined : dataOf(given);
      checkLimits(path, sizeOfData(data));
      const record: FileRecord = data
        ? { type: "file", path, data: await storableData(data), modifiedAt, version: newVersion(), writer }
        : { type: "folder", path, modifiedAt, writer };
      async function work(edit: WorkspaceEdit): Promise<void> {
        checkPlace(path, await edit.typesTo(path), record.type);
        await edit.putAll([record]);
      }
      return { bytes: rowBytes(path, sizeOfData(data)), work };
    });
  }

  async move(workspace: string, from: string, to: string): Promise<void> {
    async function work(edit: WorkspaceEdit): Promise<void> {
      const tree = (await edit.tree(from)).map((it) => (it.type === "file" ? { ...it, version: versionOf(it) } : it));
      const records = moved(tree, from, to, await edit.typesTo(to));
      // Searches go more slowly once there are deleted keys to walk over.
      await edit.load(records.map(({ path }) => path));
      await edit.removeAll(tree.map(({ path }) => path));
      await edit.putAll(records);
    }
    await this.#edit(workspace, () => ({ work }));
  }

  /** Removes a path with all that lies below it, and tells whether anything was there. */
  async remove(workspace: string, path: string): Promise<boolean> {
    const { paths } = await this.#edit(workspace, () => ({ work: (edit) => edit.removeTree(path) }));
    return paths.size > 0;
  }

  /** Stores what a guest did, without losing what others did meanwhile. */
  async apply(workspace: string, changes: GuestChange[], author: Author): Promise<Merged> {
    for (const change of changes) checkLimits(change.path, sizeOf(change));
    const bytes = changes.reduce((sum, it) => sum + (it.type === "deleted" ? 0 : rowBytes(it.path, sizeOf(it))), 0);
    // Only IndexedDB keeps a guest's Blob for longer than its frame lives.
    const keep = this.persists ? storable : copyBlob;
    const sameness = new Map<string, boolean>();
    let ready: GuestChange[] | undefined;
    let merge!: Merge;

    async function work(edit: WorkspaceEdit): Promise<void> {
      const unknown: MustCompare["pairs"] = [];
      const compare: Compare = (ours, theirs) => {
        const key = `${ours.path}\0${versionOf(theirs)}`;
        if (!sameness.has(key)) unknown.push([key, ours.data, theirs.data]);
        return sameness.get(key);
      };
      merge = new Merge(edit, ready ?? [], author.contextId, compare);
      await merge.run();
      if (unknown.length > 0 && sameness.size === 0) throw new MustCompare(unknown);
    }
    async function prepare(): Promise<Prepared> {
      ready ??= await Promise.all(changes.map((change) => withData(change, (data) => storableData(data, keep))));
      return { bytes, work };
    }

    const { paths, files } = await this.#edit(workspace, prepare, author).catch(async (error) => {
      if (!(error instanceof MustCompare)) throw error;
      for (const [key, ours, theirs] of error.pairs)
        sameness.set(key, await haveSameBytes(ours, theirs).catch(() => false));
      return this.#edit(workspace, prepare, author);
    });
    const named = new Set(changes.map(({ path }) => path));
    return {
      files: [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
      conflicts: merge.conflicts,
      differing: [...merge.differing, ...[...paths].filter((path) => !named.has(path))],
    };
  }

  /** Leaves alone a workspace that already holds anything. */
  async copyIfEmpty(from: string, to: string): Promise<void> {
    const records = await this.list(from);
    await this.#edit(to, async () => {
      const ready = await Promise.all(
        records.map(async (it) => (it.type === "file" ? { ...it, data: await storableData(it.data) } : it)),
      );
      async function work(edit: WorkspaceEdit): Promise<void> {
        if (await edit.isEmpty("")) await edit.putAll(ready);
      }
      return { bytes: ready.reduce((sum, it) => sum + rowBytes(it.path, sizeOfRecord(it)), 0), work };
    });
  }

  /** Resolves once every edit under way is stored and announced. */
  settled(): Promise<void> {
    return this.#edits.settled();
  }

  #edit(workspace: string, prepare: () => Prepared | Promise<Prepared>, author?: Author): Promise<WorkspaceEdit> {
    const started = this.#starting.add(async () => {
      if (this.#starting.size > 1) await this.#pace();
      const { bytes = 0, work } = await prepare();
      const stored = this.store.writeDurable(author ? [...TABLES, "contexts"] : TABLES, bytes, async (tx) => {
        if (author) await author.fence(tx);
        const edit = new WorkspaceEdit(tx, workspace);
        await work(edit);
        await edit.flush();
        await countGrowth(tx, workspace, edit.growth, this.limitMb);
        return edit;
      });
      return { stored };
    });
    const announced = started.then(async ({ stored }) => {
      const edit = await stored;
      if (edit.paths.size > 0) this.onChanged({ workspace, paths: [...edit.paths].sort(), origin: author?.contextId });
      return edit;
    });
    return this.#edits.track(announced);
  }
}

/** The path is in the key and in the row, at two bytes to a character. */
function rowBytes(path: string, size: number): number {
  return ROW_BYTES + 4 * path.length + size;
}

export function checkLimits(path: string, size: number): void {
  normalizePath(path);
  if (size <= limits.fileBytes) return;
  const limit = `${limits.fileBytes / 2 ** 20} MB`;
  throw new SandboxError("LIMIT_EXCEEDED", `${JSON.stringify(path)} is over the limit of ${limit} for one file`);
}

/** Of the file, as the guest has it. */
function sizeOf(change: GuestChange): number {
  if (change.type !== "carried") return change.type === "file" ? sizeOfData(change.data) : 0;
  return (sizeOfData(change.from?.data) || (change.from?.size ?? 0)) + sizeOfData(change.appended);
}

async function withData(change: GuestChange, keep: (data: FileData) => Promise<FileData>): Promise<GuestChange> {
  if (change.type === "file") return { ...change, data: await keep(change.data) };
  if (change.type !== "carried") return change;
  const { from, appended } = change;
  return {
    ...change,
    from: from?.data ? { ...from, data: await keep(from.data) } : from,
    appended: appended && (await keep(appended)),
  };
}
