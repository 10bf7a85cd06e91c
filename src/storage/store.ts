import { Queue } from "../async/queue.js";
import { ignore } from "../async/signals.js";
import { delay } from "../async/timer.js";
import type { Eviction } from "../protocol/api.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import { type Database, isDiskFull, type Transaction } from "./database.js";
import { withOutlines } from "./outlines.js";
import type { Table, Tables } from "./records.js";

/** The browser gives back the space of deleted Blobs a little after the transaction. */
const RECLAIM_WAITS_MS = [50, 250, 1000, 2000, 4000];
/** A read that fails is tried again after each of these, since browsers have passing errors. */
const READ_WAITS_MS = [20, 200];

/** What a store needs of its sandbox's tabs when the disk is full. */
export interface FullDisk {
  /** That of this tab's Python, whose files can be downloaded again. */
  build: string;
  /** The ids of the rows whose Blobs this tab has been given. The store keeps it up to date. */
  heldHere: Set<string>;
  /** The same for all tabs. */
  held(): Promise<Set<string>>;
  announce(eviction: Eviction): void;
}

type Work<R> = (tx: Transaction) => Promise<R>;

/** A database whose failures are SandboxErrors, and where what matters more pushes the rest out of a full disk. */
export class Store {
  readonly #db: Database;
  /** Refused writes, and those that came after them, which must neither overtake them nor take the room made for them. */
  readonly #waiting = new Queue();
  /** Something was evicted and the write still failed. No more is, until some write shows that there is room. */
  #evictedInVain = false;

  /** Without `fullDisk` it evicts nothing. */
  constructor(
    db: Database,
    private readonly fullDisk?: FullDisk,
  ) {
    this.#db = withOutlines(db, fullDisk?.heldHere ?? new Set());
  }

  get<T extends Table>(table: T, key: string): Promise<Tables[T] | undefined> {
    return this.read([table], (tx) => tx.get(table, key));
  }

  list<T extends Table>(table: T, prefix?: string): Promise<Tables[T][]> {
    return this.read([table], (tx) => tx.list(table, prefix));
  }

  async read<R>(tables: Table[], work: Work<R>): Promise<R> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#db.transact(tables, "readonly", work);
      } catch (error) {
        await delay((error instanceof SandboxError ? undefined : READ_WAITS_MS[attempt]) ?? explain(error));
      }
    }
  }

  /** For deletions, and for what can be made or fetched again. It evicts nothing. */
  write<R>(tables: Table[], work: Work<R>): Promise<R> {
    return this.#write(tables, 0, work, false).catch(explain);
  }

  /** For a context's record or checkpoint, of about `bytes`. It may evict downloads, but no other context's variables. */
  writeState<R>(tables: Table[], bytes: number, work: Work<R>): Promise<R> {
    return this.#write(tables, bytes, work, false).catch(explain);
  }

  /** For users' files and sessions, of about `bytes`. It may evict checkpoints too, where that makes the room. */
  writeDurable<R>(tables: Table[], bytes: number, work: Work<R>): Promise<R> {
    return this.#write(tables, bytes, work, true).catch(explain);
  }

  close(): void {
    this.#db.close();
  }

  async #write<R>(tables: Table[], bytes: number, work: Work<R>, outranksVariables: boolean): Promise<R> {
    const attempt = async () => {
      const result = await this.#db.transact(tables, "readwrite", work);
      if (bytes > 0) this.#evictedInVain = false;
      return result;
    };
    const recover = (error: unknown) => this.#retryWithRoom(error, attempt, bytes, outranksVariables);
    if (this.#waiting.size > 0) return this.#waiting.add(() => attempt().catch(recover));
    return attempt().catch((error) => this.#waiting.add(() => recover(error)));
  }

  async #retryWithRoom<R>(
    refusal: unknown,
    attempt: () => Promise<R>,
    bytes: number,
    outranksVariables: boolean,
  ): Promise<R> {
    const { fullDisk } = this;
    if (!isDiskFull(refusal) || !fullDisk || bytes === 0 || this.#evictedInVain) throw refusal;
    const onEvicted = (eviction: Eviction) => {
      this.#evictedInVain = true;
      fullDisk.announce(eviction);
    };
    const request = { bytes, outranksVariables, build: fullDisk.build, held: () => fullDisk.held(), onEvicted };
    await this.#recount();
    const mayFit = await import("./eviction.js").then(({ makeRoom }) => makeRoom(this.#db, request)).catch(ignore);
    if (!mayFit) throw refusal;
    for (const wait of this.#evictedInVain ? RECLAIM_WAITS_MS : [0]) {
      await delay(wait);
      await this.#recount();
      try {
        return await attempt();
      } catch (error) {
        if (!isDiskFull(error)) throw error;
      }
    }
    throw refusal;
  }

  /**
   * A private window in Chromium counts its usage when next asked after a commit. If a write is the one to ask, that
   * write is counted twice, and stays counted after it is refused. So this commits, and then asks.
   */
  async #recount(): Promise<void> {
    await this.#db.transact(["contexts"], "readwrite", (tx) => tx.delete("contexts", "")).catch(ignore);
    await navigator.storage?.estimate?.().catch(ignore);
  }
}

function explain(cause: unknown): never {
  if (cause instanceof SandboxError) throw cause;
  throw new SandboxError("STORAGE_FAILED", describe(cause), { cause });
}

function describe(cause: unknown): string {
  if (isDiskFull(cause)) return "The browser's storage for this site is full. Delete files or contexts to make room.";
  const message = `The browser's storage failed: ${messageOf(cause)}`;
  return message.includes("Error preparing Blob")
    ? `${message}. Safari stores no files in a private window: use an ordinary one, or persist: false.`
    : message;
}
