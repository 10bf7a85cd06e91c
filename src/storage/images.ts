import { ignore } from "../async/signals.js";
import { copyBlob, storable } from "./blobs.js";
import type { Fence } from "./database.js";
import type { Checkpoint, SharedImage } from "./records.js";
import type { Store } from "./store.js";

/** How many older shared images that no checkpoint needs are kept when a new one is stored. */
const SPARE_IMAGES = 3;

/** Heap images. They belong to one build, and losing one costs variables or time, never files. */
export class Images {
  /** Shared images made here that are not in the store yet, or did not fit in it. */
  readonly #unstored = new Map<string, SharedImage>();

  /** The checkpoints of temporary contexts. */
  readonly #volatile = new Map<string, Checkpoint>();

  constructor(
    private readonly store: Store,
    private readonly persists: boolean,
  ) {}

  async findShared(build: string, packageSet: string): Promise<SharedImage | undefined> {
    const images = [...this.#unstored.values(), ...((await this.store.list("images").catch(ignore)) ?? [])];
    return images.find((image) => image.build === build && image.packageSet === packageSet);
  }

  async getShared(id: string): Promise<SharedImage | undefined> {
    return this.#unstored.get(id) ?? this.store.get("images", id);
  }

  /** It can be found at once, and stays in memory if it cannot be stored. */
  async addShared(image: SharedImage): Promise<void> {
    this.#unstored.set(image.id, image);
    await this.store.write(["images", "checkpoints"], async (tx) => {
      const inUse = new Set((await tx.list("checkpoints")).map(({ baseId }) => baseId));
      const unused = (await tx.list("images")).filter(({ id }) => !inUse.has(id)).sort((a, b) => b.savedAt - a.savedAt);
      const kept = unused.filter(({ build }) => build === image.build).slice(0, SPARE_IMAGES);
      for (const old of unused) if (!kept.includes(old)) await tx.delete("images", old.id);
      await tx.put("images", image.id, image);
    });
    this.#unstored.delete(image.id);
  }

  async dropShared(id: string): Promise<void> {
    this.#unstored.delete(id);
    await this.store.write(["images"], (tx) => tx.delete("images", id));
  }

  async getCheckpoint(contextId: string): Promise<Checkpoint | undefined> {
    return this.#volatile.get(contextId) ?? this.store.get("checkpoints", contextId);
  }

  /** Keeps a temporary context's checkpoint in this tab's memory. */
  async holdCheckpoint(checkpoint: Checkpoint): Promise<void> {
    this.#volatile.set(checkpoint.contextId, { ...checkpoint, data: await copyBlob(checkpoint.data) });
  }

  /** It stores the base too, in case that was evicted after the worker started from it. */
  async putCheckpoint(given: Checkpoint, base?: SharedImage, fence?: Fence): Promise<void> {
    const checkpoint = { ...given, data: await (this.persists ? storable : copyBlob)(given.data) };
    await this.store.writeState(["checkpoints", "images", "contexts"], checkpoint.data.size, async (tx) => {
      const [, storedBase] = await Promise.all([fence?.(tx), base && tx.get("images", base.id)]);
      if (base && !storedBase) await tx.put("images", base.id, base);
      await tx.put("checkpoints", checkpoint.contextId, checkpoint);
    });
  }

  releaseHeldCheckpoint(contextId: string): void {
    this.#volatile.delete(contextId);
  }

  async dropCheckpoint(contextId: string, fence: Fence): Promise<void> {
    this.releaseHeldCheckpoint(contextId);
    await this.store.write(["checkpoints", "contexts"], (tx) =>
      Promise.all([fence(tx), tx.delete("checkpoints", contextId)]),
    );
  }
}
