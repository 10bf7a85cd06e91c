// What may be deleted to make room on a full disk, in the order in which it goes.

import { ignore } from "../async/signals.js";
import type { Transaction } from "./database.js";
import type { Table } from "./records.js";

export const EVICTABLE_TABLES: Table[] = ["assets", "checkpoints", "images"];

export interface Evictable {
  table: Table;
  key: string;
  size: number;
  /** Deleting it costs a context its variables. The rest can be fetched or made again. */
  holdsVariables: boolean;
}

export async function listEvictable(tx: Transaction): Promise<Evictable[]> {
  const [keys, downloads, checkpoints, images] = await Promise.all([
    tx.keys("assets"),
    tx.list("assets"),
    tx.list("checkpoints"),
    tx.list("images"),
  ]);
  const oldestFirst = (a: { savedAt: number }, b: { savedAt: number }) => a.savedAt - b.savedAt;
  images.sort(oldestFirst);
  // The newest image is the one that the next checkpoint will build on.
  const bases = new Set([images.at(-1)?.id, ...checkpoints.map(({ baseId }) => baseId)]);
  const wheelsInUse = new Set(checkpoints.flatMap(({ wheels }) => wheels.map(({ sha256 }) => sha256)));

  const item = (table: Table, key: string, data: Blob | undefined, holdsVariables = false): Evictable => ({
    table,
    key,
    size: data?.size ?? 0,
    holdsVariables,
  });
  const assets = keys.map((key, index) => item("assets", key, downloads[index]));
  return [
    ...images.filter(({ id }) => !bases.has(id)).map(({ id, data }) => item("images", id, data)),
    ...assets.filter(({ key }) => !wheelsInUse.has(key)),
    ...assets.filter(({ key }) => wheelsInUse.has(key)),
    ...checkpoints.sort(oldestFirst).map(({ contextId, data }) => item("checkpoints", contextId, data, true)),
    ...images.filter(({ id }) => bases.has(id)).map(({ id, data }) => item("images", id, data, true)),
  ];
}

/** The first of the candidates that together free `bytes`. If all of them would not, there is no point in any. */
export function enoughOf(candidates: Evictable[], bytes: number): Evictable[] {
  let freed = 0;
  const last = candidates.findIndex(({ size }) => {
    freed += size;
    return freed >= bytes;
  });
  return candidates.slice(0, last + 1);
}

/** How much must go for a refused write of `bytes` to fit. Some browsers report a quota that they do not keep to. */
export async function shortfall(bytes: number): Promise<number> {
  const { usage = 0, quota = Infinity } = (await navigator.storage?.estimate().catch(ignore)) ?? {};
  const missing = bytes - (quota - usage);
  return missing > 0 ? missing : bytes;
}
