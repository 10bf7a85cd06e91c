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
