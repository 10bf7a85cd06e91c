import { openDB } from "idb";

/** Reaches under a sandbox to what it has stored. */
export async function withDatabase(name, work) {
  const db = await openDB(`sandtab:${name}`);
  try {
    return await work(db);
  } finally {
    db.close();
  }
}

/** Replaces every row of a table with what `change` makes of it. */
export function rewriteTable(name, table, change) {
  return withDatabase(name, async (db) => {
    for (const key of await db.getAllKeys(table)) await db.put(table, await change(await db.get(table, key)), key);
  });
}

export const frames = () => [...document.querySelectorAll("iframe[data-sandtab]")];

export async function heldLocks(name) {
  const { held, pending } = await navigator.locks.query();
  return [...held, ...pending].map((lock) => lock.name).filter((lock) => lock.includes(name));
}

/**
 * Makes what a closed sandbox has stored pass for an earlier build's, so that its variables have to be carried over.
 * `script` takes the place of that build's Python engine.
 */
export function pretendUpgrade(name, script) {
  return withDatabase(name, async (db) => {
    for (const table of ["checkpoints", "checkpointOutlines"])
      for (const row of await db.getAll(table)) await db.put(table, { ...row, build: "earlier" }, row.contextId);
    for (const key of (await db.getAllKeys("assets")).filter((it) => it.startsWith("engine:"))) {
      const data = script ? new Blob([script]) : await db.get("assets", key);
      const renamed = key.replace(/:\w+/, ":earlier");
      await db.put("assets", data, renamed);
      await db.put("assetOutlines", { size: data.size }, renamed);
    }
  });
}
