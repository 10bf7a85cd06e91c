import { ignore } from "../async/signals.js";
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

  constructor(private readonly store: Store) {}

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

  /** Puts the base back too, should it have been evicted since the worker started. */
  async putCheckpoint(checkpoint: Checkpoint, base: SharedImage | undefined, volatile: boolean): Promise<void> {
    if (volatile) return void this.#volatile.set(checkpoint.contextId, checkpoint);
    return this.store.write(["checkpoints", "images"], async (tx) => {
      if (base && !(await tx.get("images", base.id))) await tx.put("images", base.id, base);
      await tx.put("checkpoints", checkpoint.contextId, checkpoint);
    });
  }

  dropCheckpoint(contextId: string): Promise<void> {
    this.#volatile.delete(contextId);
    return this.store.write(["checkpoints"], (tx) => tx.delete("checkpoints", contextId));
  }
}
