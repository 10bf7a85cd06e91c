// How the index and the files differ from a commit, and what is under way.

import { Complaint, lines, refusal } from "../errors.js";
import { byPath } from "../paths.js";
import type { Repository } from "../repository.js";
import { type Change, compareTrees, type Filter } from "../store/trees.js";
import type { Worktree } from "./worktree.js";

/** The files that say what is under way, by the command that it belongs to. */
export const UNDER_WAY = { merge: "MERGE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD", revert: "REVERT_HEAD" };
export type Operation = keyof typeof UNDER_WAY;

export async function underWay({ refs }: Repository): Promise<{ operation: Operation; id: string } | undefined> {
  const ids = await Promise.all(Object.values(UNDER_WAY).map((name) => refs.read(name)));
  const at = ids.findIndex(Boolean);
  return at < 0 ? undefined : { operation: Object.keys(UNDER_WAY)[at] as Operation, id: ids[at] as string };
}

export function endOperation(repository: Repository): Promise<void> {
  return repository.removeState(...Object.values(UNDER_WAY), "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG", "AUTO_MERGE");
}

export const conflictsIn = ({ index }: Worktree, filter?: Filter): string[] =>
  index.conflicts.size > 0
    ? index.paths().filter((path) => index.conflicts.has(path) && filter?.matches(path) !== false)
    : [];

/** `doing` is a word such as "Committing". */
export function checkResolved(
  { index }: Worktree,
  doing: string,
  last = "Exiting because of an unresolved conflict.",
): void {
  if (index.conflicts.size === 0) return;
  const text = `error: ${doing} is not possible because you have unmerged files.
hint: Fix them up in the work tree, and then use 'git add/rm <file>'
hint: as appropriate to mark resolution and make a commit.
fatal: ${last}`;
  throw new Complaint(text, 128);
}

/** As `checkResolved`, for the commands that list the paths. */
export async function checkMerged(worktree: Worktree, message: string): Promise<void> {
  if (worktree.index.conflicts.size === 0) return;
  await worktree.repository.print(lines(conflictsIn(worktree).map((path) => `${path}: needs merge`)));
  throw refusal(message);
}

/** How the index differs from a tree. A path with a conflict is there once, as unmerged. */
export async function stagedChanges(worktree: Worktree, tree: string, filter?: Filter): Promise<Change[]> {
  const changes = await compareTrees(worktree.repository.objects, tree, worktree.stagedTree(), filter);
  const unmerged = conflictsIn(worktree, filter).map((path) => ({ path, isUnmerged: true }));
  return [...changes.filter(({ path }) => !worktree.index.conflicts.has(path)), ...unmerged].sort(byPath);
}

/** How the tracked files differ from the index, with each that has a conflict as it now is. */
export async function changesWithConflicts(worktree: Worktree, filter?: Filter, stores = false): Promise<Change[]> {
  const changes = await worktree.changes(filter, stores);
  for (const path of conflictsIn(worktree, filter)) changes.push({ path, new: await worktree.current(path, stores) });
  return changes.sort(byPath);
}
