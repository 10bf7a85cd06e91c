import { Pending } from "../async/pending.js";
import type { ChangedFile } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import type { FileChange } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import { ancestorsOf, normalizePath } from "../protocol/paths.js";
import { copyBlob, storesSlicesWrongly } from "./blobs.js";
import type { FileRecord } from "./records.js";
import type { Store } from "./store.js";
import { WorkspaceEdit, workspaceKey } from "./workspace-edit.js";

/** `origin` is the context that made the change, if one did. */
export type OnFilesChanged = (change: { workspace: string; paths: string[]; origin?: string }) => void;

/** The files of every workspace. Paths are normalized, and each write is one transaction. */
export class Workspaces {
  readonly #edits = new Pending();

  constructor(
    private readonly store: Store,
    private readonly onChanged: OnFilesChanged,
  ) {}

  get(workspace: string, path: string): Promise<FileRecord | undefined> {
    return this.store.get("files", workspaceKey(workspace, path));
  }

  /** All that lies below a folder, each folder before its contents. */
  list(workspace: string, folder = ""): Promise<FileRecord[]> {
    return this.store.list("files", workspaceKey(workspace, folder && `${folder}/`));
  }

  /** How these paths stand now, in the order that a mirror can apply. */
  changesAt(workspace: string, paths: Iterable<string>): Promise<FileChange[]> {
    const sorted = [...new Set([...paths].flatMap((path) => [...ancestorsOf(path), path]))].sort();
    return this.store.read(["files"], async (tx) => {
      const records = await Promise.all(sorted.map((path) => tx.get("files", workspaceKey(workspace, path))));
      const deleted = sorted.filter((_, index) => !records[index]).map((path) => ({ type: "deleted" as const, path }));
      return [...deleted.reverse(), ...records.filter((record) => record !== undefined)];
    });
  }

  /** Refuses to put a file where a folder is, or below another file. */
  async write(workspace: string, path: string, data: Blob): Promise<void> {
    const record = { type: "file" as const, path, data, modifiedAt: Date.now() };
    checkLimits(record);
    if (storesSlicesWrongly) record.data = await copyBlob(data);
    await this.#edit(workspace, data.size, async (edit) => {
      if ((await edit.get(path))?.type === "folder") throw notAllowed(path, "it is a folder");
      for (const folder of ancestorsOf(path)) {
        if ((await edit.get(folder))?.type === "file") throw notAllowed(path, `${JSON.stringify(folder)} is a file`);
      }
      await edit.put(record);
    });
  }

  /** Removes a path with all that lies below it, and tells whether anything was there. */
  async remove(workspace: string, path: string): Promise<boolean> {
    let found = false;
    await this.#edit(workspace, 0, async (edit) => {
      await edit.removeTree(path);
      found = edit.paths.size > 0;
    });
    return found;
  }

  /** Stores what a guest did. The later write wins, but a folder stays while it holds what others put there. */
  apply(workspace: string, changes: FileChange[], origin?: string): Promise<ChangedFile[]> {
    changes.forEach(checkLimits);
    const deleted = changes.flatMap(({ type, path }) => (type === "deleted" ? path : []));
    const work = async (edit: WorkspaceEdit) => {
      for (const path of deleted.sort().toReversed()) await edit.removeIfEmpty(path);
      for (const change of changes) if (change.type !== "deleted") await edit.put(change);
    };
    return this.#edit(workspace, sizeOf(changes), work, origin);
  }

  /** Leaves alone a workspace that already holds anything. */
  async copyIfEmpty(from: string, to: string): Promise<void> {
    const records = await this.list(from);
    await this.#edit(to, sizeOf(records), async (edit) => {
      if (await edit.isEmpty("")) for (const record of records) await edit.put(record);
    });
  }

  /** Resolves once every edit under way is stored and announced. */
  settled(): Promise<void> {
    return this.#edits.settled();
  }

  #edit(
    workspace: string,
    bytes: number,
    work: (edit: WorkspaceEdit) => Promise<void>,
    origin?: string,
  ): Promise<ChangedFile[]> {
    const stored = this.store.writeDurable(["files"], bytes, async (tx) => {
      const edit = new WorkspaceEdit(tx, workspace);
      await work(edit);
      return edit;
    });
    const announced = stored.then(({ paths, files }) => {
      if (paths.size > 0) this.onChanged({ workspace, paths: [...paths].sort(), origin });
      return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    });
    return this.#edits.track(announced);
  }
}

export function checkLimits(change: FileChange): void {
  normalizePath(change.path);
  if (change.type === "file" && change.data.size > limits.fileBytes) {
    const limit = `${limits.fileBytes / 2 ** 20} MB`;
    throw new SandboxError(
      "LIMIT_EXCEEDED",
      `${JSON.stringify(change.path)} is over the limit of ${limit} for one file`,
    );
  }
}

function sizeOf(changes: FileChange[]): number {
  return changes.reduce((sum, change) => sum + (change.type === "file" ? change.data.size : 0), 0);
}

function notAllowed(path: string, why: string): SandboxError {
  return new SandboxError("PATH_NOT_ALLOWED", `Cannot write ${JSON.stringify(path)}: ${why}`);
}
