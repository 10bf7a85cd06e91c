// What may be deleted to make room on a full disk, in the order in which it goes.

import { ignore } from "../async/signals.js";
import type { Transaction } from "./database.js";
import type { Table } from "./records.js";
import { claim, pointKey, STATE_TABLES } from "./saved-state.js";

export const EVICTABLE_TABLES: Table[] = ["assets", "images", ...STATE_TABLES];

export interface Evictable {
  table: Table;
  key: string;
  size: number;
  /** Deleting it costs a context its variables. The rest can be fetched, made again or done without. */
  holdsVariables: boolean;
  /** The keys of the pieces that go with it. */
  pieces?: string[];
}

export async function listEvictable(tx: Transaction): Promise<Evictable[]> {
  const [keys, downloads, checkpoints, images, points] = await Promise.all([
    tx.keys("assets"),
    tx.list("assets"),
    tx.list("checkpoints"),
    tx.list("images"),
    tx.list("undoPoints"),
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
  // A piece goes with the newest of those that share it, which is the last to be evicted.
  const claimed = new Set<string>();
  const states = checkpoints
    .sort(oldestFirst)
    .map((it) => ({ ...item("checkpoints", it.contextId, it.data, true), ...claim(it, claimed) }));
  const undoPoints = points.reverse().map(({ contextId, executionCount, checkpoint }) => ({
    ...item("undoPoints", pointKey(contextId, executionCount), undefined),
    ...claim(checkpoint, claimed),
  }));
  return [
    ...undoPoints.reverse(),
    ...images.filter(({ id }) => !bases.has(id)).map(({ id, data }) => item("images", id, data)),
    ...assets.filter(({ key }) => !wheelsInUse.has(key)),
    ...assets.filter(({ key }) => wheelsInUse.has(key)),
    ...states,
    ...images.filter(({ id }) => bases.has(id)).map(({ id, data }) => item("images", id, data, true)),
  ];
}

export function evict(tx: Transaction, { table, key, pieces = [] }: Evictable): Promise<unknown> {
  return Promise.all([tx.delete(table, key), ...pieces.map((piece) => tx.delete("pieces", piece))]);
}

/**
 * What to delete for a refused write of `bytes`, as steps after each of which the write is tried again. Downloads go
 * while there is a fair chance that they make the room, and variables only where they are sure to.
 */
export function planEviction(candidates: Evictable[], bytes: number, freeBytes: number): Evictable[][] {
  // Chromium reports a quota that it does not keep to. Then all that is known is that the write did not fit.
  const isKnown = freeBytes < bytes;
  const needed = isKnown ? bytes - freeBytes : bytes;
  const replaceable = candidates.filter((it) => !it.holdsVariables);
  const sure = enoughOf(candidates, needed);
  const likely = enoughOf(replaceable, isKnown ? needed : needed / 2);
  if (sure.length + likely.length === 0) return [];
  const steps = [likely, replaceable.slice(likely.length), sure.filter((it) => it.holdsVariables)];
  return steps.filter((step) => step.length > 0);
}

/** It is negative when the site is over its quota. */
export async function estimateFreeBytes(): Promise<number> {
  const { usage = 0, quota = Infinity } = (await navigator.storage?.estimate().catch(ignore)) ?? {};
  return quota - usage;
}

/** The first of the candidates that together free `bytes`, or none if all of them would not. */
function enoughOf(candidates: Evictable[], bytes: number): Evictable[] {
  let freed = 0;
  const last = candidates.findIndex(({ size }) => {
    freed += size;
    return freed >= bytes;
  });
  return candidates.slice(0, last + 1);
}
