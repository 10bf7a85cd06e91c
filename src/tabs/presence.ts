import { Emitter } from "../async/emitter.js";
import { type Locks, type Release, tabLock } from "./locks.js";

/**
 * Shows the other tabs that this one is there, by holding a lock in its name.
 *
 * The Web Locks standard does not say what the back/forward cache does to a held lock, so a page cannot know on its
 * return whether it still has one. A page that enters the cache therefore leaves as if it had closed: it emits "leave",
 * on which everything gives up its locks, and it takes its own again when it is shown.
 */
export class Presence extends Emitter<{ leave: undefined }> {
  /** Pending while the page is in the cache. */
  returned: Promise<void> | undefined;
  #release: Release | undefined;

  constructor(
    readonly tabId: string,
    private readonly locks: Locks,
  ) {
    super();
  }

  async enter(): Promise<void> {
    this.#release = await this.locks.acquire(tabLock(this.tabId));
  }

  /** Only a sandbox that other tabs share needs this. */
  leaveWhileCached(until: AbortSignal): void {
    const onHide = ({ persisted }: PageTransitionEvent) => {
      if (!persisted) return;
      const shown = new Promise((resolve) => addEventListener("pageshow", resolve, { once: true, signal: until }));
      this.returned = shown.then(() => this.enter());
      this.emit("leave", undefined);
      void this.close();
    };
    addEventListener("pagehide", onHide, { signal: until });
  }

  async close(): Promise<void> {
    const release = this.#release;
    this.#release = undefined;
    await release?.();
  }
}
