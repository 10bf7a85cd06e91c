import { ignore } from "../async/signals.js";
import { SandboxError } from "../protocol/errors.js";
import { FOLDER_PREFIX, type FolderInfo } from "../protocol/folders.js";
import { isReserved } from "./bin.js";
import { Folder, type Surroundings } from "./folder.js";

/** The folders that a sandbox remembers. Each tab makes its own `Folder` for one when it first uses it. */
export class FolderRegistry {
  readonly #inUse = new Map<string, Promise<Folder>>();

  constructor(
    private readonly around: Surroundings,
    private readonly closing: AbortSignal,
  ) {
    around.bus.on("folder", ({ workspace, status }) => {
      if (status !== "closed") return;
      this.#inUse.get(workspace)?.then((folder) => folder.close(), ignore);
      this.#inUse.delete(workspace);
    });
  }

  async open(handle: FileSystemDirectoryHandle): Promise<FolderInfo> {
    if (isReserved(handle.name)) throw new SandboxError("INVALID_PARAMS", "handle: that is the bin of a folder");
    const remember = async () => {
      for (const known of await this.around.store.list("folders")) {
        if (await known.handle.isSameEntry(handle).catch(ignore)) return known.workspace;
      }
      const workspace = FOLDER_PREFIX + crypto.randomUUID();
      await this.around.store.write(["folders"], (tx) => tx.put("folders", workspace, { workspace, handle }));
      return workspace;
    };
    const info = await (await this.get(await this.around.locks.holding("folders", remember, this.closing))).info();
    this.around.bus.publish("folder", info);
    return info;
  }

  /** Callers share one promise, which keeps them in call order. */
  get(workspace: string): Promise<Folder> {
    const folder = this.#inUse.get(workspace) ?? this.#load(workspace);
    this.#inUse.set(workspace, folder);
    return folder;
  }

  /** It touches nothing on the disk. */
  async forget(workspace: string): Promise<void> {
    const known = await this.around.store.get("folders", workspace);
    if (!known) return;
    await this.around.store.write(["folders"], (tx) => tx.delete("folders", workspace));
    this.around.bus.publish("folder", { workspace, name: known.handle.name, status: "closed" });
  }

  /** Writes under way are finished first. */
  async close(): Promise<void> {
    for (const loading of [...this.#inUse.values()]) {
      const folder = await loading.catch(ignore);
      await folder?.survey.settled();
      folder?.close();
    }
  }

  async #load(workspace: string): Promise<Folder> {
    try {
      const known = await this.around.store.get("folders", workspace);
      if (known) return new Folder(workspace, known.handle, this.around);
      const details = { argument: "workspace", problem: "closed" };
      throw new SandboxError("STORAGE_FAILED", "That folder is not open.", { details });
    } catch (error) {
      this.#inUse.delete(workspace);
      throw error;
    }
  }
}
