import type { Environment } from "../api/environment.js";
import type { ChangedFile } from "../protocol/api.js";
import type { FileChange } from "../protocol/kernel.js";
import { copyBlob } from "../storage/blobs.js";
import { checkLimits } from "../storage/workspaces.js";

/** Keeps one worker's copy of its workspace in step with the store, moving only what changed. */
export class Mirror {
  readonly close: () => void;
  /** When each path was last changed by another. */
  readonly #stale = new Map<string, number>();

  constructor(
    private readonly env: Environment,
    private readonly contextId: string,
    private readonly workspace: string,
  ) {
    this.close = env.bus.on("files", ({ workspace: changed, paths, origin }) => {
      if (changed === workspace && origin !== contextId) this.#markStale(paths);
    });
  }

  /** What others changed since the last call. With no changes it touches no storage. */
  async incoming(): Promise<FileChange[]> {
    if (this.#stale.size === 0) return [];
    const paths = [...this.#stale.keys()];
    this.#stale.clear();
    return this.env.workspaces.changesAt(this.workspace, paths).catch((error) => {
      this.#markStale(paths);
      throw error;
    });
  }

  /** Stores what the guest changed. If that fails, the next run finds the old contents again. */
  async store(changes: FileChange[]): Promise<ChangedFile[]> {
    if (changes.length === 0) return [];
    try {
      changes.forEach(checkLimits);
      // Only IndexedDB keeps a Blob for longer than its frame lives.
      const owned = this.env.settings.persist ? changes : await Promise.all(changes.map(copyData));
      return await this.env.workspaces.apply(this.workspace, owned, this.contextId);
    } catch (error) {
      this.#markStale(changes.map(({ path }) => path));
      throw error;
    }
  }

  /** The same for changes that are heard of a while after they were made, and give way to others' later ones. */
  storeLate(changes: FileChange[]): Promise<ChangedFile[]> {
    const isLatest = (it: FileChange) => it.type !== "file" || it.modifiedAt > (this.#stale.get(it.path) ?? -Infinity);
    return this.store(changes.filter(isLatest));
  }

  #markStale(paths: string[]): void {
    for (const path of paths) this.#stale.set(path, Date.now());
  }
}

async function copyData(change: FileChange): Promise<FileChange> {
  return change.type === "file" ? { ...change, data: await copyBlob(change.data) } : change;
}
