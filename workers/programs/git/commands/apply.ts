// Every patch is tried in memory first, so one that fails leaves all files as they were.

import { isFolder } from "../../../system/files.js";
import { decode } from "../../../system/text.js";
import { openInput, readAll } from "../../common/input.js";
import { readChoice, readCount } from "../../common/operands.js";
import type { CommandLine } from "../../common/options.js";
import { compileGlob } from "../../common/patterns/glob.js";
import { type End, Misfit, type Patch, patched, readGitPatches } from "../diff/read-patch.js";
import { showTotals } from "../diff/stat.js";
import { lines, refusal } from "../errors.js";
import { mergeFile } from "../merge/contents.js";
import { foldersAbove, isSafePath, within } from "../paths.js";
import { findPlace, Repository, withoutRepository } from "../repository.js";
import { readLine, type Session } from "../session.js";
import type { Stages } from "../store/index-file.js";
import { EMPTY_BLOB } from "../store/objects.js";
import { type Item, isRegular, isSame, kindOf, modes } from "../store/trees.js";
import { applyUpdates } from "../work/checkout.js";
import { Worktree } from "../work/worktree.js";

const SYNTAX = {
  check: "--check",
  stat: "--stat",
  numstat: "--numstat",
  index: "--index",
  cached: "--cached",
  threeWay: "-3 --3way",
  reverse: "-R --reverse",
  strip: "-p=",
  directory: "--directory=",
  include: "--include=",
  exclude: "--exclude=",
  recount: "--recount",
  bare: "--unidiff-zero",
  ignoreSpace: "--ignore-whitespace --ignore-space-change",
  whitespace: "--whitespace=",
  allowEmpty: "--allow-empty",
  verbose: "-v --verbose",
  usual: "--binary",
};
const [NAME_COLUMNS, BAR_END] = [50, 70];

type Line = CommandLine<keyof typeof SYNTAX>;
const pathOf = (patch: Patch) => ((patch.new ?? patch.old) as End).path;

class Application {
  /** What the patches so far have made of each path. */
  readonly results = new Map<string, Item | undefined>();
  readonly conflicts = new Map<string, Stages>();
  readonly usesIndex: boolean;
  /** Paths that some patch takes away, which another may then use. */
  private readonly leaving: Set<string>;

  constructor(
    private readonly worktree: Worktree,
    private readonly line: Line,
    patches: Patch[],
  ) {
    this.usesIndex = line.last("index", "cached", "threeWay") !== undefined;
    this.leaving = new Set(
      patches.flatMap(({ old, new: now, isCopy }) => (old && !isCopy && old.path !== now?.path ? [old.path] : [])),
    );
  }

  async add(patch: Patch): Promise<void> {
    const { objects } = this.worktree.repository;
    const { old, new: now } = patch;
    // A rename or a copy is of the file as it was before any of the patches.
    const source = old && (await this.itemAt(old.path, now !== undefined && old.path !== now.path));
    const isMakingFile = !patch.isGit && patch.hunks.every((hunk) => hunk.lines.every(({ mark }) => mark === "+"));
    if (old && !source && !isMakingFile)
      throw new Misfit(`${old.path}: ${this.usesIndex ? "does not exist in index" : "No such file or directory"}`);
    if (source && old?.mode && kindOf(source) !== kindOf({ mode: old.mode, id: "" }))
      throw new Misfit(`${old.path}: wrong type`);
    if (now && (now.path !== old?.path || !source)) await this.checkFree(now.path);
    const stated = now?.mode !== undefined && now.mode !== old?.mode ? now.mode : (source?.mode ?? modes.file);
    if (stated !== modes.link && !isRegular({ mode: stated, id: "" }))
      throw new Misfit(`${pathOf(patch)}: only files and links can be patched`);
    const mode = stated === modes.link ? stated : stated & 0o100 ? modes.program : modes.file;
    const id = (await this.mergeThreeWays(patch, source)) ?? (await this.patchBlob(patch, source?.id ?? EMPTY_BLOB));
    if (!now && (await objects.blob(id)).length > 0)
      throw new Misfit(`${pathOf(patch)}: removal patch leaves file contents`);
    if (old && old.path !== now?.path && !patch.isCopy && !(now && this.results.get(old.path)))
      this.results.set(old.path, undefined);
    if (now) this.results.set(now.path, { mode, id });
  }

