// Moves the index and the files from one tree to another. All checks come before the first change.

import { isFolder } from "../../../system/files.js";
import { Complaint, fatal, lines } from "../errors.js";
import { comparePaths, foldersAbove, isSafePath, within } from "../paths.js";
import { inBatches } from "../store/disk.js";
import { isIntended } from "../store/index-file.js";
import { type Change, compareTrees, type Filter, filesOf, type Item, isSame, modes } from "../store/trees.js";
import type { Worktree } from "./worktree.js";

type Update = Pick<Change, "path" | "new">;

/** Makes both the index and the files so. The caller saves the index, unless `stores` is false. */
export async function applyUpdates(worktree: Worktree, updates: Update[], stores = true): Promise<void> {
  const { index, repository } = worktree;
  const writes = updates.filter((update) => update.new);
  const unsafe = updates.find(({ path }) => !isSafePath(path));
  if (unsafe) throw fatal(`invalid path '${unsafe.path}'`);
  const written = new Set(writes.map(({ path }) => path));
  const doubled = writes.flatMap(({ path }) => foldersAbove(path)).find((folder) => written.has(folder));
  if (doubled) throw fatal(`'${doubled}' appears as both a file and as a directory`);
  for (const { new: item } of stores ? writes : [])
    if (item && item.mode !== modes.submodule) await repository.objects.store(item.id);
  for (const { path, new: item } of updates) {
    if (!item) await worktree.remove(path);
    index.set(path, item && { mode: item.mode, id: item.id });
  }
  worktree.forget();
  worktree.rules.useStagedAttributes();
  await worktree.clearWay(written);
  await inBatches(writes, async ({ path, new: item }) => index.set(path, await worktree.write(path, item as Item)));
  worktree.forget();
}

/** What would make the index the same as a tree. */
export async function updatesTo(worktree: Worktree, tree: string, filter?: Filter): Promise<Update[]> {
  const { index, repository } = worktree;
  const wanted = await filesOf(repository.objects, tree, filter);
  const tracked = index.paths().filter((path) => filter?.matches(path) !== false);
  const differs = (path: string, entry = index.entries.get(path)) =>
    !entry || isIntended(entry) || !isSame(entry, wanted.get(path));
  return [...new Set([...tracked, ...wanted.keys()])]
    .filter((path) => differs(path))
    .map((path) => ({ path, new: wanted.get(path) }));
}

/** Throws away every change to a tracked file, as `git reset --hard` does. */
export async function forceTree(worktree: Worktree, tree: string, filter?: Filter): Promise<void> {
  const edited = (await worktree.changes(filter)).map(({ path, old }) => ({ path, new: old }));
  const all = [...edited, ...(await updatesTo(worktree, tree, filter))];
  await applyUpdates(worktree, [...new Map(all.map((update) => [update.path, update])).values()]);
}

export type Action = "checkout" | "merge" | "reset";

/** What would be lost. */
class Obstacles {
  readonly changed = new Set<string>();
  readonly folders = new Set<string>();
  readonly overwritten = new Set<string>();
  readonly removed = new Set<string>();

  check(action: Action): void {
    const before = `before you ${action === "checkout" ? "switch branches" : action}.`;
    const untracked = (verb: string) => `The following untracked working tree files would be ${verb} by ${action}:`;
    const kinds: [Set<string>, string, string][] = [
      [
        this.changed,
        `Your local changes to the following files would be overwritten by ${action}:`,
        `Please commit your changes or stash them ${before}`,
      ],
      [this.folders, "Updating the following directories would lose untracked files in them:", ""],
      [this.overwritten, untracked("overwritten"), `Please move or remove them ${before}`],
      [this.removed, untracked("removed"), `Please move or remove them ${before}`],
    ];
    const texts = kinds
      .filter(([paths]) => paths.size > 0)
      .map(([paths, heading, advice]) => `error: ${heading}\n${lines([...paths].sort(comparePaths), "\t")}${advice}\n`);
    if (texts.length > 0) throw new Complaint(`${texts.join("")}Aborting`, 1);
  }
}

/** Whether a folder holds a file that is neither tracked nor ignored. */
async function holdsUntracked(worktree: Worktree, folder: string): Promise<boolean> {
  for (const [name, info] of await worktree.list(folder)) {
    const path = within(folder, name);
    if (worktree.index.has(path) && !isFolder(info)) continue;
    if (await worktree.rules.isIgnored(path, isFolder(info))) continue;
    if (!isFolder(info) || (await holdsUntracked(worktree, path))) return true;
  }
  return false;
}

/** Fails if these updates would cost a file that is not as the index has it. Ignored files count for nothing, as in git. */
export async function checkUpdates(worktree: Worktree, updates: Update[], action: Action, found = new Obstacles()) {
  const { index, rules } = worktree;
  const isResuming = await worktree.wasStopped();
  const leaving = new Set(updates.filter((update) => !update.new).map(({ path }) => path));
  await inBatches(updates, async ({ path, new: item }) => {
    const [entry, info] = [index.entries.get(path), await worktree.info(path)];
    if (isResuming && info && isSame(item, await worktree.current(path, false, true))) return;
    if (entry && info && entry.mode !== modes.submodule) {
      if (!isSame(entry, await worktree.current(path, false, true)) || isIntended(entry)) found.changed.add(path);
    } else if (info && isFolder(info)) {
      const isReplaced = item && item.mode !== modes.submodule;
      if (isReplaced && (await holdsUntracked(worktree, path))) found.folders.add(path);
    } else if (info && !index.has(path) && !(await rules.isIgnored(path, false)))
      found[item ? "overwritten" : "removed"].add(path);
    if (!item) return;
    for (const other of [...foldersAbove(path), ...index.pathsBelow(path)]) {
      const there = await worktree.info(other);
      if (index.has(other)) leaving.has(other) || found.changed.add(other);
      else if (there && !isFolder(there) && !(await rules.isIgnored(other, false))) found.overwritten.add(other);
    }
  });
  found.check(action);
}

/** Goes from one tree to another, and keeps the changes that the user has made to other paths. */
export async function switchTree(worktree: Worktree, from: string, to: string, action: Action): Promise<void> {
  const found = new Obstacles();
  const updates: Update[] = [];
  for (const change of await compareTrees(worktree.repository.objects, from, to)) {
    const entry = worktree.index.entries.get(change.path);
    if (isSame(entry, change.old) || (!entry && !change.new)) updates.push(change);
    else if (!isSame(entry, change.new)) found.changed.add(change.path);
  }
  await checkUpdates(worktree, updates, action, found);
  if (updates.length > 0) await worktree.noteMoving();
  await applyUpdates(
    worktree,
    updates.filter((it) => it.new || worktree.index.has(it.path)),
  );
}
