import { ignore } from "../async/signals.js";
import { delay } from "../async/timer.js";
import { SandboxError } from "../protocol/errors.js";
import { type Exchange, Link } from "../protocol/link.js";
import type { Bus } from "./bus.js";
import { type Locks, tabLock } from "./locks.js";
import type { Presence } from "./presence.js";

/** A tab's last messages can arrive a little after its lock is free. */
const LAST_WORDS_MS = 100;
export const PING_MS = 1000;
/** Pings are counted, not timed, so a tab that was frozen itself does not blame the others. */
export const PINGS_UNTIL_SILENT = 4;

/** The other tab is still open but does not answer, as when the browser has frozen it. */
export class TabSilent extends SandboxError {
  constructor() {
    super("SANDBOX_CLOSED", "The other tab does not answer");
  }
}

interface Peer {
  link: Link;
  calls: number;
  missedPings: number;
  pinger?: ReturnType<typeof setInterval>;
}

/** Links to the other tabs. A call to one that closes, dies or falls silent rejects with SANDBOX_CLOSED. */
export class Peers {
  /** Answers the other tabs' calls. A ping is an empty request, and any answer to it will do, an error included. */
  serve: (request: unknown, exchange: Required<Exchange>) => unknown = ignore;
  readonly #peers = new Map<string, Peer>();
  readonly #closing = new AbortController();

  constructor(
    private readonly presence: Presence,
    private readonly bus: Bus,
    private readonly locks: Locks,
  ) {
    bus.on("link", ({ from, to, message }) => {
      if (to !== presence.tabId) return;
      const peer = this.#peer(from);
      peer.missedPings = 0;
      if (presence.thawed) void presence.thawed.then(() => peer.link.receive(message));
      else peer.link.receive(message);
    });
    // The other tabs take this one for closed, and will not answer what it has asked.
    presence.on("leave", () => {
      for (const { link } of this.#peers.values()) link.dropCalls(closed());
    });
  }

  async call(tab: string, request: unknown, exchange: Exchange): Promise<unknown> {
    const peer = this.#peer(tab);
    if (peer.calls++ === 0) {
      peer.missedPings = 0;
      peer.pinger = setInterval(() => {
        if (peer.missedPings++ < PINGS_UNTIL_SILENT) peer.link.call({}).catch(ignore);
        else peer.link.dropCalls(new TabSilent());
      }, PING_MS);
    }
    try {
      return await peer.link.call(request, exchange);
    } finally {
      if (--peer.calls === 0) clearInterval(peer.pinger);
    }
  }

  close(): void {
    this.#closing.abort();
  }

  #peer(tab: string): Peer {
    const known = this.#peers.get(tab);
    if (known) return known;
    const link = new Link(
      (message) => this.bus.send("link", { from: this.presence.tabId, to: tab, message }),
      (request, exchange) => this.serve(request, exchange),
    );
    const peer = { link, calls: 0, missedPings: 0 };
    this.#peers.set(tab, peer);
    void this.locks
      .whenFree(tabLock(tab), this.#closing.signal)
      .then(() => delay(LAST_WORDS_MS), ignore)
      .then(() => {
        this.#peers.delete(tab);
        link.close(closed());
      });
    return peer;
  }
}

function closed(): SandboxError {
  return new SandboxError("SANDBOX_CLOSED", "The sandbox is closed");
}
