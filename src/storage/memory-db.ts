import { Queue } from "../async/queue.js";
import type { Database, Transaction } from "./database.js";
import type { Table } from "./records.js";

/** For `persist: false`. Values are cloned on the way in and out, as IndexedDB does. */
export function openMemoryDb(): Database {
  const tables = new Map<Table, Map<string, unknown>>();
  const queue = new Queue();

  function rows(table: Table): Map<string, unknown> {
    const found = tables.get(table) ?? new Map<string, unknown>();
    tables.set(table, found);
    return found;
  }

  function set(table: Table, key: string, value: unknown): void {
    if (value === undefined) rows(table).delete(key);
    else rows(table).set(key, value);
  }

  async function transact<R>(work: (tx: Transaction) => Promise<R>): Promise<R> {
    const undo: Parameters<typeof set>[] = [];
    const change = async (table: Table, key: string, value?: unknown) => {
      undo.push([table, key, rows(table).get(key)]);
      set(table, key, structuredClone(value));
    };
    const get = (table: Table, key: string) => structuredClone(rows(table).get(key)) as never;
    const keys = (table: Table, prefix = "") => [...rows(table).keys()].filter((key) => key.startsWith(prefix)).sort();
    try {
      return await work({
        get: async (table, key) => get(table, key),
        list: async (table, prefix, limit) =>
          keys(table, prefix)
            .slice(0, limit)
            .map((key) => get(table, key)),
        keys: async (table, prefix) => keys(table, prefix),
        put: change,
        delete: change,
      });
    } catch (error) {
      for (const earlier of undo.reverse()) set(...earlier);
      throw error;
    }
  }

  return {
    transact: (_tables, _mode, work) => queue.add(() => transact(work)),
    close: () => tables.clear(),
  };
}
