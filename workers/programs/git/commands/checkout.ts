// checkout and switch.

import type { CommandLine } from "../../common/options.js";
import { letterOf } from "../diff/renames.js";
import { Complaint, counted, fatal, lines } from "../errors.js";
import { checkNewBranch, planBranch } from "../history/branches.js";
import { describeCommit } from "../history/record.js";
import { peel, previousCheckout, resolve } from "../history/revisions.js";
import { describeTracking, trackingOf } from "../history/upstream.js";
import { reachable } from "../history/walk.js";
import { comparePaths } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { EMPTY_TREE } from "../store/objects.js";
import { BRANCHES, REMOTES, shortName } from "../store/refs.js";
import { compareTrees } from "../store/trees.js";
import { forceTree, switchTree } from "../work/checkout.js";
import { Pathspec } from "../work/pathspec.js";
import { checkMerged, endOperation, underWay } from "../work/state.js";
import { Worktree } from "../work/worktree.js";
import { restorePaths, SIDE_SYNTAX } from "./restore.js";

const SHARED = { orphan: "--orphan=", track: "-t --track", noTrack: "--no-track", quiet: "-q --quiet" };
const CHECKOUT_SYNTAX = {
  ...SHARED,
  ...SIDE_SYNTAX,
  create: "-b=",
  recreate: "-B=",
  force: "-f --force",
  detach: "-d --detach",
};
const SWITCH_SYNTAX = {
  ...SHARED,
  create: "-c --create=",
  recreate: "-C --force-create=",
  force: "-f --force --discard-changes",
  detach: "-d --detach",
};
const MOST_LISTED = 4;

type Line = CommandLine<keyof typeof CHECKOUT_SYNTAX | keyof typeof SWITCH_SYNTAX>;

interface Target {
  name: string;
  /** Missing before the first commit. */
  id?: string;
  isBranch?: boolean;
  /** The branch to make, if the name given is only known from a remote. */
  guessed?: string;
}

const newNameOf = (line: Line) => line.value("create") ?? line.value("recreate") ?? line.value("orphan");

async function findTarget(repository: Repository, given: string, line: Line): Promise<Target | undefined> {
  const { refs } = repository;
  const back = /^(?:-|@\{-(\d+)\})$/.exec(given);
  const name = back ? await previousCheckout(repository, Number(back[1] ?? 1)) : given;
  if (name === undefined) return undefined;
  const branch = await refs.read(BRANCHES + name);
  const id = branch ?? (await resolve(repository, name, "commit"));
  if (id) return { name, id, isBranch: branch !== undefined };
  if (line.last("create", "recreate", "orphan", "detach", "track", "noTrack")) return undefined;
  const found = [...(await refs.list(REMOTES))].filter(([ref]) => ref.split("/").slice(3).join("/") === name);
  if (found.length > 1) throw fatal(`'${name}' matched multiple (${found.length}) remote tracking branches`);
  return found[0] && { name: shortName(found[0][0]), id: found[0][1], guessed: name };
}

/** What is said on leaving a detached HEAD, whose commits may then be hard to find again. */
async function farewell(repository: Repository, old: string, next: string | undefined): Promise<string> {
  const tips = await Promise.all(
    [...(await repository.refs.list()).values()].map((id) => peel(repository, id, "commit")),
  );
  const kept = await reachable(
    repository,
    [...tips, next].flatMap((id) => id ?? []),
  );
  const lost = [...(await reachable(repository, [old], kept))];
  if (lost.length === 0) return `Previous HEAD position was ${await describeCommit(repository, old)}\n`;
  const listed = lost.length > MOST_LISTED + 1 ? lost.slice(0, MOST_LISTED) : lost;
  const rest = listed === lost ? "" : ` ... and ${lost.length - MOST_LISTED} more.\n`;
  return `Warning: you are leaving ${counted(lost.length, "commit")} behind, not connected to
any of your branches:

${lines(await Promise.all(listed.map((id) => describeCommit(repository, id))), "  ")}${rest}
If you want to keep ${lost.length === 1 ? "it" : "them"} by creating a new branch, this may be a good time
to do so with:

 git branch <new-branch-name> ${await repository.short(old)}

`;
}

async function listLocalChanges(worktree: Worktree, tree: string): Promise<string> {
  const { repository } = worktree;
  const [staged, unstaged] = [
    await compareTrees(repository.objects, tree, worktree.stagedTree()),
    await worktree.changes(),
  ];
  const changes = await compareTrees(repository.objects, tree, worktree.stagedTree(unstaged));
  // A file that is as the commit has it is still listed if the index has something else.
  const hidden = staged.filter((it) => it.old && it.new);
  const letters = new Map([...hidden, ...changes].map((it) => [it.path, letterOf(it)]));
  const rows = [...letters].sort(([a], [b]) => comparePaths(a, b));
  return lines(rows.map(([path, letter]) => `${letter}\t${repository.quote(path)}`));
}

