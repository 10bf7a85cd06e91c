import { Queue } from "../async/queue.js";
import type { Database, Transaction } from "./database.js";
import type { Table } from "./records.js";

/** For `persist: false`. Values are cloned on the way in and out, as IndexedDB does. */
export function openMemoryDb(): Database {
  const tables = new Map<Table, Map<string, unknown>>();
  /** Each table's keys, put in order when a range is next asked for. Deleted ones stay until they outnumber the rest. */
  const indexes = new Map<Table, { keys: string[]; listed: Set<string>; isSorted: boolean }>();
  const queue = new Queue();

  function rows(table: Table): Map<string, unknown> {
    const found = tables.get(table) ?? new Map<string, unknown>();
    tables.set(table, found);
    return found;
  }

  function set(table: Table, key: string, value: unknown): void {
    if (value === undefined) rows(table).delete(key);
    else rows(table).set(key, value);
    const index = indexes.get(table);
    if (!index) return;
    if (index.keys.length > 2 * rows(table).size) indexes.delete(table);
    else if (!index.listed.has(key)) {
      index.listed.add(key);
      index.keys.push(key);
      index.isSorted = false;
    }
  }

  function keys(table: Table, prefix = "", limit = Infinity): string[] {
    const present = rows(table);
    const index = indexes.get(table) ?? { keys: [...present.keys()], listed: new Set(present.keys()), isSorted: false };
    indexes.set(table, index);
    if (!index.isSorted) index.keys.sort();
    index.isSorted = true;
    let at = 0;
    for (let end = index.keys.length; at < end; ) {
      const middle = (at + end) >>> 1;
      if ((index.keys[middle] as string) < prefix) at = middle + 1;
      else end = middle;
    }
    const found = [];
    for (let key = index.keys[at]; key?.startsWith(prefix) && found.length < limit; key = index.keys[++at]) {
      if (present.has(key)) found.push(key);
    }
    return found;
  }

  async function transact<R>(work: (tx: Transaction) => Promise<R>): Promise<R> {
    const undo: Parameters<typeof set>[] = [];
    const change = async (table: Table, key: string, value?: unknown) => {
      undo.push([table, key, rows(table).get(key)]);
      set(table, key, structuredClone(value));
    };
    const get = (table: Table, key: string) => structuredClone(rows(table).get(key)) as never;
    try {
      return await work({
        get: async (table, key) => get(table, key),
        list: async (table, prefix, limit) => keys(table, prefix, limit).map((key) => get(table, key)),
        keys: async (table, prefix, limit) => keys(table, prefix, limit),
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
    close() {
      tables.clear();
      indexes.clear();
    },
  };
}
