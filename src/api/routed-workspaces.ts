import type { Folder } from "../folders/folder.js";
import type { FileChange, GuestChange } from "../protocol/file-changes.js";
import type { FileContent } from "../protocol/file-data.js";
import { isFolderWorkspace } from "../protocol/folders.js";
import type { FileRecord } from "../storage/records.js";
import { type Author, type Merged, Workspaces } from "../storage/workspaces.js";
import type { Keeping } from "./keeping.js";

/** Every workspace: those in the browser's storage, and folders on disk, whose code loads when one is first used. */
export class RoutedWorkspaces extends Workspaces {
  constructor(
    private readonly keeping: () => Promise<Keeping>,
    private readonly keepsDeleted: boolean,
    ...stored: ConstructorParameters<typeof Workspaces>
  ) {
    super(...stored);
  }

  override get(workspace: string, path: string): Promise<FileRecord | undefined> {
    return this.#onDisk(workspace, (it) => it.get(path)) ?? super.get(workspace, path);
  }

  override list(workspace: string, folder = ""): Promise<FileRecord[]> {
    return this.#onDisk(workspace, (it) => it.list(folder)) ?? super.list(workspace, folder);
  }

  override changesAt(workspace: string, paths: Iterable<string>): Promise<FileChange[]> {
    return this.#onDisk(workspace, (it) => it.changesAt(paths)) ?? super.changesAt(workspace, paths);
  }

  override write(workspace: string, path: string, content?: FileContent, writer?: string): Promise<void> {
    return (
      this.#onDisk(workspace, (it) => it.write(path, content, writer)) ?? super.write(workspace, path, content, writer)
    );
  }

  override move(workspace: string, from: string, to: string): Promise<void> {
    return this.#onDisk(workspace, (it) => it.move(from, to)) ?? super.move(workspace, from, to);
  }

  /** To remove all of a folder's workspace is to forget the folder. */
  override async remove(workspace: string, path: string): Promise<boolean> {
    if (!isFolderWorkspace(workspace)) return super.remove(workspace, path);
    if (path !== "") return this.#folder(workspace, (it) => it.remove(path));
    await (await (await this.keeping()).folders()).forget(workspace);
    return true;
  }

  override async apply(workspace: string, changes: GuestChange[], author: Author): Promise<Merged> {
    if (isFolderWorkspace(workspace)) return this.#folder(workspace, (it) => it.apply(changes, author));
    const store = () => super.apply(workspace, changes, author);
    if (!this.keepsDeleted || !changes.some(({ type }) => type === "deleted")) return store();
    // The changes matter more than the bin, whose code may fail to load.
    return this.keeping().then((it) => it.withDeletedKept(workspace, changes, store), store);
  }

  /** Nothing is copied into a person's folder unasked. */
  override async copyIfEmpty(from: string, to: string): Promise<void> {
    if (!isFolderWorkspace(to)) await super.copyIfEmpty(from, to);
  }

  #onDisk<T>(workspace: string, work: (folder: Folder) => Promise<T>): Promise<T> | undefined {
    return isFolderWorkspace(workspace) ? this.#folder(workspace, work) : undefined;
  }

  async #folder<T>(workspace: string, work: (folder: Folder) => Promise<T>): Promise<T> {
    return work(await (await this.keeping()).folder(workspace));
  }
}
