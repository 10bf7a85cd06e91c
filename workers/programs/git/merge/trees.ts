// A three-way merge of trees, which decides as git's "ort" strategy does. It only offers objects, and writes nothing.

import { unavailable } from "../../../system/errors.js";
import { lines } from "../errors.js";
import { mergeBases } from "../history/walk.js";
import { comparePaths, foldersAbove } from "../paths.js";
import type { Stages } from "../store/index-file.js";
import { compareTrees, filesOf, type Item, isRegular, isSame, kindOf, modes, offerTree } from "../store/trees.js";
import { switchTree } from "../work/checkout.js";
import type { Worktree } from "../work/worktree.js";
import { type MergeOptions, mergeFile } from "./contents.js";
import { findMoves, followFolder, type Moves, type Side } from "./moves.js";
import type { Three } from "./text.js";

export interface Merged {
  /** What the files are to be, with conflict markers. */
  tree: string;
  conflicts: Map<string, Stages>;
  isClean: boolean;
  report: string;
}

/** The versions that meet at a path, and the path that each has in its own tree. */
interface Meeting {
  items: Stages;
  names: Three<string>;
  /** Whether it is in doubt that this is the right path for them. */
  isMisplaced?: boolean;
}

type SideNumber = 1 | 2;
const SIDES = [1, 2] as const;
const opposite = (side: SideNumber) => (3 - side) as SideNumber;
const only = (side: number, item: Item | undefined, base?: Item) => Object.assign([base] as Stages, { [side]: item });

class TreeMerge {
  private readonly meetings = new Map<string, Meeting>();
  private readonly messages = new Map<string, string[]>();
  private readonly conflicts = new Map<string, Stages>();
  /** It begins with the paths that neither side has changed. */
  private readonly result: Map<string, Item>;
  private readonly folders = new Set<string>();
  private hasSplitFolder = false;

  constructor(
    private readonly worktree: Worktree,
    private readonly options: MergeOptions,
    private readonly base: Map<string, Item>,
    private readonly sides: Record<SideNumber, Side>,
  ) {
    this.result = new Map(base);
    for (const side of SIDES) for (const { path } of sides[side].changes) this.at(path);
  }

  async run(): Promise<Merged> {
    const { repository } = this.worktree;
    const [us, them] = [this.sides[1], this.sides[2]];
    const moves = { 1: await findMoves(repository, us, them), 2: await findMoves(repository, them, us) };
    const setting = repository.config.get("merge.directoryrenames") ?? "conflict";
    if (setting !== "conflict" && repository.config.flag("merge.directoryrenames"))
      throw unavailable("the setting merge.directoryRenames=true");
    if (setting === "conflict" && !this.options.depth) for (const side of SIDES) this.followFolders(side, moves);
    for (const side of SIDES)
      for (const [from, to] of moves[side].files) {
        const rival = moves[opposite(side)].files.get(from);
        if (rival === undefined) await this.followRename(side, from, to);
        else if (side === 1) await this.followBothRenames(from, to, rival);
      }
    for (const path of this.result.keys()) this.noteFolders(path);
    // Backwards, so that it is known by then whether a path is still needed as a folder.
    for (const path of [...this.meetings.keys()].sort(comparePaths).reverse()) await this.settle(path, this.at(path));
    const said = [...this.messages].sort(([a], [b]) => comparePaths(a, b)).flatMap(([, texts]) => texts);
    const { conflicts, result, hasSplitFolder } = this;
    const isClean = conflicts.size === 0 && !hasSplitFolder;
    return { tree: offerTree(repository.objects, result), conflicts, isClean, report: lines(said) };
  }

  private at(path: string): Meeting {
    const items: Stages = [this.base.get(path), this.sides[1].files.get(path), this.sides[2].files.get(path)];
    const meeting = this.meetings.get(path) ?? { items, names: [path, path, path] };
    this.meetings.set(path, meeting);
    this.result.delete(path);
    return meeting;
  }

  private say(path: string, ...texts: string[]): void {
    this.messages.set(path, [...(this.messages.get(path) ?? []), ...texts]);
  }