/** With no `tree`, the index and the files are not looked at. */
async function moveHead(worktree: Worktree, line: Line, target: Target, tree: string | undefined): Promise<void> {
  const { repository } = worktree;
  const [{ refs }, old] = [repository, await repository.head()];
  const tracking = line.last("track", "noTrack");
  const name =
    newNameOf(line) ?? target.guessed ?? (tracking && /^(?:refs\/)?(?:remotes\/)?[^/]+\/(.+)/.exec(target.name)?.[1]);
  if (tracking && !name) throw fatal("missing branch name; try -b");
  if (name !== undefined && line.has("detach")) throw fatal("'--detach' cannot be used with '-b/-B/--orphan'");
  const isUnborn = line.has("orphan") || !target.id;
  if (isUnborn && name === undefined) throw fatal("You are on a branch yet to be born");
  if (isUnborn) await checkNewBranch(repository, name as string, false);
  const plan =
    name === undefined || isUnborn
      ? undefined
      : await planBranch(repository, { name, start: target.name, mayExist: line.has("recreate"), tracking });
  if (tree && line.has("force")) await forceTree(worktree, tree);
  else if (tree) {
    await checkMerged(worktree, "you need to resolve your current index first");
    await switchTree(worktree, await repository.treeOf(old.id), tree, "checkout");
  }
  if (tree) await worktree.save();
  const parting = !old.branch && old.id && old.id !== target.id ? await farewell(repository, old.id, target.id) : "";
  const branch = name ?? (target.isBranch && !line.has("detach") ? target.name : undefined);
  const stays = branch === undefined && target.name === "HEAD" && !line.has("detach");
  const news = (await plan?.create()) ?? "";
  const message = `checkout: moving from ${old.branch ?? old.id} to ${name ?? target.name}`;
  if (!stays) await refs.point("HEAD", branch === undefined ? (target.id as string) : BRANCHES + branch, message);
  await endOperation(repository);

  if (line.has("quiet")) return;

  let said = parting;
  if (branch !== undefined) {
    const toAnother = plan?.exists ? "Switched to and reset branch" : `Switched to ${name ? "a new " : ""}branch`;
    said += `${branch === old.branch && old.id ? (name ? "Reset branch" : "Already on") : toAnother} '${branch}'\n`;
  } else if (!stays) {
    if (old.branch && !line.has("detach") && repository.config.flag("advice.detachedhead", true))
      said += detachedAdvice(target.name);
    said += `HEAD is now at ${await describeCommit(repository, target.id as string)}\n`;
  }
  await repository.tell(said);
  const changes = tree && !line.has("force") ? await listLocalChanges(worktree, tree) : "";
  const state = name && !plan?.exists ? undefined : await trackingOf(repository, stays ? old.branch : branch);
  await repository.print(changes + news + (state ? describeTracking(state) : ""));
}

const detachedAdvice = (name: string) => `Note: switching to '${name}'.

You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false

`;

export async function checkout(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, CHECKOUT_SYNTAX);
  const worktree = await Worktree.lock(repository);
  const [first] = line.operands;
  if (line.paths && line.operands.length > 1)
    throw fatal(`only one reference expected, ${line.operands.length} given.`);
  const target = first === undefined ? undefined : await findTarget(repository, first, line);
  if (target?.guessed && !line.paths && (await repository.disk.info(target.guessed)))
    throw fatal(`'${first}' could be both a local file and a tracking branch.\nPlease use -- to disambiguate`);
  const source = target ? await repository.treeOf(target.id) : first && (await resolve(repository, first, "tree"));
  if (first !== undefined && line.paths && !source) throw fatal(`invalid reference: ${first}`);
  const paths = line.all.slice(source ? 1 : 0);
  if (paths.length === 0) {
    if (source && !target) throw fatal(`Cannot switch branch to a non-commit '${first}'`);
    if (line.last("ours", "theirs")) throw fatal("'--ours/--theirs' cannot be used with switching branches");
    const { id } = target ?? (await repository.head());
    const keepsFiles = !id || (args.length === 2 && args[0] === "-b");
    return moveHead(
      worktree,
      line,
      target ?? { name: "HEAD", id },
      keepsFiles ? undefined : await repository.treeOf(id),
    );
  }
  const name = newNameOf(line);
  if (name !== undefined) throw fatal(`'${paths[0]}' is not a commit and a branch '${name}' cannot be created from it`);
  if (line.last("detach", "track", "noTrack")) throw fatal(`'${paths[0]}' is not a commit`);
  const count = await restorePaths(worktree, new Pathspec(repository, paths), {
    source: source || undefined,
    places: source ? "both" : "files",
    isOverlay: true,
    side: line.last("ours", "theirs") ?? (line.has("force") ? "none" : undefined),
  });
  if (!line.paths && !line.has("quiet"))
    await repository.tell(
      `Updated ${counted(count, "path")} from ${source ? await repository.short(source) : "the index"}\n`,
    );
}

export async function switchBranch(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, SWITCH_SYNTAX);
  const worktree = await Worktree.lock(repository);
  const [given, extra] = line.all;
  if (extra !== undefined) throw fatal("only one reference expected");
  if (given === undefined && !line.last("create", "recreate", "orphan", "detach"))
    throw fatal("missing branch or commit argument");
  if (given !== undefined && line.has("orphan")) throw fatal("'--orphan' cannot take <start-point>");
  const target =
    given === undefined
      ? { name: "HEAD", id: (await repository.head()).id }
      : await findTarget(repository, given, line);
  if (!target) throw fatal(`invalid reference: ${given}`);
  if (!target.isBranch && !target.guessed && !line.last("create", "recreate", "orphan", "detach", "track"))
    throw new Complaint(
      `fatal: a branch is expected, got '${given}'\nhint: If you want to detach HEAD at the commit, try again with the --detach option.`,
      128,
    );
  const { operation } = (await underWay(repository)) ?? {};
  if (operation)
    throw fatal(`cannot switch branch while ${operation.replace(/e$/, "")}ing\nConsider "git ${operation} --quit".`);
  const tree = line.has("orphan") ? EMPTY_TREE : given === undefined ? undefined : await repository.treeOf(target.id);
  await moveHead(worktree, line, target, tree);
}
