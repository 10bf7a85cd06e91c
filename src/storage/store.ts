import { delay } from "../async/timer.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Database, Transaction } from "./database.js";
import type { Table, Tables } from "./records.js";

/** The browser gives back the space of deleted Blobs a little after the transaction. */
const RECLAIM_WAITS_MS = [50, 250, 1000];

/** A database whose failures are SandboxErrors, and where durable data may push images out of a full disk. */
export class Store {
  constructor(private readonly db: Database) {}

  get<T extends Table>(table: T, key: string): Promise<Tables[T] | undefined> {
    return this.read([table], (tx) => tx.get(table, key));
  }

  list<T extends Table>(table: T, prefix?: string): Promise<Tables[T][]> {
    return this.read([table], (tx) => tx.list(table, prefix));
  }

  read<R>(tables: Table[], work: (tx: Transaction) => Promise<R>): Promise<R> {
    return this.db.transact(tables, "readonly", work).catch(explain);
  }

  /** For what can be made or fetched again. */
  write<R>(tables: Table[], work: (tx: Transaction) => Promise<R>): Promise<R> {
    return this.db.transact(tables, "readwrite", work).catch(explain);
  }

  /** For users' data, of about `bytes`. On a full disk it evicts images and runs `work` again. */
  async writeDurable<R>(tables: Table[], bytes: number, work: (tx: Transaction) => Promise<R>): Promise<R> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.db.transact(tables, "readwrite", work);
      } catch (error) {
        const wait = RECLAIM_WAITS_MS[attempt];
        if (!isDiskFull(error) || wait === undefined) explain(error);
        if (attempt === 0 && !(await this.#evictImages(bytes))) explain(error);
        await delay(wait);
      }
    }
  }

  close(): void {
    this.db.close();
  }

  /** Frees `bytes`, losing as few variables as it can. Where images could not make the room, it leaves them all. */
  #evictImages(bytes: number): Promise<boolean> {
    return this.write(["checkpoints", "images"], async (tx) => {
      const checkpoints = (await tx.list("checkpoints")).sort((a, b) => a.savedAt - b.savedAt);
      const images = (await tx.list("images")).map(({ id, data }) => ({ table: "images" as const, key: id, data }));
      const inUse = new Set(checkpoints.map(({ baseId }) => baseId));
      const candidates = [
        ...images.filter(({ key }) => !inUse.has(key)),
        ...checkpoints.map(({ contextId, data }) => ({ table: "checkpoints" as const, key: contextId, data })),
        ...images.filter(({ key }) => inUse.has(key)),
      ];
      let freed = 0;
      const count = candidates.findIndex(({ data }) => {
        freed += data.size;
        return freed >= bytes;
      });
      for (const { table, key } of candidates.slice(0, count + 1)) await tx.delete(table, key);
      return count >= 0;
    });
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