  /** Moves what a side has added to a folder that the other has renamed, and leaves the user to confirm that. */
  private followFolders(side: SideNumber, moves: Record<SideNumber, Moves>): void {
    const [own, theirs, { labels }] = [moves[side], moves[opposite(side)], this.options];
    for (const [folder, target] of theirs.folders) {
      if (target !== undefined) continue;
      this.hasSplitFolder = true;
      this.say(
        folder,
        `CONFLICT (directory rename split): Unclear where to rename ${folder} to; it was renamed to multiple other directories, with no destination getting a majority of the files.`,
      );
    }
    const sources = new Map(Array.from(own.files, ([from, to]) => [to, from]));
    for (const { path, old } of this.sides[side].changes) {
      const target = old ? undefined : followFolder(path, theirs, own);
      if (target === undefined) continue;
      const [from, to, source] = [this.at(path), this.at(target), sources.get(path)];
      if (to.items[side]) {
        this.hasSplitFolder = true;
        this.say(
          target,
          `CONFLICT (implicit dir rename): Existing file/dir at ${target} in the way of implicit directory rename(s) putting the following path(s) there: ${path}.`,
        );
        continue;
      }
      [to.items[side], to.names[side], to.isMisplaced, from.items[side]] = [from.items[side], path, true, undefined];
      if (source) own.files.set(source, target);
      const deed = source ? `${source} renamed to ${path} in ${labels[side]},` : `${path} added in ${labels[side]}`;
      this.say(
        target,
        `CONFLICT (file location): ${deed} inside a directory that was renamed in ${labels[opposite(side)]}, suggesting it should perhaps be moved to ${target}.`,
      );
    }
  }

  /** Brings the other side's version to where one side has renamed a file. */
  private async followRename(side: SideNumber, from: string, to: string): Promise<void> {
    const [old, now, other, { labels }] = [this.at(from), this.at(to), opposite(side), this.options];
    const [base, moved, stayed] = [old.items[0], now.items[side] as Item, old.items[other]];
    if (stayed && isRegular(stayed) !== isRegular(moved)) {
      [now.items[0], old.items[0]] = [base, undefined];
      return;
    }
    if (!stayed) {
      now.isMisplaced = true;
      if (!now.items[other]) [now.items[0], now.names[0]] = [base, from];
      this.say(
        to,
        `CONFLICT (rename/delete): ${from} renamed to ${to} in ${labels[side]}, but deleted in ${labels[other]}.`,
      );
    } else if (now.items[other]) {
      const items = Object.assign(only(side, moved, base), { [other]: stayed });
      const names = Object.assign<Three<string>, object>([from, from, from], { [side]: to });
      const { item, isClean } = await this.mergeContents(from, { items, names }, true);
      now.items[side] = item;
      if (!isClean)
        this.say(
          to,
          `CONFLICT (rename involved in collision): rename of ${from} -> ${to} has content conflicts AND collides with another path; this may result in nested conflict markers.`,
        );
    } else [now.items[0], now.items[other], now.names[0], now.names[other]] = [base, stayed, from, from];
    old.items = [];
  }

  private async followBothRenames(from: string, ourPath: string, theirPath: string): Promise<void> {
    const [old, ours, theirs, { labels }] = [this.at(from), this.at(ourPath), this.at(theirPath), this.options];
    if (ours === theirs) {
      [ours.items[0], old.items] = [old.items[0], []];
      return;
    }
    const items: Stages = [old.items[0], ours.items[1], theirs.items[2]];
    const { item, isClean } = await this.mergeContents(from, { items, names: [from, ourPath, theirPath] }, true);
    if (isClean || !isSame(item, items[1])) theirs.items[2] = item;
    ours.items[1] = item;
    for (const meeting of [old, ours, theirs]) meeting.isMisplaced = true;
    this.say(
      from,
      `CONFLICT (rename/rename): ${from} renamed to ${ourPath} in ${labels[1]} and to ${theirPath} in ${labels[2]}.`,
    );
  }

  private async mergeContents(path: string, { items, names }: Meeting, isNested = false) {
    const isRenamed = new Set(names).size > 1;
    const labels = this.options.labels.map((it, side) => (isRenamed ? `${it}:${names[side]}` : it)) as Three<string>;
    const merged = await mergeFile(this.worktree, path, items as Three<Item>, { ...this.options, labels }, isNested);
    this.say(path, ...merged.messages);
    return merged;
  }

