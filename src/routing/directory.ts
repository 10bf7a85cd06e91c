import type { Environment } from "../api/environment.js";
import type { ContextSettings } from "../api/options.js";
import { Pending } from "../async/pending.js";
import { contextNotFound, newRecord, settleUnowned } from "../context/record.js";
import { hasCode } from "../protocol/errors.js";
import type { Checkpoint, ContextRecord } from "../storage/records.js";
import { contextLock, tabLock } from "../tabs/locks.js";
import type { ContextCopy } from "./commands.js";
import type { Router } from "./router.js";

export interface Found {
  record: ContextRecord;
  /** By this call, as opposed to found by its key or id. */
  created: boolean;
}

/** Makes, finds and ends contexts, whichever tab they are in. */
export class Directory {
  readonly #adds = new Pending();
  #lastCreatedAt = 0;

  constructor(
    private readonly env: Environment,
    private readonly router: Router,
  ) {}

  /** Newest first, those behind sessions included. */
  async all(): Promise<ContextRecord[]> {
    const { locks, store } = this.env;
    const [isHeld, stored] = await Promise.all([locks.survey(), store.list("contexts")]);
    const active = stored.filter((record) => this.#isActive(record, isHeld));
    return active.map((record) => this.#current(record, isHeld)).sort((a, b) => b.createdAt - a.createdAt);
  }

  async listed(): Promise<ContextRecord[]> {
    return (await this.all()).filter(({ sessionId }) => sessionId === undefined);
  }

  async get(id: string): Promise<ContextRecord> {
    const { locks, store } = this.env;
    const owned = this.router.ownership.owned.get(id);
    const [isHeld, stored] = owned?.isActive
      ? [() => true, owned.record]
      : await Promise.all([locks.survey(), store.get("contexts", id)]);
    if (!stored || stored.sessionId !== undefined || !this.#isActive(stored, isHeld)) throw contextNotFound(id);
    return this.#current(stored, isHeld);
  }

  /** Resolves once its worker is up. With a `key` that an active context has, it gives that one instead. */
  create(settings: ContextSettings): Promise<Found> {
    return this.#findOrMake(settings, () => this.add(newRecord(settings, this.env.tabId)));
  }

  /** The new context shares the parent's checkpoint, and so wakes as the parent would. */
  fork({ record: parent, checkpoint }: ContextCopy, settings: ContextSettings): Promise<Found> {
    return this.#findOrMake(settings, async () => {
      const { workspace, executionCount, ledger, recovery, lossCause } = parent;
      const record = { ...newRecord(settings, this.env.tabId), executionCount, ledger, recovery, lossCause };
      if (record.workspace !== workspace) await this.env.workspaces.copyIfEmpty(workspace, record.workspace);
      return this.add(record, checkpoint && { ...checkpoint, contextId: record.id });
    });
  }

  /** Stores a new record and starts its worker. If that fails, nothing is left of it. */
  add(record: ContextRecord, checkpoint?: Checkpoint): Promise<ContextRecord> {
    return this.#adds.track(this.#add(record, checkpoint));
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

  /** Erases temporary contexts whose tab is gone. They are already hidden. */
  async stopOrphans(): Promise<void> {
    const { locks, store } = this.env;
    // In this order, so that a tab which opened in between is not taken for one that is gone.
    const stored = await store.list("contexts");
    const isHeld = await locks.survey();
    const ended = stored.filter(({ tabId }) => tabId && !isHeld(tabLock(tabId)));
    await Promise.all(ended.map(({ id }) => this.stop(id)));
  }

  async #findOrMake({ key }: ContextSettings, make: () => Promise<ContextRecord>): Promise<Found> {
    if (key === undefined) return { record: await make(), created: true };
    const findOrMake = async () => {
      const found = (await this.listed()).find((record) => record.key === key);
      return found ? { record: found, created: false } : { record: await make(), created: true };
    };
    return this.env.locks.holding(`key:${key}`, findOrMake, this.env.closing);
  }

  async #add(record: ContextRecord, checkpoint: Checkpoint | undefined): Promise<ContextRecord> {
    const { store, images } = this.env;
    // Never the same twice, so that "newest first" has one meaning.
    this.#lastCreatedAt = record.createdAt = record.lastUsed = Math.max(record.createdAt, this.#lastCreatedAt + 1);
    await store.writeDurable(["contexts"], 0, (tx) => tx.put("contexts", record.id, record));
    try {
      if (checkpoint) await images.putCheckpoint(checkpoint, undefined, record.tabId !== undefined);
      await this.router.send(record.id, { type: "start" });
      return record;
    } catch (error) {
      // An owner erases a context that fails to start, but this one may never have had an owner.
      const erased = store.write(["contexts"], (tx) => tx.delete("contexts", record.id));
      await Promise.allSettled([erased, images.dropCheckpoint(record.id)]);
      throw error;
    }
  }

  #isActive({ id, tabId }: ContextRecord, isHeld: (lock: string) => boolean): boolean {
    return this.router.ownership.owned.get(id)?.isActive ?? (tabId === undefined || isHeld(tabLock(tabId)));
  }

  #current(stored: ContextRecord, isHeld: (lock: string) => boolean): ContextRecord {
    return (
      this.router.ownership.owned.get(stored.id)?.record ??
      (isHeld(contextLock(stored.id)) ? stored : settleUnowned(stored))
    );
  }
}
