import { letterOf } from "../diff/renames.js";
import { Complaint, fatal, lines } from "../errors.js";
import { describeCommit } from "../history/record.js";
import { readOperands, resolve } from "../history/revisions.js";
import { byPath } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { EMPTY_TREE } from "../store/objects.js";
import { applyUpdates, checkUpdates, forceTree, switchTree, updatesTo } from "../work/checkout.js";
import { Pathspec } from "../work/pathspec.js";
import { conflictsIn, endOperation } from "../work/state.js";
import { Worktree } from "../work/worktree.js";

const SYNTAX = {
  soft: "--soft",
  mixed: "--mixed",
  hard: "--hard",
  merge: "--merge",
  keep: "--keep",
  quiet: "-q --quiet",
};

async function printUnstaged(worktree: Worktree): Promise<void> {
  const unmerged = conflictsIn(worktree).map((path) => ({ path, isUnmerged: true }));
  const rows = [...(await worktree.changes()), ...unmerged].sort(byPath).map((it) => `${letterOf(it)}\t${it.path}`);
  if (rows.length > 0) await worktree.repository.print(`Unstaged changes after reset:\n${lines(rows)}`);
}

export async function reset(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  const mode = line.last("soft", "mixed", "hard", "merge", "keep") ?? "mixed";
  const worktree = await Worktree.lock(repository);
  const [{ index }, head, [first, ...rest]] = [worktree, await repository.head(), line.operands];
  // Only the first word can be a revision, and HEAD is one even before the first commit.
  const isHead = first === "HEAD" && (rest.length > 0 || line.paths !== undefined);
  const { revisions } = await readOperands(repository, { ...line, operands: first && !isHead ? [first] : [] });
  const name = revisions.length > 0 ? (first as string) : "HEAD";
  const paths = line.all.slice(revisions.length > 0 || isHead ? 1 : 0);
  if (paths.length > 0 && mode !== "mixed") throw fatal(`Cannot do ${mode} reset with paths.`);
  const id = await resolve(repository, name, "commit");
  const tree = name === "HEAD" && !id ? EMPTY_TREE : await resolve(repository, name, "tree");
  if (!tree || (!id && name !== "HEAD" && paths.length === 0)) throw fatal(`Could not parse object '${name}'.`);
  if ((mode === "soft" || mode === "keep") && (index.conflicts.size > 0 || (await repository.refs.read("MERGE_HEAD"))))
    throw fatal(`Cannot do a ${mode} reset in the middle of a merge.`);

  try {
    if (mode === "hard") await forceTree(worktree, tree);
    if (mode === "keep") await switchTree(worktree, await repository.treeOf(head.id), tree, "reset");
    if (mode === "merge") {
      const updates = await updatesTo(worktree, tree);
      await checkUpdates(worktree, updates, "reset");
      await applyUpdates(worktree, updates);
    }
  } catch (error) {
    if (!(error instanceof Complaint)) throw error;
    throw new Complaint(`${error.message}\nfatal: Could not reset index file to revision '${name}'.`, 128);
  }
  if (mode === "mixed" || mode === "keep")
    for (const it of await updatesTo(worktree, tree, new Pathspec(repository, paths))) index.set(it.path, it.new);
  if (mode !== "soft") await worktree.save();
  if (paths.length === 0) {
    if (id && head.id) await repository.refs.point("ORIG_HEAD", head.id);
    if (id) await repository.refs.update("HEAD", id, `reset: moving to ${name}`);
    await endOperation(repository);
  }
  if (line.has("quiet")) return 0;
  if (mode === "mixed") await printUnstaged(worktree);
  if (mode === "hard" && id) await repository.print(`HEAD is now at ${await describeCommit(repository, id)}\n`);
  return 0;
}
