import { Pending } from "../async/pending.js";
import { ignore } from "../async/signals.js";
import type { ContextCopy } from "../context/caller.js";
import { mergeRecoveries, rewind, UNKNOWN_CAUSE } from "../context/ledger.js";
import type { LiveContext } from "../context/live-context.js";
import type { ContextSettings } from "../context/options.js";
import { contextNotFound, infoOf, newRecord, settleUnowned } from "../context/record.js";
import { isStranded, OTHER_BUILD } from "../kernel/launcher.js";
import type { ContextInfo } from "../protocol/api.js";
import { hasCode } from "../protocol/errors.js";
import type { ContextRecords } from "../storage/context-records.js";
import type { Fence } from "../storage/database.js";
import type { Images } from "../storage/images.js";
import type { ContextRecord } from "../storage/records.js";
import type { Workspaces } from "../storage/workspaces.js";
import { contextLock, type Locks, tabLock } from "../tabs/locks.js";
import type { Router } from "./router.js";

export interface Found {
  record: ContextRecord;
  /** By this call, as opposed to found by its key or id. */
  created: boolean;
}

/** Stores what a fork takes from its parent. */
type Copy = (fence: Fence) => Promise<void>;

/** Makes, finds and ends contexts, whichever tab they are in. */
export class Directory {
  /** Called with a context whose owner, another tab, closed without putting it to sleep. */
  onOwnerVanished: ((info: ContextInfo) => void) | undefined;
  readonly #watched = new Set<string>();
  readonly #adds = new Pending();
  #lastCreatedAt = 0;

  constructor(
    private readonly router: Router,
    private readonly owned: ReadonlyMap<string, LiveContext>,
    private readonly records: ContextRecords,
    private readonly images: Images,
    private readonly workspaces: Workspaces,
    private readonly locks: Locks,
    private readonly tab: { tabId: string; closing: AbortSignal },
  ) {}