  private async patchBlob(patch: Patch, id: string): Promise<string> {
    const [{ objects }, path] = [this.worktree.repository, patch.old?.path ?? pathOf(patch)];
    const matching = { ignoresSpace: this.line.has("ignoreSpace"), allowsBare: this.line.has("bare") };
    try {
      return objects.offer("blob", patched(path, await objects.blob(id), patch, matching));
    } catch (error) {
      throw error instanceof Misfit ? new Misfit(`${error.message}\nerror: ${path}: patch does not apply`) : error;
    }
  }

  private async mergeThreeWays(patch: Patch, ours: Item | undefined): Promise<string | undefined> {
    const { repository } = this.worktree;
    if (!this.line.has("threeWay") || !ours || !patch.new || patch.hunks.length === 0) return undefined;
    const [id] =
      (patch.old?.id?.length ?? 0) >= 4 ? await repository.objects.idsStartingWith(patch.old?.id as string) : [];
    if (!id) {
      await repository.tell(
        "error: repository lacks the necessary blob to perform 3-way merge.\nFalling back to direct application...\n",
      );
      return undefined;
    }
    const [{ path }, { mode }] = [patch.new, ours];
    const stages: [Item, Item, Item] = [{ mode, id }, ours, { mode, id: await this.patchBlob(patch, id) }];
    const { item, isClean } = await mergeFile(this.worktree, path, stages, {
      labels: ["base", "ours", "theirs"],
      algorithm: "myers",
    });
    if (!isClean) this.conflicts.set(path, stages);
    await repository.tell(`Applied patch to '${path}' ${isClean ? "cleanly" : "with conflicts"}.\n`);
    return item.id;
  }

  private async itemAt(path: string, isOriginal: boolean): Promise<Item | undefined> {
    if (this.results.has(path) && !isOriginal) return this.results.get(path);
    const entry = this.worktree.index.entries.get(path);
    if (this.line.has("cached")) return entry;
    const file = await this.worktree.current(path, false, true);
    if (this.usesIndex && entry && file && !isSame(entry, file)) throw new Misfit(`${path}: does not match index`);
    return this.usesIndex ? entry : file;
  }

  /** Nothing may be at a new file's path, and only folders above it: it must never be written through a link. */
  private async checkFree(path: string): Promise<void> {
    const { worktree, results, leaving } = this;
    for (const it of [...foldersAbove(path), path]) {
      const info = this.line.has("cached") ? undefined : await worktree.info(it);
      const inside =
        it === path && info && isFolder(info) ? await worktree.repository.disk.filesBelow(`${worktree.top}/${it}`) : [];
      const isOnDisk = info && (!isFolder(info) || inside.some((name) => !leaving.has(`${it}/${name}`)));
      const isStaged = this.usesIndex && worktree.index.has(it);
      if (!(results.has(it) ? results.get(it) : (isOnDisk || isStaged) && !(leaving.has(it) && inside.length === 0)))
        continue;
      if (it !== path) throw new Misfit(`affected file '${path}' is beyond a file or a symbolic link`);
      throw new Misfit(`${path}: already exists in ${isStaged ? "index" : "working directory"}`);
    }
  }
}

async function readAllPatches(repository: Repository, line: Line, names: string[]): Promise<Patch[]> {
  const { process, prefix } = repository;
  const strip = readCount(line.value("strip") ?? "1", "number of folders");
  const reading = { strip, isReversed: line.has("reverse"), recounts: line.has("recount") };
  const patches: Patch[][] = [];
  for (const name of names.length > 0 ? names : ["-"]) {
    const stream = await openInput(process, name).catch((error) => {
      throw refusal(`can't open patch '${name}': ${error.message}`, 128);
    });
    patches.push(readGitPatches(decode(await readAll(stream)), reading));
    if (patches.at(-1)?.length === 0 && !line.has("allowEmpty"))
      throw refusal('No valid patches in input (allow with "--allow-empty")', 128);
  }
  const root = line.value("directory")?.replace(/\/+$/, "") ?? "";
  const rules = line.options.filter(([name]) => name === "include" || name === "exclude");
  return patches.flat().filter((patch) => {
    for (const end of [patch.old, patch.new]) {
      if (end) end.path = within(patch.isGit ? "" : prefix, within(root, end.path));
      if (end && !isSafePath(end.path)) throw refusal(`invalid path '${end.path}'`, 128);
    }
    const [rule] = rules.find(([, glob = ""]) => compileGlob(glob).test(pathOf(patch))) ?? [];
    return pathOf(patch).startsWith(within(prefix, "")) && (rule ? rule === "include" : !line.has("include"));
  });
}

