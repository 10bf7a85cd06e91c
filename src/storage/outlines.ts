// A browser frees the space of a deleted Blob only when no script holds it, and a script that has read one holds it until
// some later garbage collection. So each row with a large Blob has an outline, which tells of the row without reading it.

import type { Database, Transaction } from "./database.js";
import type { Table } from "./records.js";

export const OUTLINE_TABLES = {
  assets: "assetOutlines",
  images: "imageOutlines",
  checkpoints: "checkpointOutlines",
  undoPoints: "undoPointOutlines",
  archive: "archiveOutlines",
} as const satisfies Partial<Record<Table, Table>>;

const outlineTableOf = (table: Table) => (OUTLINE_TABLES as Partial<Record<Table, Table>>)[table];

/** Names a row of any table. */
export const rowId = (table: Table, key: string) => `${table}:${key}`;

/** The row with `{ size }` in the place of each Blob. */
export function outlineOf(row: unknown): never {
  if (row instanceof Blob) return { size: row.size } as never;
  const { data, checkpoint, ...rest } = row as { data?: Blob; checkpoint?: object };
  return {
    ...rest,
    ...(data && { data: outlineOf(data) }),
    ...(checkpoint && { checkpoint: outlineOf(checkpoint) }),
  } as never;
}

/**
 * The database, with each outline written and deleted along with its row. A transaction over a table may read its
 * outlines too. `held` gets the ids of the rows whose stored Blobs this page has been given.
 */
export function withOutlines(db: Database, held: Set<string>): Database {
  const adapt = (tx: Transaction): Transaction => ({
    ...tx,
    async get(table, key) {
      const row = await tx.get(table, key);
      if (row && (table === "pieces" || outlineTableOf(table))) held.add(rowId(table, key));
      return row;
    },
    async put(table, key, row) {
      const outlines = outlineTableOf(table);
      await Promise.all([tx.put(table, key, row), outlines && tx.put(outlines, key, outlineOf(row))]);
      held.delete(rowId(table, key));
    },
    async delete(table, key) {
      const outlines = outlineTableOf(table);
      await Promise.all([tx.delete(table, key), outlines && tx.delete(outlines, key)]);
      held.delete(rowId(table, key));
    },
  });
  return {
    transact: (tables, mode, work) =>
      db.transact([...tables, ...tables.flatMap((it) => outlineTableOf(it) ?? [])], mode, (tx) => work(adapt(tx))),
    close: () => db.close(),
  };
}
