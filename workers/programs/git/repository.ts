import { unavailable } from "../../system/errors.js";
import { isFolder } from "../../system/files.js";
import type { Process } from "../../system/process.js";
import { MACHINE, USER } from "../common/identity.js";
import { fatal } from "./errors.js";
import { readMoment } from "./history/dates.js";
import { absolutePath, folderOf, quotePath, relativePath } from "./paths.js";
import { globalConfigPaths, type Session, settingsIn, tell } from "./session.js";
import { type Commit, readCommit, type Signature } from "./store/commits.js";
import { Config, withSetting } from "./store/config.js";
import { Disk } from "./store/disk.js";
import { EMPTY_TREE, Objects } from "./store/objects.js";
import { BRANCHES, Refs } from "./store/refs.js";

const [LOCK_WAIT_MS, LOCK_RETRY_MS] = [10_000, 20];

/** Where a repository is. Both paths are real ones. A bare repository has no `top`. */
export interface Place {
  folder: string;
  top?: string;
  /** Where drafts are written, if not in `folder`. */
  scratch?: string;
}

/** For the commands that also work on plain files. */
export const withoutRepository = (top?: string): Place => ({ folder: "/dev/null", top, scratch: top });

/** The repository whose top, or whose own folder, is this one. */
export async function placeAt(disk: Disk, path: string): Promise<Place | undefined> {
  const isRepository = async (folder: string) => {
    const names = (await disk.list(folder)).map(([name]) => name);
    if (names.includes("commondir")) throw unavailable("a linked work tree");
    return ["HEAD", "objects", "refs"].every((name) => names.includes(name));
  };
  const info = await disk.info(`${path}/.git`);
  const link = info && !isFolder(info) ? /^gitdir: (.+)/.exec((await disk.text(`${path}/.git`)) ?? "") : undefined;
  const folder = absolutePath(path, link?.[1] ?? ".git");
  if (info && (await isRepository(folder))) return { folder, top: path };
  return (await isRepository(path || "/")) ? { folder: path } : undefined;
}

export async function findPlace({ files, cwd }: Process): Promise<Place | undefined> {
  const disk = new Disk(files, cwd);
  for (let path = cwd; path; path = folderOf(path)) {
    const place = await placeAt(disk, path);
    if (place) return place;
  }
  return undefined;
}

export class Repository {
  readonly process: Process;
  readonly folder: string;
  readonly top: string | undefined;
  /** The current folder, as a path from the top. */
  readonly prefix: string;
  readonly objects: Objects;
  readonly refs: Refs;
  private readonly commits = new Map<string, Commit>();
  private shallowIds?: Promise<Set<string>>;

  private constructor(
    readonly session: Session,
    { folder, top }: Place,
    readonly disk: Disk,
    readonly config: Config,
  ) {
    this.process = session.process;
    this.folder = folder;
    this.top = top;
    this.prefix = top && this.process.cwd.startsWith(`${top}/`) ? this.process.cwd.slice(top.length + 1) : "";
    this.objects = new Objects(disk, `${folder}/objects`);
    this.refs = new Refs(disk, folder, top ? () => this.signature("committer") : undefined);
  }

  static async open(session: Session, given?: Place): Promise<Repository> {
    const { process, overrides } = session;
    const place = given ?? (await findPlace(process));
    if (!place) throw fatal("not a git repository (or any of the parent directories): .git");
    const disk = new Disk(process.files, place.scratch ?? place.folder);
    const settings = await settingsIn(disk, [...globalConfigPaths(process), `${place.folder}/config`]);
    const extension = settings.find(({ key }) => key.startsWith("extensions."));
    if (extension) throw unavailable(`a repository with ${extension.key}`);
    return new Repository(session, place, disk, new Config([...settings, ...overrides]));
  }

  print(text: string): Promise<void> {
    return this.process.print(text);
  }

  tell(text: string): Promise<void> {
    return tell(this.process, text);
  }

  quote(path: string): string {
    return quotePath(path, this.config.flag("core.quotepath", true));
  }

