// Making room on a full disk. Nothing is deleted unless the measured shortfall can be met. It loads when first needed.

import { delay } from "../async/timer.js";
import type { Eviction } from "../protocol/api.js";
import type { Database, Transaction } from "./database.js";
import { filesOfEngine, scriptKey } from "./engines.js";
import { rowId } from "./outlines.js";
import { type Checkpoint, type Outline, PACKS, type Table } from "./records.js";
import { measureRoom } from "./room.js";
import { claim, pieceKey, pointKey, STATE_TABLES } from "./saved-state.js";

const TABLES: Table[] = ["assets", "images", "archive", ...STATE_TABLES];
/** For the keys and pages round a write's own bytes. */
const MARGIN_BYTES = 2 ** 16;
/** Chromium gives back the space of deleted Blobs up to two seconds after the transaction. */
const RECLAIM_MS = 2500;
/** A private window in Chromium counts no more of a stored Blob than this, and so gives no more back. */
const COUNTED_IN_MEMORY = 5 * 2 ** 20;

export interface Evictable {
  table: Table;
  key: string;
  /** The space that deleting it gives back. */
  size: number;
  /** Set on a checkpoint and on an undo point. */
  contextId?: string;
  /** The keys of the pieces that go with it. */
  pieces?: string[];
  /** It was made here, and its loss costs only time. */
  isLearned?: boolean;
}

/** The space that deleting a row's Blob of `size` bytes gives back. */
type Weigh = (id: string, size: number) => number;

export interface Request {
  /** Of the write that was refused. */
  bytes: number;
  outranksVariables: boolean;
  build: string;
  /** The rows whose Blobs some tab holds. Deleting them would free nothing. */
  held(): Promise<Set<string>>;
  onEvicted(eviction: Eviction): void;
}

const holdsVariables = ({ table }: Evictable) => table === "checkpoints";
const total = (items: Evictable[]) => items.reduce((sum, { size }) => sum + size, 0);

/** Tells whether the write is worth another try. */
export async function makeRoom(db: Database, request: Request): Promise<boolean> {
  const { bytes, outranksVariables, build, held, onEvicted } = request;
  const list = (weigh?: Weigh) => db.transact(TABLES, "readonly", (tx) => listEvictable(tx, weigh, build));
  const needed = bytes + MARGIN_BYTES;

  /** `victims` is empty if there is room already, and undefined if there is no way to make it. */
  async function plan(): Promise<{ victims?: Evictable[]; isSure: boolean }> {
    const [{ free, used }, pinned, all] = await Promise.all([measureRoom(needed), held(), list()]);
    const most = used < total(all) ? COUNTED_IN_MEMORY : Infinity;
    const candidates = await list((id, size) => (pinned.has(id) ? 0 : Math.min(size, most)));
    // Where nothing at all fits, the site may be over its quota by any amount.
    const isSure = free !== 0;
    const variablesMayGo = outranksVariables && isSure && free !== undefined;
    const allowed = candidates.filter((it) => variablesMayGo || !holdsVariables(it));
    return { victims: chooseVictims(allowed, needed - (free ?? 0)), isSure };
  }

  async function remove(victims: Evictable[]): Promise<void> {
    if (victims.length === 0) return;
    await db.transact(TABLES, "readwrite", (tx) => Promise.all(victims.map((it) => evict(tx, it))));
    const ownersIn = (table: Table) => [
      ...new Set(victims.flatMap((it) => (it.table === table && it.contextId) || [])),
    ];
    onEvicted({
      downloads: victims.some(({ table, isLearned }) => !isLearned && (table === "assets" || table === "images")),
      undoPoints: ownersIn("undoPoints"),
      variables: ownersIn("checkpoints"),
      ...(victims.some(({ table }) => table === "archive") && { archive: true }),
    });
  }

  for (let hasWaited = false; ; hasWaited = true) {
    const { victims, isSure } = await plan();
    if (!victims) return false;
    // Variables go last, and only for what is still lacking once all other space has come back.
    const others = victims.filter((it) => !holdsVariables(it));
    const isLast = isSure && (others.length === victims.length || (hasWaited && others.length === 0));
    await remove(isLast ? victims : others);
    if (isLast) return true;
    await delay(RECLAIM_MS);
  }
}

