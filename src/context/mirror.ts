import { Queue } from "../async/queue.js";
import type { ChangedFile, FileConflict } from "../protocol/api.js";
import type { DatabaseRequest, FileChange, GuestChange } from "../protocol/file-changes.js";
import type { Author, Workspaces } from "../storage/workspaces.js";
import type { Bus } from "../tabs/bus.js";
import type { DatabaseLocks } from "./database-locks.js";

/** For the next result. The `conflict` event tells of every one. */
const MOST_CONFLICTS_KEPT = 1000;

/** Keeps one worker's copy of its workspace in step with the store, moving only what changed. */
export class Mirror {
  readonly #unsubscribe: () => void;
  /** The paths at which the worker's copy may be out of date. */
  readonly #stale = new Set<string>();
  /** Reads and writes take turns, so that what is read includes every report that came before. */
  readonly #queue = new Queue();
  /** Of the last report that was dealt with. */
  #serial = 0;
  #conflicts: FileConflict[] = [];

  constructor(
    private readonly workspaces: Workspaces,
    private readonly bus: Bus,
    private workspace: string,
    private readonly author: Author,
    private readonly databases: DatabaseLocks,
  ) {
    this.#unsubscribe = bus.on("files", ({ workspace: changed, paths, origin }) => {
      if (changed === this.workspace && origin !== author.contextId) this.#markStale(paths);
    });
  }

  get isBehind(): boolean {
    return this.#stale.size > 0;
  }

  /** What others changed since the last call. With no changes it touches no storage. */
  incoming(): Promise<FileChange[]> {
    return this.#queue.add(async () => {
      if (!this.isBehind) return [];
      const paths = [...this.#stale];
      this.#stale.clear();
      return this.#read(paths).catch((error) => {
        this.#markStale(paths);
        throw error;
      });
    });
  }

  /** Follows another workspace from now on. `paths` are all that either of the two holds. */
  moveTo(workspace: string, paths: string[]): void {
    this.workspace = workspace;
    this.#markStale(paths);
  }

  /** Makes the next `incoming` give these paths as they are stored. */
  sendAgain(changes: { path: string }[]): void {
    this.#markStale(changes.map(({ path }) => path));
  }

  /** Stores none of what the guest changed, and has the next run find the old contents again. */
  refuse(report: GuestChange[]): void {
    this.#serial = report[0]?.serial ?? this.#serial;
    this.sendAgain(report);
  }

  /** Stores what the guest changed. If that fails, the next run finds the old contents again. */
  async store(report: GuestChange[]): Promise<ChangedFile[]> {
    if (report.length === 0) return [];
    const changes = report.filter(({ type }) => type !== "missed" && type !== "unlocked");
    return this.#queue.add(async () => {
      try {
        return changes.length > 0 ? await this.#merge(changes) : [];
      } catch (error) {
        this.sendAgain(changes);
        throw error;
      } finally {
        this.#serial = report[0]?.serial ?? this.#serial;
        this.sendAgain(report.filter(({ type }) => type === "missed"));
        for (const it of report) if (it.type === "unlocked") await this.databases.release(it.path, it.ticket);
      }
    });
  }

  /** Those since the last call. */
  takeConflicts(): FileConflict[] {
    return this.#conflicts.splice(0);
  }

  /** Gives the database as its last writer left it, or null while another has it. */
  async lockDatabase({ path, ticket }: DatabaseRequest): Promise<FileChange[] | null> {
    if (!(await this.databases.acquire(this.workspace, path, ticket))) return null;
    return this.#queue.add(async () => {
      const own = await this.#read([path, `${path}-journal`, `${path}-wal`]);
      // Git locks its index, which goes with the refs, the objects and the files. They stay stale, as a stop can lose an answer.
      const others = path.endsWith("/index") ? [...this.#stale] : [];
      return others.length > 0 ? this.#read([...new Set([...others, path])]) : own;
    });
  }

  /** The next writer of a database must find all that this one handed over. */
  async close(): Promise<void> {
    this.#unsubscribe();
    await this.#queue.drained();
    await this.databases.close();
  }

  async #read(paths: string[]): Promise<FileChange[]> {
    const changes = await this.workspaces.changesAt(this.workspace, paths);
    return changes.map((change) => ({ ...change, asOf: this.#serial }));
  }

  async #merge(changes: GuestChange[]): Promise<ChangedFile[]> {
    const { workspace, author } = this;
    const { files, conflicts, differing } = await this.workspaces.apply(workspace, changes, author);
    this.#markStale(differing);
    this.#conflicts = this.#conflicts.concat(conflicts).slice(0, MOST_CONFLICTS_KEPT);
    if (conflicts.length > 0) this.bus.publish("conflict", { workspace, contextId: author.contextId, conflicts });
    return files;
  }

  #markStale(paths: Iterable<string>): void {
    for (const path of paths) this.#stale.add(path);
  }
}
