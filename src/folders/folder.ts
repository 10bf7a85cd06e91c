import type { StoredArchive } from "../archive/stored-archive.js";
import { ignore } from "../async/signals.js";
import type { ArchivedFile, ArchiveItem } from "../protocol/archive.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { FileChange, GuestChange } from "../protocol/file-changes.js";
import { asBlob, dataOf, type FileContent, sizeOfData } from "../protocol/file-data.js";
import { checkPlace, moved } from "../protocol/file-rules.js";
import type { FolderInfo } from "../protocol/folders.js";
import { ancestorsOf, isWithin, parentOf, refusePath } from "../protocol/paths.js";
import { copyBlob } from "../storage/blobs.js";
import type { FileRecord } from "../storage/records.js";
import type { Store } from "../storage/store.js";
import { newVersion } from "../storage/workspace-edit.js";
import { type Author, checkLimits, type Merged } from "../storage/workspaces.js";
import type { Bus } from "../tabs/bus.js";
import type { Locks } from "../tabs/locks.js";
import { BIN, Bin, isReserved } from "./bin.js";
import { Commit, type Failure, type Intent, type Place } from "./commit.js";
import { Disk, reasonOf, severalAtOnce } from "./disk.js";
import { Draft } from "./draft.js";
import { grownPaths, newDataOf, planMerge } from "./guest-changes.js";
import { Survey } from "./survey.js";
import type { Entry } from "./view.js";
import { Watcher } from "./watcher.js";

export interface Surroundings {
  store: Store;
  bus: Bus;
  locks: Locks;
  archive: StoredArchive;
}

const OUT_OF_REACH = {
  needs_permission: "The browser needs your permission to use the folder",
  missing: "The folder cannot be found. Its drive may have been removed, or it was moved or renamed",
  closed: "The folder was closed",
};

/** One folder on disk, with the methods of a workspace. The disk is the only copy: nothing of it is stored. */
export class Folder {
  readonly survey: Survey;
  readonly #place: Place;
  readonly #watcher: Watcher;
  readonly #closing = new AbortController();
  #status: FolderInfo["status"] | undefined;
  #isAnnouncing = false;