/** In the order in which they go. It reads no Blob. `build` is that of this tab's Python. */
export async function listEvictable(
  tx: Transaction,
  weigh: Weigh = (_id, size) => size,
  build?: string,
): Promise<Evictable[]> {
  const [keys, downloads, checkpoints, images, points, archive] = await Promise.all([
    tx.keys("assetOutlines"),
    tx.list("assetOutlines"),
    tx.list("checkpointOutlines"),
    tx.list("imageOutlines"),
    tx.list("undoPointOutlines"),
    tx.list("archiveOutlines"),
  ]);
  const oldestFirst = (a: { savedAt: number }, b: { savedAt: number }) => a.savedAt - b.savedAt;
  const item = (table: Table, key: string, size = 0) => ({ table, key, size: weigh(rowId(table, key), size) });

  // A piece goes with the newest of those that share it, which is the last to be evicted.
  const claimed = new Set<string>();
  const state = (table: Table, key: string, contextId: string, checkpoint: Outline<Checkpoint> | undefined) => {
    const pieces = claim(checkpoint, claimed).map((piece) => item("pieces", pieceKey(contextId, piece), piece.size));
    const size = total([item(table, key, checkpoint?.data.size), ...pieces]);
    return { table, key, size, contextId, pieces: pieces.map((it) => it.key) };
  };
  const states = checkpoints.sort(oldestFirst).map((it) => state("checkpoints", it.contextId, it.contextId, it));
  const undoPoints = points
    .reverse()
    .map((it) => state("undoPoints", pointKey(it.contextId, it.executionCount), it.contextId, it.checkpoint));

  // A checkpoint is of no use without the image under it.
  const bases = new Set(checkpoints.map(({ baseId }) => baseId));
  const wheelsInUse = new Set(checkpoints.flatMap(({ wheels }) => wheels.map(({ sha256 }) => sha256)));
  // No server has a script once its build is replaced, and it may have none of that build's other files either.
  const irreplaceable = new Set(
    checkpoints.flatMap((it) => {
      if (!it.carry?.core) return [];
      if (it.build === build) return scriptKey(it);
      return [...filesOfEngine(scriptKey(it)), ...it.wheels.map(({ sha256 }) => sha256)];
    }),
  );
  const assets = keys.flatMap((key, index) =>
    irreplaceable.has(key) ? [] : { ...item("assets", key, downloads[index]?.size), isLearned: key.startsWith(PACKS) },
  );
  const unusedImages = images
    .sort(oldestFirst)
    .flatMap(({ id, data, learned }) =>
      bases.has(id) ? [] : { ...item("images", id, data.size), isLearned: !!learned },
    );
  const underPoints = new Set(points.map(({ checkpoint }) => checkpoint?.baseId));
  const learned = [...unusedImages, ...assets].filter(({ key, isLearned }) => isLearned && !underPoints.has(key));
  const others = [
    ...undoPoints.reverse(),
    ...unusedImages,
    ...assets.filter(({ key }) => !wheelsInUse.has(key)),
    ...assets.filter(({ key }) => wheelsInUse.has(key)),
    ...archive
      .sort((a, b) => a.keptAt - b.keptAt)
      .flatMap(({ id, reason, data }) => (reason === "unwritten" ? [] : item("archive", id, data.size))),
    ...states,
  ];
  return [...new Set([...learned, ...others])];
}

/** The first candidates that free `shortfall`, less any that the later ones make needless. Undefined if all would not. */
export function chooseVictims(candidates: Evictable[], shortfall: number): Evictable[] | undefined {
  const first: Evictable[] = [];
  let surplus = -shortfall;
  for (const candidate of candidates) {
    if (surplus >= 0) break;
    first.push(candidate);
    surplus += candidate.size;
  }
  if (surplus < 0) return undefined;
  // From the dearest down. An undo point shares pieces with its context's later states, so it cannot outlast them.
  const gone = new Set<string | undefined>();
  const victims = first.reverse().filter(({ size, contextId }) => {
    const isNeedless = size <= surplus && !(contextId && gone.has(contextId));
    if (isNeedless) surplus -= size;
    else gone.add(contextId);
    return !isNeedless;
  });
  return victims.reverse();
}

export function evict(tx: Transaction, { table, key, pieces = [] }: Evictable): Promise<unknown> {
  return Promise.all([tx.delete(table, key), ...pieces.map((piece) => tx.delete("pieces", piece))]);
}