  private async settle(given: string, meeting: Meeting): Promise<void> {
    const { items, isMisplaced } = meeting;
    const [[base, ours, theirs], { labels, depth }] = [items, this.options];
    const isAgreed = isSame(ours, theirs) || isSame(base, ours) || isSame(base, theirs);
    const [agreed, side] = [isSame(base, ours) ? theirs : ours, ours ? 1 : 2];
    const owner = this.sides[1].files.has(given) ? 1 : this.sides[2].files.has(given) ? 2 : side;
    let path = given;
    if (this.folders.has(given) && (isAgreed && !isMisplaced ? agreed : (ours ?? theirs))) {
      path = this.freePath(given, owner);
      this.say(
        path,
        `CONFLICT (file/directory): directory in the way of ${given} from ${labels[owner]}; moving it to ${path} instead.`,
      );
    }
    const isInDoubt = isMisplaced || path !== given;
    // A file that merges well and only has a folder in its way is recorded for the side that put it there.
    const stagesOf = (item: Item | undefined) => (path === given ? items : only(owner, item));
    if (isAgreed)
      this.put(
        path,
        isMisplaced ? (agreed ?? ours ?? theirs) : agreed,
        isInDoubt ? (ours && theirs ? stagesOf(agreed) : items) : undefined,
      );
    else if (!ours || !theirs) {
      this.put(path, depth ? base : (ours ?? theirs), items);
      if (!isMisplaced || base?.id !== (ours ?? theirs)?.id)
        this.say(
          path,
          `CONFLICT (modify/delete): ${path} deleted in ${labels[3 - side]} and modified in ${labels[side]}.  Version ${labels[side]} of ${path} left in tree.`,
        );
    } else if (kindOf(ours) !== kindOf(theirs)) this.keepApart(path, [base, ours, theirs]);
    else {
      const { item, isClean } = await this.mergeContents(path, meeting);
      const stages = isClean ? stagesOf(item) : items;
      this.put(path, item, isClean && !isInDoubt ? undefined : stages);
      const reason = item.mode === modes.submodule ? "submodule" : base ? "content" : "add/add";
      if (!isClean) this.say(path, `CONFLICT (${reason}): Merge conflict in ${path}`);
    }
  }

  /** A file and a link, say. The file gives way. */
  private keepApart(path: string, items: [Item | undefined, Item, Item]): void {
    const [base] = items;
    const leaving = SIDES.filter((side) => !isRegular(items[opposite(side)]));
    if (this.options.depth) this.put(path, base);
    for (const side of this.options.depth ? [] : SIDES) {
      const stages = only(side, items[side], base && kindOf(base) === kindOf(items[side]) ? base : undefined);
      this.put(leaving.includes(side) ? this.freePath(path, side) : path, items[side], stages);
    }
    this.say(
      path,
      `CONFLICT (distinct types): ${path} had different types on each side; renamed ${leaving.length > 1 ? "both" : "one"} of them so each can be recorded somewhere.`,
    );
  }

  private freePath(path: string, side: number): string {
    const plain = `${path}~${this.options.labels[side]?.replaceAll("/", "_")}`;
    let free = plain;
    for (let n = 0; [this.meetings, this.result, this.folders].some((it) => it.has(free)); n++) free = `${plain}_${n}`;
    return free;
  }

  private put(path: string, item: Item | undefined, conflict?: Stages): void {
    if (conflict?.some(Boolean)) this.conflicts.set(path, conflict);
    if (!item) return;
    this.result.set(path, item);
    this.noteFolders(path);
  }

  private noteFolders(path: string): void {
    for (const folder of foldersAbove(path)) this.folders.add(folder);
  }
}

export async function mergeTrees(
  worktree: Worktree,
  [base, ours, theirs]: Three<string>,
  options: MergeOptions,
): Promise<Merged> {
  const { objects } = worktree.repository;
  const baseFiles = await filesOf(objects, base);
  const sideOf = async (tree: string): Promise<Side> => {
    const [changes, files] = [await compareTrees(objects, base, tree), new Map(baseFiles)];
    for (const { path, new: item } of changes) item ? files.set(path, item) : files.delete(path);
    return { changes, files };
  };
  return new TreeMerge(worktree, options, baseFiles, { 1: await sideOf(ours), 2: await sideOf(theirs) }).run();
}

/** The tree to merge against, and its label. Several merge bases are first merged with each other, the oldest first. */
export async function baseOf(worktree: Worktree, bases: string[], depth = 1): Promise<[tree: string, label: string]> {
  const { repository } = worktree;
  const [first, ...rest] = bases.toReversed();
  let tree = await repository.treeOf(first);
  if (!first || rest.length === 0) return [tree, first ? await repository.short(first) : "empty tree"];
  const joined = [first];
  for (const next of rest) {
    const [base, label] = await baseOf(worktree, await mergeBases(repository, joined, [next]), depth + 1);
    const labels: Three<string> = [label, "Temporary merge branch 1", "Temporary merge branch 2"];
    ({ tree } = await mergeTrees(worktree, [base, tree, await repository.treeOf(next)], { labels, depth }));
    joined.push(next);
  }
  return [tree, "merged common ancestors"];
}

/** Makes the files and the index so, unless that would lose a change. `from` is our tree. The caller saves the index. */
export async function applyMerged(worktree: Worktree, from: string, { tree, conflicts }: Merged): Promise<void> {
  await switchTree(worktree, from, tree, "merge");
  for (const [path, stages] of conflicts) {
    for (const item of stages)
      if (item && item.mode !== modes.submodule) await worktree.repository.objects.store(item.id);
    worktree.index.setConflict(path, stages);
  }
}
