// The files of the work tree, beside the index.

import { isSystemError } from "../../../system/errors.js";
import { type FileInfo, isFile, isFolder, isLink } from "../../../system/files.js";
import { decode, encode } from "../../../system/text.js";
import { fatal } from "../errors.js";
import { byPath, folderOf, foldersAbove, isSafePath, nameOf } from "../paths.js";
import { placeAt, type Repository } from "../repository.js";
import { inBatches } from "../store/disk.js";
import { type Entry, flags, Index, isIntended, type Stamp } from "../store/index-file.js";
import { Refs } from "../store/refs.js";
import { type Change, type Filter, type Item, isRegular, isSame, modes, offerTree } from "../store/trees.js";
import { endingsFor, toRepository, toWorktree } from "./line-endings.js";
import { PathRules } from "./rules.js";

const EXECUTABLE = 0o100;
const MOVING = "sandtab-moving";
/** A file's time may lag behind the clock by up to this. */
const CLOCK_TICK_MS = 20;

function serialOf({ version, ino }: FileInfo): number {
  if (version === undefined) return ino >>> 0;
  let hash = 0x811c9dc5;
  for (let at = 0; at < version.length; at++) hash = Math.imul(hash ^ version.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

/** Without a version, a file that has only just changed could change again and still look the same. */
function stampOf(info: FileInfo, seenAt: number): Stamp | undefined {
  if (info.version === undefined && info.mtime >= seenAt - CLOCK_TICK_MS) return undefined;
  return { mtime: Math.floor(info.mtime), size: info.size, serial: serialOf(info) };
}

const looksAs = (info: FileInfo, stamp: Stamp | undefined) =>
  stamp?.size === info.size && stamp.mtime === Math.floor(info.mtime) && stamp.serial === serialOf(info);

export class Worktree {
  /** Whether entries have got stamps that would spare the next command some reading. */
  private hasNewStamps = false;
  private isMoving = false;
  private readonly listings = new Map<string, Promise<Map<string, FileInfo>>>();
  readonly rules: PathRules;
  private readonly hasModes: boolean;

  private constructor(
    readonly repository: Repository,
    readonly top: string,
    readonly index: Index,
    private readonly indexInfo: FileInfo | undefined,
  ) {
    this.hasModes = repository.config.flag("core.filemode", true);
    this.rules = new PathRules(repository, index, (path) => this.info(path));
  }

  static async open(repository: Repository): Promise<Worktree> {
    const { top, disk, folder } = repository;
    if (!top) throw fatal("this operation must be run in a work tree");
    const [info, bytes] = await Promise.all([disk.info(`${folder}/index`), disk.read(`${folder}/index`)]);
    const worktree = new Worktree(repository, top, new Index(bytes), info);
    if (info && !(info.mode & EXECUTABLE)) await worktree.restoreModes();
    return worktree;
  }

  /** Opens it for a command that may change it, which then has the repository to itself. */
  static async lock(repository: Repository): Promise<Worktree> {
    await repository.lock();
    return Worktree.open(repository);
  }

  async save(): Promise<void> {
    await this.writeIndex();
    if (this.isMoving) await this.repository.removeState(MOVING);
  }

  /** Until the index is saved, a stop would leave some files as another commit has them. */
  noteMoving(): Promise<void> {
    this.isMoving = true;
    return this.repository.writeState(MOVING, "");
  }

  /** If so, a file that is already as it should become is no obstacle, and the same command can finish the work. */
  async wasStopped(): Promise<boolean> {
    return (await this.repository.readState(MOVING)) !== undefined;
  }

  /** For a command that only reads. It writes nothing if another has the index, or has changed it meanwhile. */
  async saveStamps(): Promise<void> {
    const { repository, indexInfo } = this;
    if (!this.hasNewStamps || !indexInfo || !(await repository.tryLock())) return;
    const now = await repository.disk.info(`${repository.folder}/index`);
    if (now && looksAs(now, stampOf(indexInfo, Infinity))) await this.writeIndex();
    repository.unlock();
  }

  /** What a folder holds. A link is not followed, so nothing lies below one. */
  list(folder: string): Promise<Map<string, FileInfo>> {
    let listing = this.listings.get(folder);
    if (!listing) {
      const read = async () => new Map(await this.repository.disk.list(`${this.top}/${folder}`));
      listing = folder ? this.info(folder).then((info) => (info && isFolder(info) ? read() : new Map())) : read();
      this.listings.set(folder, listing);
    }
    return listing;
  }

  async info(path: string): Promise<FileInfo | undefined> {
    return (await this.list(folderOf(path))).get(nameOf(path));
  }

  /** Call it after changing files. Until then, `list` and `info` answer as they did before. */
  forget(): void {
    this.listings.clear();
  }

  /** The HEAD of a repository that lies inside this one. */
  async nestedHead(path: string): Promise<{ id?: string } | undefined> {
    const { disk } = this.repository;
    const place = (await this.list(path)).has(".git") && (await placeAt(disk, `${this.top}/${path}`));
    return place ? new Refs(disk, place.folder).follow("HEAD") : undefined;
  }

  /**
   * What is at a path now, with its contents offered to the objects. With `stores`, they are written instead. With
   * `insists`, the file is looked at even if the user has promised that it is unchanged.
   */
  async current(path: string, stores = false, insists = false): Promise<Entry | undefined> {
    const { objects } = this.repository;
    const [info, entry] = [await this.info(path), this.index.entries.get(path)];
    if (!(insists && entry?.flags) && this.isUntouched(entry, info)) return entry;
    const known = entry ?? this.index.conflicts.get(path)?.[1];
    if (info && isFolder(info)) {
      const id = (await this.nestedHead(path))?.id ?? (known?.mode === modes.submodule ? known.id : undefined);
      return id ? { mode: modes.submodule, id } : undefined;
    }
    if (!info || !(isFile(info) || isLink(info))) return undefined;
    const stamp = stampOf(info, Date.now());
    const bytes = await this.read(path, info);
    const id = stores ? await objects.write("blob", bytes) : objects.offer("blob", bytes, () => this.read(path, info));
    // Where there are no links, a file that holds the target stands for one.
    const mode = known?.mode === modes.link && known.id === id ? known.mode : this.modeOf(info, known);
    if (!entry || isIntended(entry) || !isSame(entry, { mode, id })) return { mode, id, stamp };
    this.hasNewStamps ||= stamp !== undefined && !looksAs(info, entry.stamp);
    return Object.assign(entry, { stamp });
  }

  /** How the files differ from the index, in order. Paths with conflicts are left out. */
  async changes(filter?: Filter, stores = false): Promise<Change[]> {
    const entries = [...this.index.entries].filter(([path]) => filter?.matches(path) !== false);
    const folders = [...new Set(entries.map(([path]) => folderOf(path)))];
    const listings = new Map(await Promise.all(folders.map(async (it) => [it, await this.list(it)] as const)));
    const touched = entries.filter(
      ([path, it]) => !this.isUntouched(it, listings.get(folderOf(path))?.get(nameOf(path))),
    );
    const changes = await inBatches(touched, async ([path, entry]) => {
      return { path, old: isIntended(entry) ? undefined : entry, new: await this.current(path, stores), entry };
    });
    return changes
      .filter((change) => !change.old || !isSame(change.old, change.new))
      .map(({ entry, ...change }) => (change.new ? change : { ...change, old: entry }))
      .sort(byPath);
  }

  /** Offers the index as a tree, without its conflicts and what is only intended, and with these changes made. */
  stagedTree(changes: Change[] = []): string {
    const files = new Map<string, Item>(this.index.entries);
    for (const [path, entry] of this.index.entries) if (isIntended(entry)) files.delete(path);
    for (const { path, new: item } of changes) item ? files.set(path, item) : files.delete(path);
    return offerTree(this.repository.objects, files);
  }

  /** A file's contents as the repository would hold them. */
  async read(path: string, info: FileInfo): Promise<Uint8Array> {
    const { disk, objects, config } = this.repository;
    if (isLink(info)) return encode(await disk.files.readlink(`${this.top}/${path}`));
    const bytes = await disk.read(`${this.top}/${path}`);
    if (!bytes) throw fatal(`${path} vanished while git was reading it`);
    const staged = this.index.entries.get(path) ?? this.index.conflicts.get(path)?.[1];
    const endings = endingsFor(path, await this.rules.attributes(path), config);
    return toRepository(bytes, endings, async () =>
      staged && isRegular(staged) ? objects.blob(staged.id) : undefined,
    );
  }

  /** Removes files and links where these paths need folders, so that nothing is ever written through a link. */
  async clearWay(paths: Iterable<string>): Promise<void> {
    for (const folder of new Set([...paths].flatMap(foldersAbove))) {
      const info = await this.info(folder);
      if (info && !isFolder(info)) await this.repository.disk.remove(`${this.top}/${folder}`);
    }
  }

  /** Puts an item in place of whatever is at a path, to which the way is clear, and gives its entry. */
  async write(path: string, { mode, id }: Item): Promise<Entry> {
    const { disk, objects, config, process } = this.repository;
    if (!isSafePath(path)) throw fatal(`invalid path '${path}'`);
    const whole = `${this.top}/${path}`;
    const stored = mode === modes.submodule ? undefined : await objects.blob(id);
    const old = await this.info(path);
    if (old && (isFolder(old) ? stored : !isRegular({ mode, id }))) await disk.removeAll(whole);
    if (!stored) await disk.makeFolder(whole);
    else if (mode !== modes.link || !(await this.link(whole, stored))) {
      const bytes = toWorktree(stored, endingsFor(path, await this.rules.attributes(path), config));
      await disk.write(whole, bytes, mode === modes.program ? 0o777 & ~process.umask : undefined);
    }
    const info = await disk.info(whole);
    return { mode, id, stamp: info && stampOf(info, Date.now()) };
  }

  /** Removes a file, and the folders that it leaves empty. A folder at its path stays unless it is empty too. */
  async remove(path: string): Promise<void> {
    const { disk, process } = this.repository;
    const [info, whole] = [await this.info(path), `${this.top}/${path}`];
    if (!isSafePath(path)) throw fatal(`invalid path '${path}'`);
    if (info && isFolder(info)) return disk.prune(`${whole}/`, this.top, process.cwd);
    if (info) await disk.remove(whole);
    const above = folderOf(path) && (await this.info(folderOf(path)));
    if (above && isFolder(above)) await disk.prune(whole, this.top, process.cwd);
  }

  private writeIndex(): Promise<void> {
    return this.repository.disk.write(`${this.repository.folder}/index`, this.index.toBytes(), 0o744);
  }

  private isUntouched(entry: Entry | undefined, info: FileInfo | undefined): boolean {
    if (!entry || entry.flags) return entry !== undefined && Boolean((entry.flags ?? 0) & ~flags.intentToAdd);
    if (!info || isFolder(info) || !looksAs(info, entry.stamp)) return false;
    return entry.mode === modes.link || entry.mode === this.modeOf(info, entry);
  }

  private modeOf(info: FileInfo, known: Item | undefined): number {
    if (isLink(info)) return modes.link;
    if (!this.hasModes) return known && isRegular(known) ? known.mode : modes.file;
    return info.mode & EXECUTABLE ? modes.program : modes.file;
  }

  /** Gives false where files cannot be links. */
  private async link(whole: string, target: Uint8Array): Promise<boolean> {
    const { disk, config } = this.repository;
    if (!config.flag("core.symlinks", true)) return false;
    return disk
      .inFolder(whole, () => disk.files.symlink(decode(target), whole))
      .then(
        () => true,
        (error) => (isSystemError(error, "EPERM") ? false : Promise.reject(error)),
      );
  }

  /**
   * A workspace is stored without permissions and links, so a reload would look like a change to each. The index is
   * written as an executable file: when it has lost that bit, the others are lost too, and it says what they were.
   */
  private async restoreModes(): Promise<void> {
    const { disk, folder } = this.repository;
    for (const [path, entry] of this.index.entries) {
      if (entry.mode !== modes.program && entry.mode !== modes.link) continue;
      const info = await this.info(path);
      if (entry.mode === modes.program && info && isFile(info) && !(info.mode & EXECUTABLE))
        await disk.files.chmod(`${this.top}/${path}`, 0o755);
      const above = folderOf(path) && (await this.info(folderOf(path)));
      if (entry.mode === modes.link && !info && (above === "" || (above && isFolder(above))))
        await this.write(path, entry);
    }
    this.forget();
    await disk.files.chmod(`${folder}/index`, 0o744);
  }
}
