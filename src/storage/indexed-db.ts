import { deleteDB, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import { ignore } from "../async/signals.js";
import { delay } from "../async/timer.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import { type Database, isDiskFull, type Transaction } from "./database.js";
import { Journal } from "./journal.js";
import { migrations } from "./migrations.js";
import type { Table } from "./records.js";

const RECONNECT_WAITS_MS = [50, 250, 1000, 4000];

/** Rows that hold Blobs are slow to unpack, and each request's are unpacked in one task. */
const PAGE_ROWS = 200;

const databaseName = (sandbox: string) => `sandtab:${sandbox}`;

type RawTransaction = IDBPTransaction<unknown, Table[], "readwrite">;

/** `onLost` is told, in words that follow "because", when the database is taken away for good. */
export async function openIndexedDb(sandbox: string, onLost: (reason: string) => void): Promise<Database> {
  const database = new IndexedDb(sandbox, onLost);
  await database.connect().catch((error) => {
    database.close();
    throw error;
  });
  return database;
}

/** A browser may close the connection at any time. This one opens it again, and repeats what was cut short. */
class IndexedDb implements Database {
  #db: IDBPDatabase | undefined;
  #connecting: Promise<IDBPDatabase> | undefined;
  #hasConnected = false;
  readonly #closing = new AbortController();
  readonly #underWay = new Set<RawTransaction>();

  constructor(
    private readonly sandbox: string,
    private readonly onLost: (reason: string) => void,
  ) {
    // A transaction that a frozen tab leaves open would block every other tab. It is repeated after the thaw.
    const onFreeze = () => {
      for (const tx of this.#underWay) if (abort(tx)) this.#underWay.delete(tx);
    };
    document.addEventListener("freeze", onFreeze, { signal: this.#closing.signal });
  }

  async transact<R>(tables: Table[], mode: IDBTransactionMode, work: (tx: Transaction) => Promise<R>): Promise<R> {
    for (let triesLeft = 2; ; triesLeft--) {
      this.#closing.signal.throwIfAborted();
      const db = this.#db ?? (await this.connect());
      let tx: RawTransaction | undefined;
      try {
        tx = db.transaction(tables, mode as "readwrite", { durability: "relaxed" });
        tx.done.catch(ignore);
        this.#underWay.add(tx);
        const result = await work(adapt(tx));
        if (mode === "readwrite") await tx.done;
        return result;
      } catch (error) {
        // Requests in a transaction that the browser aborted fail with AbortError; the cause is on the transaction.
        const cause = tx?.error ?? error;
        const wasFrozen = tx !== undefined && !this.#underWay.has(tx);
        if (tx) abort(tx);
        const isClosed = !isOpen(db);
        if (isClosed && this.#db === db) this.#db = undefined;
        if (triesLeft === 0 || !(wasFrozen || isClosed)) throw cause;
      } finally {
        if (tx) this.#underWay.delete(tx);
      }
    }
  }

  /** Callers that come meanwhile share the attempt, and so keep their order. */
  connect(): Promise<IDBPDatabase> {
    this.#connecting ??= this.#open().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  close(): void {
    this.#closing.abort(new SandboxError("SANDBOX_CLOSED", "The sandbox is closed"));
    this.#db?.close();
  }

  async #open(wasFull = false): Promise<IDBPDatabase> {
    let upgrade: RawTransaction | undefined;
    const { signal } = this.#closing;
    const upgraded = "a newer version opened it in another tab; reload this page";
    try {
      const db = await openDB(databaseName(this.sandbox), migrations.length, {
        upgrade: (upgrading, from, _to, tx) => {
          tx.done.catch(ignore);
          if (this.#hasConnected) {
            tx.abort();
            this.#lose("the browser cleared its storage");
          } else {
            upgrade = tx as unknown as RawTransaction;
            migrate(upgrading, from, upgrade, wasFull).catch(() => abort(tx));
          }
        },
        blocking: (_from, to) => this.#lose(to === null ? "it was deleted" : upgraded),
        terminated: () => {
          if (this.#db !== db) return;
          this.#db = undefined;
          void this.#reconnect();
        },
      });
      this.#hasConnected = true;
      this.#db = db;
      if (signal.aborted) db.close();
      return db;
    } catch (cause) {
      if (!wasFull && isDiskFull(upgrade?.error)) return this.#open(true);
      const isNewer = (cause as Error).name === "VersionError";
      if (isNewer && this.#hasConnected) this.#lose(upgraded);
      signal.throwIfAborted();
      const advice = isNewer
        ? "A newer version of Sandtab stored it: reload this page."
        : "Pass persist: false to run without storage.";
      throw new SandboxError("STORAGE_FAILED", `IndexedDB could not be opened (${messageOf(cause)}). ${advice}`, {
        cause,
      });
    }
  }

  /** It finds out soon whether the storage was cleared. Opening fails for as long as the browser is clearing it. */
  async #reconnect(): Promise<void> {
    for (const wait of RECONNECT_WAITS_MS) {
      await delay(wait);
      if (this.#db || this.#closing.signal.aborted) return;
      await this.connect().catch(ignore);
    }
  }

  #lose(reason: string): void {
    this.close();
    this.onLost(reason);
  }
}

async function migrate(db: IDBPDatabase, from: number, tx: RawTransaction, wasFull: boolean): Promise<void> {
  const due = migrations.slice(from);
  for (const table of due.flatMap(({ newTables }) => newTables)) db.createObjectStore(table);
  // A new database has no rows to rewrite.
  if (from > 0) for (const { rewrite } of due) await rewrite?.(adapt(tx), wasFull);
}

/** The `close` event comes only after the transactions have failed, so this asks the connection itself. */
function isOpen(db: IDBPDatabase): boolean {
  try {
    db.transaction("contexts").done.catch(ignore);
    return true;
  } catch {
    return false;
  }
}

/** Returns false if the transaction had already ended, or had begun to commit. */
function abort(tx: Pick<RawTransaction, "abort">): boolean {
  try {
    tx.abort();
    return true;
  } catch {
    return false;
  }
}

export async function hasIndexedDb(sandbox: string): Promise<boolean> {
  return (await indexedDB.databases()).some(({ name }) => name === databaseName(sandbox));
}

export async function deleteIndexedDb(sandbox: string): Promise<void> {
  await deleteDB(databaseName(sandbox));
  new Journal(sandbox).clear();
}

function adapt(tx: RawTransaction): Transaction {
  return {
    get: (table, key) => tx.objectStore(table).get(key),
    list: (table, prefix, limit) => listInPages(tx, table, startingWith(prefix), limit),
    keys: (table, prefix, limit) => tx.objectStore(table).getAllKeys(startingWith(prefix), limit) as Promise<string[]>,
    put: async (table, key, value) => void (await tx.objectStore(table).put(value, key)),
    delete: (table, key) => tx.objectStore(table).delete(key),
  };
}

async function listInPages(
  tx: RawTransaction,
  table: Table,
  range: IDBKeyRange | undefined,
  limit = Infinity,
): Promise<never[]> {
  const store = tx.objectStore(table);
  const page = await store.getAll(range, Math.min(limit, PAGE_ROWS));
  if (page.length < PAGE_ROWS || limit === PAGE_ROWS) return page as never[];
  const last = (await store.getAllKeys(range, PAGE_ROWS)).at(-1);
  const rest = range ? IDBKeyRange.bound(last, range.upper, true, true) : IDBKeyRange.lowerBound(last, true);
  return page.concat(await listInPages(tx, table, rest, limit - PAGE_ROWS)) as never[];
}

function startingWith(prefix: string | undefined): IDBKeyRange | undefined {
  if (!prefix) return undefined;
  const next = prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
  return IDBKeyRange.bound(prefix, next, false, true);
}
