import type { Environment } from "../api/environment.js";
import { Pending } from "../async/pending.js";
import { SharedWork } from "../async/shared-work.js";
import { ignore, onAbort } from "../async/signals.js";
import { LiveContext } from "../context/live-context.js";
import { contextNotFound } from "../context/record.js";
import { contextLock, type Release } from "../tabs/locks.js";

/**
 * Which tab runs a context: the one that holds its lock. A tab takes the lock to act on a context and gives it up once
 * the context sleeps, so there is never a second worker, and the next caller anywhere can wake it.
 */
export class Ownership {
  readonly owned = new Map<string, LiveContext>();
  readonly #searches = new SharedWork<LiveContext | string>();
  readonly #releases = new Pending();

  constructor(
    private readonly env: Environment,
    private readonly isWanted: (id: string) => boolean,
  ) {
    env.bus.on("whoOwns", ({ contextId }) => this.owned.has(contextId) && this.#announce(contextId));
  }

  /** The context itself, now owned here, or the id of the tab that owns it. */
  locate(id: string): Promise<LiveContext | string> {
    return this.#searches.join(id, async () => {
      const found = (await this.env.locks.tryAcquire(contextLock(id))) ?? (await this.#waitForOwnerOrLock(id));
      return typeof found === "string" ? found : this.#adopt(id, found);
    });
  }

  async close(save: boolean): Promise<void> {
    await Promise.allSettled([...this.owned.values()].map((context) => context.close(save)));
    await this.#releases.settled();
  }

  #waitForOwnerOrLock(id: string): Promise<Release | string> {
    const { bus, locks, closing } = this.env;
    const waiting = new AbortController();
    return new Promise<Release | string>((resolve, reject) => {
      const subscriptions = [
        onAbort(closing, () => reject(closing.reason)),
        bus.on("owner", ({ contextId, tab }) => {
          if (contextId !== id) return;
          waiting.abort();
          resolve(tab);
        }),
      ];
      onAbort(waiting.signal, () => {
        for (const unsubscribe of subscriptions) unsubscribe();
      });
      // The lock can be granted in the same moment as an answer comes.
      locks
        .acquire(contextLock(id), waiting.signal)
        .then((release) => (waiting.signal.aborted ? release() : resolve(release)), ignore);
      bus.send("whoOwns", { contextId: id });
    }).finally(() => waiting.abort());
  }

  async #adopt(id: string, release: Release): Promise<LiveContext> {
    try {
      const record = await this.env.store.get("contexts", id);
      this.env.closing.throwIfAborted();
      if (!record) throw contextNotFound(id);
      const context = new LiveContext(this.env, record, {
        isWanted: () => this.isWanted(id),
        retire: (stored) => {
          this.owned.delete(id);
          void this.#releases.track(stored.then(release));
        },
      });
      this.owned.set(id, context);
      this.#announce(id);
      return context;
    } catch (error) {
      await release();
      throw error;
    }
  }

  #announce(contextId: string): void {
    this.env.bus.send("owner", { contextId, tab: this.env.tabId });
  }
}
