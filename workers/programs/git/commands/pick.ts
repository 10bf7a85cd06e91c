// cherry-pick and revert, of one commit at a time.

import { unavailable } from "../../../system/errors.js";
import { readCount } from "../../common/operands.js";
import { Complaint, fatal, refusal } from "../errors.js";
import { printCommit, writeCommit } from "../history/record.js";
import { resolve } from "../history/revisions.js";
import { applyMerged, mergeTrees } from "../merge/trees.js";
import type { Repository } from "../repository.js";
import { type Command, readLine } from "../session.js";
import { type Commit, subjectOf, tidyMessage } from "../store/commits.js";
import { checkResolved, endOperation, UNDER_WAY, underWay } from "../work/state.js";
import { Worktree } from "../work/worktree.js";
import { commit } from "./commit.js";
import { conflictNote, favouredSide } from "./merge.js";
import { reset } from "./reset.js";
import { findStatus, showLongStatus } from "./status.js";

const SYNTAX = {
  noCommit: "-n --no-commit",
  mainline: "-m --mainline=",
  origin: "-x",
  favours: "-X --strategy-option=",
  usual: "--no-edit --no-gpg-sign",
  abort: "--abort --skip",
  continue: "--continue",
  quit: "--quit",
};

type Picking = "cherry-pick" | "revert";

function revertMessage(picked: Commit, parent: string | undefined): string {
  const rest = picked.parents.length > 1 ? `, reversing\nchanges made to ${parent}` : "";
  return `Revert "${picked.message.split("\n")[0]}"\n\nThis reverts commit ${picked.id}${rest}.\n`;
}

function pickMessage({ message, id }: Commit, namesOrigin: boolean): string {
  if (!namesOrigin) return message;
  const text = tidyMessage(message);
  const hasTrailers = /\n\n(([\w-]+: |\(cherry picked from commit ).*\n)+$/.test(text);
  return `${text}${hasTrailers ? "" : "\n"}(cherry picked from commit ${id})\n`;
}

async function pick(operation: Picking, repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  const worktree = await Worktree.lock(repository);
  const [step, busy] = [line.last("abort", "continue", "quit"), await underWay(repository)];
  const failure = (text: string) => new Complaint(`${text}\nfatal: ${operation} failed`, 128);
  if (step === "quit") return endOperation(repository).then(() => 0);
  if (step && (!busy || busy.operation === "merge")) throw failure("error: no cherry-pick or revert in progress");
  if (step)
    return step === "abort"
      ? reset(repository, ["--merge", (await repository.head()).id ?? "HEAD", "--"])
      : commit(repository, []);

  const [name, extra] = line.all;
  if (name === undefined) throw new Complaint(`usage: git ${operation} [<options>] <commit>`, 129);
  if (extra !== undefined || name.includes("..")) throw unavailable(`a ${operation} of several commits at once`);
  const id = await resolve(repository, name, "commit");
  if (!id) throw fatal(`bad revision '${name}'`);
  const isRevert = operation === "revert";
  checkResolved(worktree, isRevert ? "Reverting" : "Cherry-picking", `${operation} failed`);
  const [picked, head, ours] = [await repository.commit(id), await repository.head(), worktree.stagedTree()];
  if (!line.has("noCommit") && ours !== (await repository.treeOf(head.id)))
    throw failure(
      `error: your local changes would be overwritten by ${operation}.\nhint: commit your changes or stash them to proceed.`,
    );
  if (picked.parents.length > 1 && !line.has("mainline"))
    throw failure(`error: commit ${id} is a merge but no -m option was given.`);
  const mainline = readCount(line.value("mainline") ?? "1", "parent number", 1);
  if (mainline > Math.max(1, picked.parents.length))
    throw failure(`error: commit ${id} does not have parent ${mainline}`);

  const [parent, short, subject] = [picked.parents[mainline - 1], await repository.short(id), subjectOf(picked)];
  const after = { tree: picked.tree, label: `${short} (${subject})` };
  const before = { tree: await repository.treeOf(parent), label: parent ? `parent of ${after.label}` : "(empty tree)" };
  const [base, theirs] = isRevert ? [after, before] : [before, after];
  const merged = await mergeTrees(worktree, [base.tree, ours, theirs.tree], {
    labels: [base.label, "HEAD", theirs.label],
    favours: favouredSide(line),
  });
  await applyMerged(worktree, ours, merged).catch((error) => {
    throw error instanceof Complaint ? failure(error.message) : error;
  });
  await worktree.save();
  const message = isRevert ? revertMessage(picked, parent) : pickMessage(picked, line.has("origin"));
  if (merged.isClean && merged.tree !== ours && !line.has("noCommit")) {
    const draft = { tree: merged.tree, parents: head.id ? [head.id] : [], message };
    const made = await writeCommit(repository, isRevert ? draft : { ...draft, author: picked.author });
    await repository.refs.update("HEAD", made, `${operation}: ${message.split("\n")[0]}`);
    await endOperation(repository);
    await repository.print(merged.report);
    await printCommit(repository, made, true);
    return 0;
  }

  await repository.writeState("MERGE_MSG", message + conflictNote(merged));
  if (isRevert ? line.has("noCommit") || !merged.isClean : !line.has("noCommit"))
    await repository.refs.point(UNDER_WAY[operation], id);
  await repository.print(merged.report);
  if (!merged.isClean)
    throw refusal(`could not ${isRevert ? "revert" : "apply"} ${short}... ${subject}
hint: After resolving the conflicts, mark them with
hint: "git add/rm <pathspec>", then run
hint: "git ${operation} --continue".
hint: You can instead skip this commit with "git ${operation} --skip".
hint: To abort and get back to the state before "git ${operation}",
hint: run "git ${operation} --abort".`);
  if (line.has("noCommit")) return 0;
  if (!isRevert) await repository.tell("The previous cherry-pick is now empty, possibly due to conflict resolution.\n");
  await repository.print(await showLongStatus(repository, await findStatus(worktree), true));
  return 1;
}

export const cherryPick: Command<Repository> = (repository, args) => pick("cherry-pick", repository, args);
export const revert: Command<Repository> = (repository, args) => pick("revert", repository, args);
