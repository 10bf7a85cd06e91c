import type { Transaction } from "./database.js";
import { OUTLINE_TABLES, outlineOf } from "./outlines.js";
import type { Table } from "./records.js";

interface Migration {
  newTables: Table[];
  /**
   * Rewrites rows, which are still of the version before, as part of the upgrade. `isDiskFull` is set on a second try,
   * after the first found no room.
   */
  rewrite?(tx: Transaction, isDiskFull: boolean): Promise<void>;
}

/** Entry n takes the database from version n to n + 1. Never edit one that has been released. */
export const migrations: Migration[] = [
  { newTables: ["contexts", "files", "sessions", "checkpoints", "images", "assets"] },
  { newTables: ["pieces", "undoPoints"] },
  {
    newTables: [
      "assetOutlines",
      "imageOutlines",
      "checkpointOutlines",
      "undoPointOutlines",
      "archive",
      "archiveOutlines",
      "folders",
      "workspaceSizes",
    ],
    async rewrite(tx, isDiskFull) {
      await (isDiskFull ? deleteEvictable(tx) : addOutlines(tx));
      await completeSessions(tx);
    },
  },
];

/** Version 1 stored neither the forms that a session had answered nor when it started. */
async function completeSessions(tx: Transaction): Promise<void> {
  for (const session of await tx.list("sessions")) {
    if (session.forms && session.startedAt) continue;
    const { inputs, forms = inputs.map(() => null), updatedAt, startedAt = updatedAt } = session;
    await tx.put("sessions", session.sessionId, { ...session, forms, startedAt });
  }
}

async function addOutlines(tx: Transaction): Promise<void> {
  for (const [table, outlines] of Object.entries(OUTLINE_TABLES) as [Table, Table][]) {
    const [keys, rows] = await Promise.all([tx.keys(table), tx.list(table)]);
    await Promise.all(keys.map((key, index) => tx.put(outlines, key, outlineOf(rows[index]))));
  }
}

/** What is deleted needs no outline. The heaps are of an earlier build, and users' files must open. */
async function deleteEvictable(tx: Transaction): Promise<void> {
  for (const table of [...Object.keys(OUTLINE_TABLES), "pieces"] as Table[])
    await Promise.all((await tx.keys(table)).map((key) => tx.delete(table, key)));
}