  /** Newest first, those behind sessions included. */
  async all(): Promise<ContextRecord[]> {
    const [isHeld, stored] = await Promise.all([this.locks.survey(), this.records.list()]);
    const active = stored.filter((record) => this.#isActive(record, isHeld));
    return active.map((record) => this.#current(record, isHeld)).sort((a, b) => b.createdAt - a.createdAt);
  }

  async listed(): Promise<ContextRecord[]> {
    return (await this.all()).filter(({ sessionId }) => sessionId === undefined);
  }

  async get(id: string): Promise<ContextRecord> {
    const owned = this.owned.get(id);
    const [isHeld, stored] = owned?.isActive
      ? [() => true, owned.record]
      : await Promise.all([this.locks.survey(), this.records.get(id)]);
    if (!stored || stored.sessionId !== undefined || !this.#isActive(stored, isHeld)) throw contextNotFound(id);
    return this.#current(stored, isHeld);
  }

  /** For a sleeping context, `recovery` includes the runs that its checkpoint lacks, before it has woken. */
  async info(id: string): Promise<ContextInfo> {
    const record = await this.get(id);
    if (record.state !== "asleep" || record.ledger.runs === 0) return infoOf(record);
    const checkpoint = await this.images.checkpointsOf(record).outline();
    const isOutdated = checkpoint && isStranded(checkpoint, record.language);
    const cause = isOutdated ? OTHER_BUILD : (record.lossCause ?? UNKNOWN_CAUSE);
    const savedRuns = checkpoint && !isOutdated ? checkpoint.runs : 0;
    const loss = rewind(structuredClone(record.ledger), savedRuns, { lostNames: [], notes: [] }, cause);
    return infoOf({ ...record, recovery: mergeRecoveries(record.recovery, loss) });
  }

  /** Waits for another tab's hold on a context to end, to call `onOwnerVanished` if need be. */
  watchOwner(id: string): void {
    if (this.owned.has(id) || this.#watched.has(id)) return;
    this.#watched.add(id);
    const check = async () => {
      await this.locks.whenFree(contextLock(id), this.tab.closing).finally(() => this.#watched.delete(id));
      const stored = await this.records.get(id);
      if (stored && stored.state !== "asleep" && !this.owned.has(id)) this.onOwnerVanished?.(await this.info(id));
    };
    check().catch(ignore);
  }

  newRecord(settings: ContextSettings): ContextRecord {
    return newRecord(settings, this.tab.tabId);
  }

  /** Resolves once its worker is up. With a `key` that an active context has, it gives that one instead. */
  create(settings: ContextSettings): Promise<Found> {
    return this.#findOrMake(settings, () => this.add(this.newRecord(settings)));
  }

  /** The new context shares the parent's checkpoint, and so wakes as the parent would. */
  fork({ record: parent, checkpoint }: ContextCopy, settings: ContextSettings): Promise<Found> {
    return this.#findOrMake(settings, async () => {
      const { workspace, executionCount, ledger, recovery, lossCause, pins, shellJson } = parent;
      const forkOf = [parent.id, ...(parent.forkOf ?? [])];
      const record = {
        ...this.newRecord(settings),
        forkOf,
        executionCount,
        ledger,
        recovery,
        lossCause,
        pins,
        shellJson,
      };
      return this.add(record, async (fence) => {
        if (record.workspace !== workspace) await this.workspaces.copyIfEmpty(workspace, record.workspace);
        if (checkpoint) await this.images.checkpointsOf(record, fence).put(checkpoint);
      });
    });
  }

  /** Stores a new record and starts its worker. If that fails, or the tab closes during `copy`, nothing is left of it. */
  add(record: ContextRecord, copy?: Copy): Promise<ContextRecord> {
    return this.#adds.track(this.#add(record, copy));
  }

  /** Resolves once no context is half made. */
  settled(): Promise<void> {
    return this.#adds.settled();
  }

  /** Unlike `Context.stop`, it is content with a context that is already gone. */
  async stop(id: string, ifUnusedSince?: number): Promise<void> {
    await this.router.send(id, { type: "stop", ifUnusedSince }).catch((error) => {
      if (!hasCode(error, "CONTEXT_NOT_FOUND")) throw error;
    });
  }

  async stopUnusedSince(time: number): Promise<void> {
    const unused = (await this.listed()).filter(({ lastUsed }) => lastUsed <= time);
    await Promise.all(unused.map(({ id }) => this.stop(id, time)));
  }

  /** Erases temporary contexts and half-made forks whose tab is gone. They are already hidden. */
  async stopOrphans(): Promise<void> {
    // In this order, so that a tab which opened in between is not taken for one that is gone.
    const stored = await this.records.list();
    const isHeld = await this.locks.survey();
    const isOrphan = ({ copyingTab, tabId = copyingTab }: Partial<ContextRecord> = {}) =>
      tabId && !isHeld(tabLock(tabId));
    // Its tab may have finished a fork just before it closed.
    const stopIfStill = async ({ id }: ContextRecord) => isOrphan(await this.records.get(id)) && this.stop(id);
    await Promise.all(stored.filter(isOrphan).map(stopIfStill));
  }

  async #findOrMake({ key, workspaceChoice }: ContextSettings, make: () => Promise<ContextRecord>): Promise<Found> {
    if (key === undefined) return { record: await make(), created: true };
    const findOrMake = async () => {
      const found = (await this.listed()).find((record) => record.key === key);
      if (!found) return { record: await make(), created: true };
      // A caller that names the workspace now wants it shared, whatever was said when the context was made.
      return { record: workspaceChoice === "named" ? { ...found, workspaceChoice } : found, created: false };
    };
    return this.locks.holding(`key:${key}`, findOrMake, this.tab.closing);
  }

  async #add(record: ContextRecord, copy: Copy | undefined): Promise<ContextRecord> {
    // Never the same twice, so that "newest first" has one meaning.
    this.#lastCreatedAt = record.createdAt = record.lastUsed = Math.max(record.createdAt, this.#lastCreatedAt + 1);
    await this.records.put(copy ? { ...record, copyingTab: this.tab.tabId } : record);
    try {
      if (copy) {
        // While this page is in the back/forward cache, another tab takes it for closed and erases the record.
        const fence: Fence = async (tx) => {
          if (!(await tx.get("contexts", record.id))) throw contextNotFound(record.id);
        };
        await copy(fence);
        await this.records.put(record, fence);
      }
      await this.router.send(record.id, { type: "start" });
      return record;
    } catch (error) {
      // An owner erases a context that fails to start, but this one may never have had an owner.
      this.images.release(record);
      await this.records.erase(record).catch(ignore);
      throw error;
    }
  }

  #isActive({ id, tabId, copyingTab }: ContextRecord, isHeld: (lock: string) => boolean): boolean {
    if (copyingTab !== undefined) return false;
    return this.owned.get(id)?.isActive ?? (tabId === undefined || isHeld(tabLock(tabId)));
  }

  #current(stored: ContextRecord, isHeld: (lock: string) => boolean): ContextRecord {
    const owned = this.owned.get(stored.id);
    if (owned) return owned.record;
    if (!isHeld(contextLock(stored.id))) return settleUnowned(stored);
    this.watchOwner(stored.id);
    return stored;
  }
}
