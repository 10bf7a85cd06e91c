import { ignore } from "../async/signals.js";
import { OwnershipLost } from "../protocol/errors.js";
import type { Piece } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import type { Fence, Transaction } from "./database.js";
import { scriptKey } from "./engines.js";
import type { Checkpoint, Outline, SharedImage, Table, UndoPoint, UndoPointOutline } from "./records.js";
import { claim, deleteState, pieceKey, pointKey, prefixOf, STATE_TABLES, sizeOf } from "./saved-state.js";
import type { Store } from "./store.js";

/** A transaction writes about this much, since the context's record, and so its next run, must wait for it. */
const WRITE_BYTES = 8 * 2 ** 20;
const TABLES: Table[] = [...STATE_TABLES, "contexts"];

/**
 * One context's checkpoint, and the earlier ones that it can go back to. New pieces are written first, and count for
 * nothing until the one transaction that replaces the checkpoint. Let each write end before the next begins.
 */
export class Checkpoints {
  /** `keep` gives a Blob that this store will hold on to. */
  constructor(
    private readonly store: Store,
    private readonly contextId: string,
    private readonly keep: (data: Blob) => Promise<Blob>,
    private readonly fence?: Fence,
  ) {}

  /** With the data of its pieces. */
  get(): Promise<Checkpoint | undefined> {
    const { contextId } = this;
    return this.store.read(["checkpoints", "pieces"], async (tx) => {
      const checkpoint = await tx.get("checkpoints", contextId);
      const load = async (piece: Piece) => ({ ...piece, data: await tx.get("pieces", pieceKey(contextId, piece)) });
      return checkpoint && { ...checkpoint, pieces: await Promise.all((checkpoint.pieces ?? []).map(load)) };
    });
  }

  /** All but its data. */
  outline(): Promise<Outline<Checkpoint> | undefined> {
    return this.store.get("checkpointOutlines", this.contextId);
  }

  /** Those of the pieces that have their data, here or in the store. */
  available(pieces: Piece[]): Promise<Piece[]> {
    return this.store.read(["pieces"], (tx) => this.#available(tx, pieces));
  }

  /** Pieces without data must be stored already. It stores the base too, in case that was evicted meanwhile. */
  async put(given: Checkpoint, base?: SharedImage): Promise<void> {
    const { store, contextId } = this;
    const pieces = (given.pieces ?? []).map(({ id, size }) => ({ id, size }));
    const unwritten = (given.pieces ?? []).filter(({ data }) => data);
    try {
      while (sizeOf(unwritten) > WRITE_BYTES) {
        // Room is made for all that is left, or for none of it.
        const bytes = given.data.size + sizeOf(unwritten);
        const putPieces = await this.#prepare(unwritten.splice(0, 1));
        await store.writeState(["pieces", "contexts"], bytes, (tx) => Promise.all([this.fence?.(tx), putPieces(tx)]));
      }
      const [data, putPieces] = await Promise.all([this.keep(given.data), this.#prepare(unwritten)]);
      const checkpoint = { ...given, contextId, data, pieces };
      const isBaseStored = !base || (await store.get("imageOutlines", base.id));
      const bytes = data.size + sizeOf(unwritten) + (isBaseStored ? 0 : base.data.size);
      await store.writeState([...TABLES, "images"], bytes, async (tx) => {
        const [storedBase] = await Promise.all([
          base && tx.get("imageOutlines", base.id),
          this.fence?.(tx),
          putPieces(tx),
        ]);
        if ((await this.#available(tx, pieces)).length < pieces.length) throw new Error("a part of it was evicted");
        if (base && !storedBase) await tx.put("images", base.id, base);
        await tx.put("checkpoints", contextId, checkpoint);
        await this.#sweep(tx, checkpoint);
      });
    } catch (error) {
      const clearUp = async (tx: Transaction) => this.#sweep(tx, await tx.get("checkpointOutlines", contextId));
      if (!(error instanceof OwnershipLost)) await this.#write(clearUp).catch(ignore);
      throw error;
    }
  }

  /** Stores the script that can read the checkpoint, unless it is there. */
  async keepEngine(checkpoint: Checkpoint, script: Blob): Promise<void> {
    const { store } = this;
    const key = scriptKey(checkpoint);
    if (await store.get("assetOutlines", key)) return;
    await store.writeState(["assets"], script.size, (tx) => tx.put("assets", key, script));
  }

  /** Deletes the undo points too. */
  drop(): Promise<void> {
    return this.#write((tx) => deleteState(tx, this.contextId));
  }

  /** Oldest first. */
  points(): Promise<UndoPointOutline[]> {
    return this.store.list("undoPointOutlines", prefixOf(this.contextId));
  }

  /** Keeps the checkpoint as an undo point, if it holds just the runs of the point's ledger. */
  async addPoint(point: Omit<UndoPoint, "contextId" | "checkpoint">): Promise<void> {
    const { contextId } = this;
    const checkpoint = await this.#forAnotherRow(await this.store.get("checkpoints", contextId));
    if ((checkpoint?.runs ?? 0) !== point.ledger.runs) return;
    return this.#write(async (tx) => {
      // Another tab may have evicted it meanwhile.
      if (checkpoint && !(await tx.get("checkpointOutlines", contextId))) return;
      await tx.put("undoPoints", pointKey(contextId, point.executionCount), { ...point, contextId, checkpoint });
      await this.#sweep(tx, checkpoint);
    });
  }

  /** Makes the point's state the checkpoint, and deletes it and the later points. Tells whether it was still there. */
  async revertTo(executionCount: number): Promise<boolean> {
    const { contextId } = this;
    const key = pointKey(contextId, executionCount);
    const checkpoint = await this.#forAnotherRow((await this.store.get("undoPoints", key))?.checkpoint);
    return this.#write(async (tx) => {
      if (!(await tx.get("undoPointOutlines", key))) return false;
      await (checkpoint ? tx.put("checkpoints", contextId, checkpoint) : tx.delete("checkpoints", contextId));
      const spent = (await tx.keys("undoPoints", prefixOf(contextId))).filter((it) => it >= key);
      await Promise.all(spent.map((it) => tx.delete("undoPoints", it)));
      await this.#sweep(tx, checkpoint);
      return true;
    });
  }

  /** In WebKit, an undo point that shares its stored Blob with a checkpoint can become unreadable. */
  async #forAnotherRow(checkpoint: Checkpoint | undefined): Promise<Checkpoint | undefined> {
    return checkpoint && { ...checkpoint, data: await this.keep(checkpoint.data) };
  }

