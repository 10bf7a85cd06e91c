import { deleteDB, type IDBPDatabase, type IDBPTransaction, type OpenDBCallbacks, openDB } from "idb";
import { ignore } from "../async/signals.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Database, Transaction } from "./database.js";
import type { Table } from "./records.js";

/** Entry n takes the schema from version n to n + 1. Never edit one that has been released. */
const migrations: ((db: IDBPDatabase) => void)[] = [
  (db) => {
    for (const table of ["contexts", "files", "sessions", "checkpoints", "images", "assets"])
      db.createObjectStore(table);
  },
];

const databaseName = (sandbox: string) => `sandtab:${sandbox}`;

/** `onLost` is told, in words that follow "because", when the connection is taken away for good. */
export async function openIndexedDb(sandbox: string, onLost: (reason: string) => void): Promise<Database> {
  let closed = false;
  const close = () => {
    closed = true;
    db.close();
  };
  const lose = (reason: string) => {
    close();
    onLost(reason);
  };
  const db = await connect(sandbox, {
    upgrade(upgrading, from) {
      for (const migrate of migrations.slice(from)) migrate(upgrading);
    },
    blocking: (_from, to) =>
      lose(to === null ? "it was deleted" : "a newer version opened it in another tab; reload this page"),
    terminated: () => lose("the browser cleared its storage"),
  });
  return {
    close,
    async transact(tables, mode, work) {
      if (closed) throw new SandboxError("SANDBOX_CLOSED", "The sandbox is closed");
      const tx = db.transaction(tables, mode, { durability: "relaxed" });
      tx.done.catch(ignore);
      try {
        const result = await work(adapt(tx as IDBPTransaction<unknown, Table[], "readwrite">));
        if (mode === "readwrite") await tx.done;
        return result;
      } catch (error) {
        // Requests in a transaction that the browser aborted fail with AbortError; the cause is on the transaction.
        const cause = tx.error ?? error;
        try {
          tx.abort();
        } catch {
          // It had already ended.
        }
        throw cause;
      }
    },
  };
}

async function connect(sandbox: string, callbacks: OpenDBCallbacks<unknown>): Promise<IDBPDatabase> {
  try {
    return await openDB(databaseName(sandbox), migrations.length, callbacks);
  } catch (cause) {
    const advice =
      (cause as Error).name === "VersionError"
        ? "A newer version of Sandtab stored it: reload this page."
        : "Pass persist: false to run without storage.";
    throw new SandboxError("STORAGE_FAILED", `IndexedDB could not be opened (${messageOf(cause)}). ${advice}`, {
      cause,
    });
  }
}

export function deleteIndexedDb(sandbox: string): Promise<void> {
  return deleteDB(databaseName(sandbox));
}

function adapt(tx: IDBPTransaction<unknown, Table[], "readwrite">): Transaction {
  return {
    get: (table, key) => tx.objectStore(table).get(key),
    list: (table, prefix, limit) => tx.objectStore(table).getAll(prefix ? startingWith(prefix) : undefined, limit),
    put: async (table, key, value) => void (await tx.objectStore(table).put(value, key)),
    delete: (table, key) => tx.objectStore(table).delete(key),
  };
}

function startingWith(prefix: string): IDBKeyRange {
  const next = prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
  return IDBKeyRange.bound(prefix, next, false, true);
}
