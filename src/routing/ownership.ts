import { Pending } from "../async/pending.js";
import { SharedWork } from "../async/shared-work.js";
import { ignore, onAbort } from "../async/signals.js";
import type { LiveContext } from "../context/live-context.js";
import { contextNotFound } from "../context/record.js";
import type { ContextRecords } from "../storage/context-records.js";
import type { ContextRecord } from "../storage/records.js";
import type { Bus } from "../tabs/bus.js";
import { contextLock, type Locks, type Release } from "../tabs/locks.js";
import { PING_MS, PINGS_UNTIL_SILENT } from "../tabs/peers.js";
import type { Presence } from "../tabs/presence.js";

/** Brings a stored context to life. It calls `retire` to give the context up, once `stored` has resolved. */
export type OpenContext = (record: ContextRecord, retire: (stored: Promise<unknown>) => void) => LiveContext;

/**
 * Which tab runs a context: the one that holds its lock. A tab takes the lock to act on a context and gives it up once
 * the context sleeps, so the next caller anywhere can wake it. From an owner that does not answer, the lock is taken.
 */
export class Ownership {
  readonly owned = new Map<string, LiveContext>();
  /** Contexts whose lock this tab holds while it loads them or stores their last changes. */
  readonly #inTransit = new Set<string>();
  readonly #searches = new SharedWork<LiveContext | string>();
  readonly #releases = new Pending();

  constructor(
    private readonly presence: Presence,
    private readonly locks: Locks,
    private readonly bus: Bus,
    private readonly records: ContextRecords,
    private readonly open: OpenContext,
    private readonly closing: AbortSignal,
  ) {
    bus.on("whoOwns", ({ contextId }) => {
      if (presence.thawed) return;
      if (this.owned.has(contextId)) this.#announce(contextId);
      else if (this.#inTransit.has(contextId)) bus.send("inTransit", { contextId });
    });
    presence.on("leave", () => {
      for (const context of this.owned.values()) context.abandon();
    });
  }

  /** Gives the context itself, now owned here, or the id of the tab that owns it. */
  locate(id: string, ownerWasSilent: boolean): Promise<LiveContext | string> {
    return this.#searches.join(id, async () => {
      await this.presence.returned;
      const lost = new AbortController();
      const options = { onLost: () => lost.abort() };
      const found =
        (await this.locks.tryAcquire(contextLock(id), options)) ??
        (await this.#waitForOwnerOrLock(id, ownerWasSilent ? 1 : PINGS_UNTIL_SILENT, options));
      if (typeof found === "string") return found;
      const release = found ?? (await this.locks.acquire(contextLock(id), { ...options, steal: true }));
      return this.#adopt(id, release, !found, lost.signal);
    });
  }

  async close(save: boolean): Promise<void> {
    await Promise.allSettled([...this.owned.values()].map((context) => context.close(save)));
    await this.#releases.settled();
  }

  /** Gives undefined if whoever holds the lock has let `patience` questions in a row go unanswered. */
  #waitForOwnerOrLock(
    id: string,
    patience: number,
    options: { onLost(): void },
  ): Promise<Release | string | undefined> {
    const { bus, locks, closing } = this;
    const waiting = new AbortController();
    const { signal } = waiting;
    return new Promise<Release | string | undefined>((resolve, reject) => {
      const finish = (found?: Release | string) => {
        waiting.abort();
        resolve(found);
      };
      let unanswered = 0;
      const ask = () => {
        if (this.#inTransit.has(id)) return;
        if (unanswered++ < patience) bus.send("whoOwns", { contextId: id });
        else finish();
      };
      const repeat = setInterval(ask, PING_MS);
      const cleanUps = [
        () => clearInterval(repeat),
        onAbort(closing, () => reject(closing.reason)),
        bus.on("owner", ({ contextId, tab }) => contextId === id && finish(tab)),
        bus.on("inTransit", ({ contextId }) => {
          if (contextId === id) unanswered = 0;
        }),
      ];
      for (const cleanUp of cleanUps) onAbort(signal, cleanUp);
      // The lock can be granted in the same moment as an answer comes.
      locks
        .acquire(contextLock(id), { ...options, signal })
        .then((release) => (signal.aborted ? release() : finish(release)), ignore);
      ask();
    }).finally(() => waiting.abort());
  }

  async #adopt(id: string, release: Release, isStolen: boolean, lost: AbortSignal): Promise<LiveContext> {
    const letGo = () => release().finally(() => this.#inTransit.delete(id));
    this.#inTransit.add(id);
    // Others who were about to take the lock by force must hear that its holder answers now.
    if (isStolen) this.bus.send("inTransit", { contextId: id });
    try {
      const record = await (isStolen ? this.records.takeOver(id) : this.records.get(id));
      this.closing.throwIfAborted();
      if (!record) throw contextNotFound(id);
      const context = this.open(record, (stored) => {
        this.owned.delete(id);
        this.#inTransit.add(id);
        void this.#releases.track(stored.then(letGo));
      });
      this.#inTransit.delete(id);
      this.owned.set(id, context);
      this.#announce(id);
      onAbort(lost, () => context.abandon());
      return context;
    } catch (error) {
      await letGo();
      throw error;
    }
  }

  #announce(contextId: string): void {
    this.bus.send("owner", { contextId, tab: this.presence.tabId });
  }
}
