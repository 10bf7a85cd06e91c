import { deleteDB, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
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

export interface DatabaseEvents {
  /** Another tab wants to delete or upgrade the database, and this connection has stepped aside for good. */
  displaced(reason: string): void;
  /** The browser dropped the database, as when a person clears site data. The next use starts an empty one. */
  cleared(): void;
}

export async function openIndexedDb(sandbox: string, events: DatabaseEvents): Promise<Database> {
  let connection: Promise<IDBPDatabase> | undefined;
  let closed = false;

  async function connect(): Promise<IDBPDatabase> {
    try {
      return await openDB(databaseName(sandbox), migrations.length, {
        upgrade(db, from) {
          for (const migrate of migrations.slice(from)) migrate(db);
        },
        blocking(_from, to) {
          close();
          events.displaced(
            to === null ? "it was deleted" : "a newer version opened it in another tab; reload this page",
          );
        },
        terminated() {
          connection = undefined;
          events.cleared();
        },
      });
    } catch (cause) {
      connection = undefined;
      const advice =
        (cause as Error).name === "VersionError"
          ? "It was stored by a newer version of Sandtab; reload this page."
          : "Pass persist: false to run without storage.";
      throw new SandboxError("STORAGE_FAILED", `IndexedDB could not be opened: ${messageOf(cause)} ${advice}`, {
        cause,
      });
    }
  }

  function close(): void {
    closed = true;
    connection?.then((db) => db.close(), ignore);
  }

  connection = connect();
  await connection;
  return {
    close,
    async transact(tables, mode, work) {
      if (closed) throw new SandboxError("SANDBOX_CLOSED", "The sandbox is closed");
      connection ??= connect();
      const tx = (await connection).transaction(tables, mode, { durability: "relaxed" });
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
