import { Emitter } from "../async/emitter.js";
import { languages } from "../languages.js";
import { buildLock, type Locks, type Release, tabLock } from "./locks.js";

/**
 * Shows the other tabs that this one is there, by holding a lock in its name, and one in its build's.
 *
 * The Web Locks standard does not say what the back/forward cache does to a held lock, so a page cannot know on its
 * return whether it still has one. A page that enters the cache therefore leaves as if it had closed: it emits "leave",
 * on which everything gives up its locks, and it takes its own again when it is shown.
 */
export class Presence extends Emitter<{ leave: undefined }> {
  /** Pending while the page is in the cache. */
  returned: Promise<void> | undefined;
  /**
   * Set while the page is frozen. Chromium still gives such a page the other tabs' messages, although its workers and
   * its storage stand still. It must not answer them, or they would wait for it.
   */
  thawed: Promise<unknown> | undefined;
  #releases: Release[] = [];

  constructor(
    readonly tabId: string,
    private readonly locks: Locks,
  ) {
    super();
  }

  async enter(): Promise<void> {
    this.#releases = await Promise.all([
      this.locks.acquire(tabLock(this.tabId)),
      this.locks.acquire(buildLock(languages.python.build), { mode: "shared" }),
    ]);
  }

  /** Follows the page into the cache and into a freeze. Only a sandbox that other tabs share needs this. */
  followPage(until: AbortSignal): void {
    const onHide = ({ persisted }: PageTransitionEvent) => {
      if (!persisted) return;
      const shown = new Promise((resolve) => addEventListener("pageshow", resolve, { once: true, signal: until }));
      this.returned = shown.then(() => this.enter());
      this.emit("leave", undefined);
      void this.close();
    };
    const onFreeze = () => {
      this.thawed = new Promise((resolve) =>
        document.addEventListener("resume", resolve, { once: true, signal: until }),
      );
      void this.thawed.then(() => {
        this.thawed = undefined;
      });
    };
    addEventListener("pagehide", onHide, { signal: until });
    document.addEventListener("freeze", onFreeze, { signal: until });
  }

  async close(): Promise<void> {
    await Promise.all(this.#releases.splice(0).map((release) => release()));
  }
}
