import { ignore } from "../async/signals.js";
import { delay } from "../async/timer.js";
import { SandboxError } from "../protocol/errors.js";
import { type Exchange, Link } from "../protocol/link.js";
import type { Bus } from "./bus.js";
import { type Locks, tabLock } from "./locks.js";

/** A tab's last messages can arrive a little after its lock is free. */
const LAST_WORDS_MS = 100;

/** Links to the other tabs. A call to one that closes or dies rejects with SANDBOX_CLOSED. */
export class Peers {
  readonly #links = new Map<string, Link>();
  readonly #closing = new AbortController();

  /** The caller holds the lock `tabLock(self)` for as long as this is open. */
  constructor(
    readonly self: string,
    private readonly bus: Bus,
    private readonly locks: Locks,
    private readonly serve: (request: unknown, exchange: Required<Exchange>) => unknown,
  ) {
    bus.on("link", ({ from, to, message }) => to === self && this.link(from).receive(message));
  }

  link(tab: string): Link {
    const known = this.#links.get(tab);
    if (known) return known;
    const link = new Link((message) => this.bus.send("link", { from: this.self, to: tab, message }), this.serve);
    this.#links.set(tab, link);
    void this.locks
      .whenFree(tabLock(tab), this.#closing.signal)
      .then(() => delay(LAST_WORDS_MS), ignore)
      .then(() => {
        this.#links.delete(tab);
        link.close(new SandboxError("SANDBOX_CLOSED", "The sandbox is closed"));
      });
    return link;
  }

  close(): void {
    this.#closing.abort();
  }
}
