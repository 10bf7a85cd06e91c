import { Pending } from "../async/pending.js";
import { ignore } from "../async/signals.js";
import { languages } from "../languages.js";
import { copyBlob, storable } from "./blobs.js";
import { Checkpoints } from "./checkpoints.js";
import type { Fence, Transaction } from "./database.js";
import { ENGINES } from "./engines.js";
import { openMemoryDb } from "./memory-db.js";
import type { ContextRecord, SharedImage } from "./records.js";
import { Store } from "./store.js";

/** How many older shared images that no checkpoint needs are kept when a new one is stored. */
const SPARE_IMAGES = 3;

/** The ids of the shared images that checkpoints and undo points are differences from. */
export async function basesInUse(tx: Transaction): Promise<Set<string | undefined>> {
  const [checkpoints, points] = await Promise.all([tx.list("checkpointOutlines"), tx.list("undoPointOutlines")]);
  return new Set([...checkpoints, ...points.map(({ checkpoint }) => checkpoint)].map((it) => it?.baseId));
}

/** Heap images. They belong to one build, and losing one costs variables or time, never files. */
export class Images {
  /** Shared images made here that are not in the store yet, or did not fit in it. */
  readonly #unstored = new Map<string, SharedImage>();

  readonly #adds = new Pending();

  /** The checkpoints of temporary contexts. */
  readonly #volatile = new Store(openMemoryDb());

  constructor(
    private readonly store: Store,
    private readonly persists: boolean,
  ) {}

  async findShared(build: string, packageSet: string): Promise<SharedImage | undefined> {
    const images = [...this.#unstored.values(), ...((await this.store.list("imageOutlines").catch(ignore)) ?? [])];
    const found = images.find((image) => image.build === build && image.packageSet === packageSet);
    return found && this.getShared(found.id).catch(ignore);
  }

  async getShared(id: string): Promise<SharedImage | undefined> {
    return this.#unstored.get(id) ?? (await this.store.get("images", id)) ?? this.#volatile.get("images", id);
  }

  /** It can be found at once, and stays in memory if it cannot be stored. */
  async addShared(image: SharedImage): Promise<void> {
    this.#unstored.set(image.id, image);
    const stored = this.store.write(["images", "checkpoints", "undoPoints"], async (tx) => {
      const inUse = await basesInUse(tx);
      const unused = (await tx.list("imageOutlines"))
        // Learned images have a cap of their own.
        .filter(({ id, build, learned }) => !inUse.has(id) && !(learned && build === image.build))
        .sort((a, b) => b.savedAt - a.savedAt);
      const kept = unused.filter(({ build }) => build === image.build).slice(0, SPARE_IMAGES);
      for (const old of unused) if (!kept.includes(old)) await tx.delete("images", old.id);
      await tx.put("images", image.id, image);
    });
    await this.#adds.track(stored);
    this.#unstored.delete(image.id);
  }

  /** Resolves once every shared image so far is stored, or has failed to be. */
  settled(): Promise<void> {
    return this.#adds.settled();
  }

  async dropShared(id: string): Promise<void> {
    this.#unstored.delete(id);
    await this.store.write(["images"], (tx) => tx.delete("images", id));
  }

  /** A file of some build's engine. It rejects if storage fails, which must not be taken for a file that is gone. */
  keptFile(key: string): Promise<Blob | undefined> {
    return this.store.get("assets", key);
  }

  /** Deletes the engines of other builds that nothing needs. `survey` tells which builds the open tabs run. */
  async dropSpentEngines(survey: () => Promise<(build: string) => boolean>): Promise<void> {
    const keys = await this.store.read(["assets"], (tx) => tx.keys("assetOutlines", ENGINES));
    if (keys.every((key) => key.startsWith(ENGINES + languages.python.build))) return;
    await (await import("./spent-engines.js")).dropSpentEngines(this.store, await survey());
  }

  /** A temporary context's are in this tab's memory. Writes need the `fence` of the context's owner, if it has one. */
  checkpointsOf({ id, tabId }: ContextRecord, fence?: Fence): Checkpoints {
    if (tabId !== undefined) return new Checkpoints(this.#volatile, id, copyBlob);
    return new Checkpoints(this.store, id, this.persists ? storable : copyBlob, fence);
  }

  /** Frees the memory of a temporary context's checkpoints. */
  release(record: ContextRecord): void {
    if (record.tabId !== undefined) void this.checkpointsOf(record).drop();
  }
}