  /** Deletes the undo points that are past the budget, and then the pieces that nothing needs. */
  async #sweep(tx: Transaction, checkpoint: Outline<Checkpoint> | undefined): Promise<void> {
    const prefix = prefixOf(this.contextId);
    const [points, keys] = await Promise.all([tx.list("undoPointOutlines", prefix), tx.keys("pieces", prefix)]);
    const needed = new Set<string>();
    claim(checkpoint, needed);
    let room: number = limits.undoBytes;
    const deletions = points.reverse().map((point, age) => {
      const pieces = claim(point.checkpoint, needed);
      room -= (point.checkpoint?.data.size ?? 0) + sizeOf(pieces);
      if (room >= 0 && age < limits.undoPoints) return undefined;
      for (const piece of pieces) needed.delete(pieceKey(this.contextId, piece));
      return tx.delete("undoPoints", pointKey(this.contextId, point.executionCount));
    });
    await Promise.all([...deletions, ...keys.filter((key) => !needed.has(key)).map((key) => tx.delete("pieces", key))]);
  }

  async #available(tx: Transaction, pieces: Piece[]): Promise<Piece[]> {
    const stored = new Set(await tx.keys("pieces", prefixOf(this.contextId)));
    return pieces.filter((piece) => piece.data || stored.has(pieceKey(this.contextId, piece)));
  }

  /** A transaction cannot wait for a Blob, so they are made ready ahead of it. */
  async #prepare(pieces: Piece[]): Promise<(tx: Transaction) => Promise<unknown>> {
    const rows = await Promise.all(
      pieces.map(async (piece) => [pieceKey(this.contextId, piece), await this.keep(piece.data as Blob)] as const),
    );
    return (tx) => Promise.all(rows.map(([key, data]) => tx.put("pieces", key, data)));
  }

  #write<R>(work: (tx: Transaction) => Promise<R>): Promise<R> {
    return this.store.write(TABLES, async (tx) => {
      await this.fence?.(tx);
      return work(tx);
    });
  }
}