  constructor(
    private readonly workspace: string,
    private readonly handle: FileSystemDirectoryHandle,
    private readonly around: Surroundings,
  ) {
    const { bus } = around;
    const disk = new Disk(handle);
    const check = () => this.#check();
    // Each tab finds out for itself what other programs do.
    this.survey = new Survey(disk, check, (paths) => this.#announce(() => bus.emit("files", { workspace, paths })));
    this.#place = { disk, view: this.survey.view, bin: new Bin(disk), authors: new WeakMap() };
    this.#watcher = new Watcher(handle, this.survey, check, this.#closing.signal);
    const unsubscribe = bus.on("files", (change) => {
      if (change.workspace === workspace && !this.#isAnnouncing) this.survey.recheck(change.paths).catch(ignore);
    });
    this.#closing.signal.addEventListener("abort", unsubscribe);
  }

  async info(): Promise<FolderInfo> {
    const found = await this.#place.disk.status();
    const status = this.#closing.signal.aborted ? "closed" : found;
    const [info, before] = [{ workspace: this.workspace, name: this.handle.name, status } as const, this.#status];
    this.#status = status;
    if (status === before || status === "closed") return info;
    if (status === "open" || !before) this.#watcher.start();
    if (status === "open") this.#withBin((bin) => bin.removeExpired()).catch(ignore);
    if (before) this.around.bus.emit("folder", info);
    return info;
  }

  async reconnect(): Promise<FolderInfo> {
    await this.#place.disk.askForAccess();
    return this.info();
  }

  close(): void {
    this.#closing.abort();
  }

  async get(path: string): Promise<Entry | undefined> {
    await this.survey.look([path]);
    this.survey.follow(parentOf(path));
    return this.survey.view.get(path);
  }

  async list(folder: string): Promise<Entry[]> {
    await this.survey.look(folder ? [folder] : []);
    return this.survey.scan(folder);
  }

  /** While the folder is out of reach it gives what was last seen, so that a context which is awake can go on. */
  async changesAt(paths: Iterable<string>): Promise<FileChange[]> {
    const sorted = [...new Set([...paths].flatMap((path) => [...ancestorsOf(path), path]))].sort();
    await this.survey.look(sorted).catch(ignore);
    const { view } = this.survey;
    const deleted = sorted.filter((path) => !view.get(path)).map((path) => ({ type: "deleted" as const, path }));
    return [...deleted.reverse(), ...sorted.flatMap((path) => view.get(path) ?? [])];
  }

  async write(path: string, content: FileContent | undefined, writer?: string): Promise<void> {
    const data = content === undefined ? undefined : dataOf(content);
    checkLimits(path, sizeOfData(data));
    await this.#edit({ by: writer ? "code" : "page" }, (draft) => add(draft, [{ path, data }]));
  }

  async move(from: string, to: string): Promise<void> {
    await this.#editTree(from, async (draft, tree) => {
      checkName(to);
      const records = moved(tree, from, to, await draft.typesTo([to]));
      await draft.removeAll(tree.map(({ path }) => path));
      await draft.putAll(records);
    });
  }

  async remove(path: string): Promise<boolean> {
    const { after } = await this.#editTree(path, (draft, tree) => draft.removeAll(tree.map((it) => it.path)));
    return after.size > 0;
  }

  /** Writes what a guest did. What the disk does not take is kept in the browser, and then it rejects. */
  async apply(changes: GuestChange[], { contextId, fence }: Author): Promise<Merged> {
    for (const change of changes) checkLimits(change.path, newDataOf(change)[0]?.data?.size ?? 0);
    return this.#locked(async () => {
      await this.around.store.read(["contexts"], fence);
      const [draft, merge] = await planMerge(this.survey.view, changes, contextId).catch(async (error) => {
        throw await this.#keepUnwritten(changes.flatMap(newDataOf), messageOf(error));
      });
      const commit = await this.#commit(draft, { by: "code", grown: grownPaths(changes, draft) }, contextId);
      if (commit.failures.length > 0) {
        const byPath = new Map(changes.map((it) => [it.path, it]));
        const unwritten = commit.failures.flatMap(({ path, data }) => {
          const change = byPath.get(path);
          return data ? (change ? newDataOf(change) : { path, data: asBlob(data) }) : [];
        });
        throw await this.#keepUnwritten(unwritten, await this.#explain(commit.failures));
      }
      return {
        files: draft.changedFiles(),
        conflicts: [...merge.conflicts, ...commit.conflicts],
        // The worker gets each file back as it lies on the disk.
        differing: [...merge.differing, ...pathsOf(draft, commit)],
      };
    });
  }

  async listBin(): Promise<Omit<ArchiveItem, "workspace">[]> {
    await this.#check();
    return this.#place.bin.list();
  }

  async readBin(id: string): Promise<ArchivedFile[]> {
    await this.#check();
    return this.#place.bin.read(id);
  }

  async removeFromBin(id: string): Promise<void> {
    await this.#withBin((bin) => bin.remove(id));
    this.around.bus.publish("archive", { workspace: this.workspace });
  }

  /** Moves files back from the bin. Gives whether it had any. */
  async restore(id: string, within: string): Promise<boolean> {
    const files = (await this.readBin(id)).filter(({ path }) => isWithin(path, within));
    const keptAs = (path: string) => `${BIN}/${id}/${path}`;
    const restored = new Map(files.flatMap(({ path, data }) => (data ? [[data, keptAs(path)]] : [])));
    await this.putBack(files, restored);
    const emptied = files.map(({ path, data }) => keptAs(data ? parentOf(path) : path).replace(/\/$/, ""));
    await this.#withBin((bin) => bin.prune(emptied));
    return files.length > 0;
  }

  /** Whatever these replace goes to the bin. */
  async putBack(files: ArchivedFile[], restored?: Intent["restored"]): Promise<void> {
    await this.#edit({ by: "restore", restored }, (draft) => add(draft, files));
  }

  async #check(): Promise<void> {
    const { name, status } = await this.info();
    if (status === "open") return;
    const message = `${OUT_OF_REACH[status].replace("folder", () => `folder ${JSON.stringify(name)}`)}.`;
    throw new SandboxError("STORAGE_FAILED", message, { details: { argument: "workspace", problem: status } });
  }

  #withBin(work: (bin: Bin) => Promise<void>): Promise<void> {
    return this.#locked(() => this.#check().then(() => work(this.#place.bin)));
  }

  /** One tab at a time changes the disk. */
  #locked<T>(work: () => Promise<T>): Promise<T> {
    return this.survey.inTurn(async () => {
      const release = await this.around.locks.acquire(`folder:${this.workspace}`);
      return work().finally(release);
    });
  }

  #editTree(top: string, plan: (draft: Draft, tree: Entry[]) => Promise<void>): Promise<Draft> {
    return this.#edit({ by: "page" }, async (draft) => {
      const isFolder = (await draft.get(top))?.type === "folder";
      const paths = [top, ...(isFolder ? await this.#pathsBelow(top) : [])];
      await draft.load(paths);
      await plan(
        draft,
        paths.flatMap((path) => draft.before.get(path) ?? []),
      );
    });
  }

  async #pathsBelow(folder: string): Promise<string[]> {
    const handles = [...(await this.#place.disk.list(folder))].filter(([path]) => !isReserved(path));
    const below = await severalAtOnce(handles, async ([path, { kind }]) =>
      kind === "directory" ? [path, ...(await this.#pathsBelow(path))] : [path],
    );
    return below.flat();
  }

  /** A change by the page. If it fails, the caller still has what it meant to write. */
  #edit(intent: Intent, plan: (draft: Draft) => Promise<void>): Promise<Draft> {
    return this.#locked(async () => {
      const draft = new Draft(this.survey.view);
      await plan(draft);
      const { failures, conflicts } = await this.#commit(draft, intent);
      const problem = failures.length > 0 ? await this.#explain(failures) : conflicts[0]?.message;
      if (problem) throw new SandboxError("STORAGE_FAILED", problem);
      return draft;
    });
  }

  async #commit(draft: Draft, intent: Intent, origin?: string): Promise<Commit> {
    const { workspace } = this;
    const { bus } = this.around;
    const commit = new Commit(this.#place, draft, intent);
    await commit.run();
    const paths = pathsOf(draft, commit);
    if (paths.length > 0) this.#announce(() => bus.publish("files", { workspace, paths, origin }));
    if (commit.usedBin) bus.publish("archive", { workspace });
    return commit;
  }

  #announce(emit: () => void): void {
    this.#isAnnouncing = true;
    emit();
    this.#isAnnouncing = false;
  }

  async #explain([first, ...others]: Failure[]): Promise<string> {
    const more = others.length > 0 ? ` Nor could ${others.length} more.` : "";
    const words = `${JSON.stringify(first?.path)} could not be changed on the disk, because ${first?.reason}.${more}`;
    return this.#check().then(() => words, messageOf);
  }

  async #keepUnwritten(files: ArchivedFile[], problem: string): Promise<SandboxError> {
    const copies = await Promise.all(
      files.map(async (it) => ({ ...it, data: await copyBlob(it.data as Blob).catch(ignore) })),
    );
    const readable = copies.filter(({ data }) => data);
    const { workspace } = this;
    const keeping =
      readable.length > 0 && this.around.archive.keep({ workspace, reason: "unwritten", files: readable });
    const outcome = await Promise.resolve(keeping).then(
      () => (keeping ? " What the code wrote is in the bin, from which it can be restored." : ""),
      (error) => ` The bin could not take what the code wrote either, because ${reasonOf(error)}.`,
    );
    return new SandboxError("STORAGE_FAILED", problem + outcome, {
      details: { argument: "workspace", problem: "unwritten" },
    });
  }
}

function pathsOf(draft: Draft, { conflicts }: Commit): string[] {
  return [...draft.after.keys(), ...conflicts.flatMap(({ copy }) => copy ?? [])].sort();
}

function checkName(path: string): void {
  if (isReserved(path)) throw refusePath(path, "has a name that is reserved in a folder on disk");
}

async function add(draft: Draft, files: { path: string; data?: Blob | ArrayBuffer }[]): Promise<void> {
  const typeAt = await draft.typesTo(files.map(({ path }) => path));
  const records = files.map(({ path, data }): FileRecord => {
    checkName(path);
    checkPlace(path, typeAt, data ? "file" : "folder");
    return data
      ? { type: "file", path, data, modifiedAt: 0, version: newVersion() }
      : { type: "folder", path, modifiedAt: 0 };
  });
  await draft.putAll(records);
}