  /** A path as it is seen from the current folder. */
  shown(path: string): string {
    return this.quote(relativePath(this.prefix, path));
  }

  short(id: string): Promise<string> {
    return this.objects.abbreviate(id, Math.max(4, Number(this.config.get("core.abbrev")) || 7));
  }

  /** Unlike git's lock files, this claim ends with its process, so a stop or a reload leaves nothing to clear away. */
  tryLock(): Promise<boolean> {
    return this.process.claimDatabase(`${this.folder}/index`);
  }

  async lock(): Promise<void> {
    for (let waited = 0; !(await this.tryLock()); waited += LOCK_RETRY_MS) {
      if (waited >= LOCK_WAIT_MS) throw fatal("Another git process seems to be running in this repository.");
      await this.process.sleep(LOCK_RETRY_MS);
    }
    this.rescan();
  }

  unlock(): void {
    this.process.releaseDatabase(`${this.folder}/index`);
  }

  /** `branch` is a short name, and is missing if HEAD is detached. `id` is missing before the first commit. */
  async head(): Promise<{ branch?: string; id?: string }> {
    const { name, id } = await this.refs.follow("HEAD");
    return { branch: name === "HEAD" ? undefined : name.replace(BRANCHES, ""), id };
  }

  async commit(id: string): Promise<Commit> {
    let commit = this.commits.get(id);
    if (!commit) {
      if (this.process.mustPause()) await this.process.pause();
      commit = readCommit(id, (await this.objects.read(id, "commit")).bytes);
      if ((await this.shallow()).has(id)) commit.parents = [];
      this.commits.set(id, commit);
    }
    return commit;
  }

  async treeOf(commit: string | undefined): Promise<string> {
    return commit ? (await this.commit(commit)).tree : EMPTY_TREE;
  }

  /** The commits whose parents a shallow clone left out. */
  shallow(): Promise<Set<string>> {
    this.shallowIds ??= this.readState("shallow").then((text) => new Set(text?.match(/\w+/g)));
    return this.shallowIds;
  }

  /** Call it after another process has added objects or moved refs. */
  rescan(): void {
    this.refs.rescan();
    this.objects.rescan();
    this.commits.clear();
    this.shallowIds = undefined;
  }

  /** Reads a file of the repository's own, such as MERGE_MSG. */
  readState(name: string): Promise<string | undefined> {
    return this.disk.text(`${this.folder}/${name}`);
  }

  writeState(name: string, text: string): Promise<void> {
    return this.disk.write(`${this.folder}/${name}`, text);
  }

  async removeState(...names: string[]): Promise<void> {
    await Promise.all(names.map((name) => this.disk.remove(`${this.folder}/${name}`)));
  }

  async editConfig(edit: (text: string) => string): Promise<void> {
    await this.writeState("config", edit((await this.readState("config")) ?? ""));
  }

  async configure(values: Record<string, string | undefined>): Promise<void> {
    const settings = Object.entries(values);
    await this.editConfig((text) => settings.reduce((edited, [key, value]) => withSetting(edited, key, value), text));
    this.config.settings.push(...settings.map(([key, value]) => ({ key, value })));
  }

  /** With no name or address set, they are those of the shell's user. */
  signature(role: "author" | "committer"): Signature {
    const { env } = this.process;
    const given = (part: string) =>
      env[`GIT_${role}_${part}`.toUpperCase()] ?? this.config.get(`${role}.${part}`) ?? this.config.get(`user.${part}`);
    const name = plainName(given("name") ?? USER.name);
    const email = plainName(given("email") ?? env.EMAIL ?? `${USER.name}@${MACHINE.host}`);
    if (!name) throw fatal(`empty ident name (for <${email}>) not allowed`);
    return { name, email, ...readMoment(env[`GIT_${role.toUpperCase()}_DATE`], env) };
  }
}

/** Drops what would break a commit's header, and the punctuation that git trims. */
export const plainName = (text: string): string => text.replace(/^[\s.,:;<>"'\\]+|[\s.,:;<>"'\\]+$|[<>\n\0]/g, "");
