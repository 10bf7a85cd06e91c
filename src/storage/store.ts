import { delay } from "../async/timer.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Database, Transaction } from "./database.js";
import { EVICTABLE_TABLES, type Evictable, estimateFreeBytes, evict, listEvictable, planEviction } from "./eviction.js";
import type { Table, Tables } from "./records.js";

/** The browser gives back the space of deleted Blobs a little after the transaction. */
const RECLAIM_WAITS_MS = [50, 250, 1000];
/** A read that fails is tried again after each of these, since browsers have passing errors. */
const READ_WAITS_MS = [20, 200];

type Work<R> = (tx: Transaction) => Promise<R>;

/** A database whose failures are SandboxErrors, and where what matters more pushes the rest out of a full disk. */
export class Store {
  /** Checkpoints were evicted and the write still failed. No more are, until some write shows that there is room. */
  #evictedInVain = false;

  constructor(private readonly db: Database) {}

  get<T extends Table>(table: T, key: string): Promise<Tables[T] | undefined> {
    return this.read([table], (tx) => tx.get(table, key));
  }

  list<T extends Table>(table: T, prefix?: string): Promise<Tables[T][]> {
    return this.read([table], (tx) => tx.list(table, prefix));
  }

  async read<R>(tables: Table[], work: Work<R>): Promise<R> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.db.transact(tables, "readonly", work);
      } catch (error) {
        await delay((error instanceof SandboxError ? undefined : READ_WAITS_MS[attempt]) ?? explain(error));
      }
    }
  }

  /** For deletions, and for what can be made or fetched again. It evicts nothing. */
  write<R>(tables: Table[], work: Work<R>): Promise<R> {
    return this.db.transact(tables, "readwrite", work).catch(explain);
  }

  /** For a context's record or checkpoint, of about `bytes`. It may evict downloads, but no other context's variables. */
  writeState<R>(tables: Table[], bytes: number, work: Work<R>): Promise<R> {
    return this.#writeMakingRoom(tables, bytes, work, false).catch(explain);
  }

  /** For users' files and sessions, of about `bytes`. It may evict checkpoints too, where that makes the room. */
  writeDurable<R>(tables: Table[], bytes: number, work: Work<R>): Promise<R> {
    return this.#writeMakingRoom(tables, bytes, work, true).catch(explain);
  }

  close(): void {
    this.db.close();
  }

  async #writeMakingRoom<R>(tables: Table[], bytes: number, work: Work<R>, outranksVariables: boolean): Promise<R> {
    let steps: Evictable[][] | undefined;
    for (let waits: number[] = []; ; ) {
      try {
        const result = await this.db.transact(tables, "readwrite", work);
        if (bytes > 0) this.#evictedInVain = false;
        return result;
      } catch (error) {
        if (!isDiskFull(error)) throw error;
        if (waits.length === 0) {
          steps ??= await this.#planEviction(bytes, outranksVariables && !this.#evictedInVain);
          const step = steps.shift();
          if (!step) throw error;
          this.#evictedInVain ||= step.some((it) => it.holdsVariables);
          await this.write(EVICTABLE_TABLES, (tx) => Promise.all(step.map((it) => evict(tx, it))));
          waits = [...RECLAIM_WAITS_MS];
        }
        await delay(waits.shift() ?? 0);
      }
    }
  }

  async #planEviction(bytes: number, variablesMayGo: boolean): Promise<Evictable[][]> {
    const [all, freeBytes] = await Promise.all([this.read(EVICTABLE_TABLES, listEvictable), estimateFreeBytes()]);
    return planEviction(variablesMayGo ? all : all.filter((it) => !it.holdsVariables), bytes, freeBytes);
  }
}

function isDiskFull(error: unknown): boolean {
  return (error as Error | null)?.name === "QuotaExceededError";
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