function showTables(repository: Repository, line: Line, patches: Patch[]): string {
  const tallies = patches.map((patch) => {
    const count = (sign: string) =>
      patch.hunks.flatMap((hunk) => hunk.lines).filter(({ mark }) => mark === sign).length;
    const change = { path: repository.quote(pathOf(patch)) };
    return { change, added: count("+"), deleted: count("-"), isBinary: patch.block !== undefined };
  });
  const width = Math.min(
    NAME_COLUMNS,
    tallies.reduce((most, it) => Math.max(most, it.change.path.length), 0),
  );
  const largest = tallies.reduce((most, it) => Math.max(most, it.added + it.deleted), 1);
  const scaled = (count: number) => Math.round((count * Math.min(largest, BAR_END - width)) / largest);
  const bars = tallies.map(({ change: { path }, added, deleted, isBinary }) => {
    const name = path.length > width ? `...${path.slice(3 - width).replace(/^[^/]*(?=\/)/, "")}` : path;
    const bar = "+".repeat(scaled(added)).padEnd(scaled(added + deleted), "-");
    return ` ${name.padEnd(width)} |${isBinary ? "  Bin" : `${String(added + deleted).padStart(5)} ${bar}`}`;
  });
  const numbers = tallies.map((it) => `${it.isBinary ? "-\t-" : `${it.added}\t${it.deleted}`}\t${it.change.path}`);
  return (line.has("stat") ? lines(bars) + showTotals(tallies) : "") + (line.has("numstat") ? lines(numbers) : "");
}

export async function apply(session: Session, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  readChoice(line.value("whitespace") ?? "warn", "--whitespace", ["warn", "nowarn"], 128);
  const place = await findPlace(session.process);
  const needsPlace = place || line.last("index", "cached", "threeWay");
  const repository = await Repository.open(session, needsPlace ? place : withoutRepository(session.process.cwd));
  // The input may come from another git, which may want the lock.
  const patches = await readAllPatches(repository, line, line.all);
  const worktree = await (place ? Worktree.lock(repository) : Worktree.open(repository));
  const application = new Application(worktree, line, patches);
  let hasFailed = false;
  for (const patch of line.last("stat", "numstat") && !line.has("check") ? [] : patches) {
    if (line.has("verbose")) await repository.tell(`Checking patch ${pathOf(patch)}...\n`);
    await application.add(patch).catch(async (error) => {
      if (!(error instanceof Misfit)) throw error;
      hasFailed = true;
      await repository.tell(`error: ${error.message}\n`);
    });
  }
  if (hasFailed) return 1;
  if (line.last("check", "stat", "numstat"))
    return repository.print(showTables(repository, line, patches)).then(() => 0);

  const { results, conflicts, usesIndex } = application;
  const updates = Array.from(results, ([path, item]) => ({ path, new: item }));
  for (const item of usesIndex ? [...results.values(), ...[...conflicts.values()].flat()] : [])
    if (item) await repository.objects.store(item.id);
  if (line.has("cached")) for (const it of updates) worktree.index.set(it.path, it.new);
  else await applyUpdates(worktree, updates, usesIndex);
  for (const [path, stages] of conflicts) worktree.index.setConflict(path, stages);
  if (usesIndex) await worktree.save();
  if (line.has("verbose")) await repository.tell(lines(patches.map((it) => `Applied patch ${pathOf(it)} cleanly.`)));
  await repository.tell(lines(conflicts.keys(), "U "));
  return Number(conflicts.size > 0);
}
