import { unavailable } from "../../../system/errors.js";
import { isFolder } from "../../../system/files.js";
import { DIFF_SYNTAX, readDiffOptions } from "../diff/options.js";
import { Report, refine } from "../diff/report.js";
import { Complaint, fatal, lines, refusal } from "../errors.js";
import { describeCommit, writeCommit } from "../history/record.js";
import { resolve } from "../history/revisions.js";
import type { Three } from "../merge/text.js";
import { applyMerged, mergeTrees } from "../merge/trees.js";
import { foldersAbove } from "../paths.js";
import type { Repository } from "../repository.js";
import { type Command, readLine } from "../session.js";
import type { Commit } from "../store/commits.js";
import { inBatches } from "../store/disk.js";
import { isIntended } from "../store/index-file.js";
import { NO_ID } from "../store/objects.js";
import { STASH } from "../store/refs.js";
import { type Change, compareTrees, filesOf, type Item, offerTree, storeTree } from "../store/trees.js";
import { applyUpdates, forceTree, updatesTo } from "../work/checkout.js";
import { checkKnown, Pathspec } from "../work/pathspec.js";
import { checkMerged, endOperation } from "../work/state.js";
import { findUntracked } from "../work/untracked.js";
import { Worktree } from "../work/worktree.js";
import { checkout } from "./checkout.js";
import { clean } from "./files.js";
import { reflog } from "./log.js";
import { findStatus, showLongStatus } from "./status.js";

const QUIET = { quiet: "-q --quiet" };
const PUSH_SYNTAX = {
  ...QUIET,
  message: "-m --message=",
  untracked: "-u --include-untracked",
  all: "-a --all",
  keepIndex: "-k --keep-index",
  noKeepIndex: "--no-keep-index",
};

/** How the files differ from the index. A file that has only left the index counts too, as it is about to be overwritten. */
async function unstagedChanges(worktree: Worktree, staged: Change[], pathspec: Pathspec): Promise<Change[]> {
  const dropped = staged.filter((it) => !it.new);
  const kept = await inBatches(dropped, async ({ path }) => ({ path, new: await worktree.current(path) }));
  return [...(await worktree.changes(pathspec)), ...kept.filter((it) => it.new)];
}

/** With `takesWords`, the operands are the message. The stash is recorded before the first file is changed. */
async function push(repository: Repository, args: string[], takesWords = false): Promise<void> {
  const line = readLine(args, PUSH_SYNTAX);
  const worktree = await Worktree.lock(repository);
  const [{ index }, { objects, refs }, head] = [worktree, repository, await repository.head()];
  const say = (text: string) => repository.print(line.has("quiet") ? "" : `${text}\n`);
  if (!head.id) throw new Complaint("You do not have the initial commit yet", 1);
  await checkMerged(worktree, "could not write index");
  const intended = [...index.entries].find(([, entry]) => isIntended(entry));
  if (intended)
    throw refusal(`Entry '${intended[0]}' not uptodate. Cannot merge.\nCannot save the current worktree state`);
  const [pathspec, takesOthers] = [new Pathspec(repository, takesWords ? [] : line.all), line.last("untracked", "all")];
  for (const path of index.paths()) pathspec.matches(path);
  if (!takesOthers) checkKnown(pathspec);
  const [headTree, indexTree] = [await repository.treeOf(head.id), worktree.stagedTree()];
  const staged = await compareTrees(objects, headTree, indexTree, pathspec);
  const unstaged = await unstagedChanges(worktree, staged, pathspec);
  const found =
    takesOthers && (await findUntracked(worktree, { pathspec, ignored: line.has("all") ? "disregard" : "skip" }));
  const others = found ? found.untracked.filter((path) => !path.endsWith("/")) : [];
  if (staged.length + unstaged.length + others.length === 0) return say("No local changes to save");

  const branch = head.branch ?? "(no branch)";
  const place = `${branch}: ${await describeCommit(repository, head.id)}`;
  const parents = [
    head.id,
    await writeCommit(repository, { tree: indexTree, parents: [head.id], message: `index on ${place}\n` }),
  ];
  if (takesOthers) {
    const files = await inBatches(others, async (path) => [path, await worktree.current(path, true)] as [string, Item]);
    const draft = { tree: offerTree(objects, files), parents: [], message: `untracked files on ${place}\n` };
    parents.push(await writeCommit(repository, draft));
  }
  const given = takesWords && line.all.length > 0 ? line.all.join(" ") : line.value("message");
  const message = given ? `On ${branch}: ${given}` : `WIP on ${place}`;
  await refs.update(
    STASH,
    await writeCommit(repository, { tree: worktree.stagedTree(unstaged), parents, message }),
    message,
  );

  if (takesOthers)
    await clean(repository, [line.has("all") ? "-fdqx" : "-fdq", "--", ...(pathspec.isEverything ? [":/"] : line.all)]);
  worktree.forget();
  const tree = line.last("keepIndex", "noKeepIndex") === "keepIndex" ? indexTree : headTree;
  await forceTree(worktree, tree, pathspec);
  await worktree.save();
  if (pathspec.isEverything) {
    await refs.point("ORIG_HEAD", head.id);
    await refs.update("HEAD", head.id, "reset: moving to HEAD");
    await endOperation(repository);
  }
  await say(`Saved working directory and index state ${message}`);
}

interface Stash {
  name: string;
  commit: Commit;
  /** Its place in the list, if it was named by that. */
  position?: number;
}

async function findStash(repository: Repository, [given, extra]: string[]): Promise<Stash> {
  if (extra !== undefined) throw new Complaint(`Too many revisions specified: '${given}' '${extra}'`, 1);
  if (given === undefined && !(await repository.refs.read(STASH))) throw new Complaint("No stash entries found.", 1);
  const name = given === undefined || /^\d+$/.test(given) ? `${STASH}@{${given ?? 0}}` : given;
  const id = await resolve(repository, name, "commit");
  if (!id) throw refusal(`${name} is not a valid reference`);
  const commit = await repository.commit(id);
  if (commit.parents.length < 2) throw fatal(`'${name}' is not a stash-like commit`);
  const position = /^(?:refs\/)?stash@\{(\d+)\}$/.exec(name)?.[1];
  return { name, commit, position: position === undefined ? undefined : Number(position) };
}

function checkListed({ name, position }: Stash): void {
  if (position === undefined) throw refusal(`'${name}' is not a stash reference`);
}

async function dropStash(repository: Repository, { name, commit, position }: Stash, isQuiet: boolean): Promise<void> {
  const { refs } = repository;
  const kept = (await refs.readLog(STASH)).filter((_, at) => at !== position);
  if (kept[0]) {
    await refs.writeLog(
      STASH,
      kept.map((entry, at) => ({ ...entry, old: kept[at + 1]?.id ?? NO_ID })),
    );
    await refs.update(STASH, kept[0].id);
  } else await refs.remove(STASH);
  if (!isQuiet) await repository.print(`Dropped ${name} (${commit.id})\n`);
}

/** Gives whether it could. If one of them is in the way, none is written. */
async function restoreUntracked(repository: Repository, id: string): Promise<boolean> {
  const worktree = await Worktree.open(repository);
  const files = await filesOf(repository.objects, await repository.treeOf(id));
  const blocked: string[] = [];
  for (const path of files.keys()) {
    const above = await Promise.all(foldersAbove(path).map((folder) => worktree.info(folder)));
    if ((await worktree.info(path)) || above.some((info) => info && !isFolder(info)))
      blocked.push(`${path} already exists, no checkout`);
  }
  if (blocked.length > 0)
    await repository.tell(`${lines(blocked)}error: could not restore untracked files from stash\n`);
  else
    await applyUpdates(
      worktree,
      Array.from(files, ([path, item]) => ({ path, new: item })),
      false,
    );
  return blocked.length === 0;
}

/** Gives whether it went without a conflict. */
async function applyStash(
  repository: Repository,
  { commit }: Stash,
  restoresIndex: boolean,
  isQuiet: boolean,
): Promise<boolean> {
  const worktree = await Worktree.open(repository);
  await checkMerged(worktree, "cannot apply a stash in the middle of a merge");
  const [baseId, indexId, untrackedId] = commit.parents;
  const [base, staged, ours] = [
    await repository.treeOf(baseId),
    await repository.treeOf(indexId),
    worktree.stagedTree(),
  ];
  const labels: Three<string> = [
    "Stash base",
    base === ours ? "Version stash was based on" : "Updated upstream",
    "Stashed changes",
  ];
  const index =
    restoresIndex && staged !== base && staged !== ours
      ? await mergeTrees(worktree, [base, ours, staged], { labels })
      : undefined;
  if (index && !index.isClean) throw refusal("conflicts in index. Try without --index.");
  const merged = await mergeTrees(worktree, [base, ours, commit.tree], { labels });
  let isClean = merged.isClean;
  try {
    await applyMerged(worktree, ours, merged);
    if (index) await storeTree(repository.objects, index.tree);
    // Without --index, only new files stay staged.
    const updates = isClean ? await updatesTo(worktree, index?.tree ?? ours) : [];
    for (const it of updates) if (index || it.new) worktree.index.set(it.path, it.new);
    await worktree.save();
    if (base === commit.tree) await repository.print("Already up to date.\n");
    if (!isQuiet) await repository.print(merged.report);
  } catch (error) {
    if (!(error instanceof Complaint)) throw error;
    await repository.tell(`${error.message}\n`);
    isClean = false;
  }
  if (!isClean && restoresIndex) await repository.tell("Index was not unstashed.\n");
  if (untrackedId && !(await restoreUntracked(repository, untrackedId))) isClean = false;
  if (!isQuiet)
    await repository.print(await showLongStatus(repository, await findStatus(await Worktree.open(repository))));
  return isClean;
}

async function takeBack(repository: Repository, args: string[], drops: boolean): Promise<number> {
  const line = readLine(args, { ...QUIET, index: "--index" });
  await repository.lock();
  const stash = await findStash(repository, line.all);
  if (drops) checkListed(stash);
  let isClean = false;
  try {
    isClean = await applyStash(repository, stash, line.has("index"), line.has("quiet"));
  } finally {
    if (drops && !isClean) await repository.print("The stash entry is kept in case you need it again.\n");
  }
  if (drops && isClean) await dropStash(repository, stash, line.has("quiet"));
  return Number(!isClean);
}

const ACTIONS: Record<string, Command<Repository>> = {
  push,
  save: (repository, args) => push(repository, args, true),
  apply: (repository, args) => takeBack(repository, args, false),
  pop: (repository, args) => takeBack(repository, args, true),

  async list(repository, args) {
    if (await repository.refs.read(STASH)) await reflog(repository, [...args, "stash"], "tformat:%gd: %gs");
  },

  async show(repository, args) {
    const line = readLine(args, DIFF_SYNTAX);
    const [{ commit }, options] = [await findStash(repository, line.all), readDiffOptions(repository, line, "stat")];
    const changes = await compareTrees(repository.objects, await repository.treeOf(commit.parents[0]), commit.tree);
    await new Report(repository, options).print(await refine(repository, changes, options));
  },

  async drop(repository, args) {
    const line = readLine(args, QUIET);
    await repository.lock();
    const stash = await findStash(repository, line.all);
    checkListed(stash);
    await dropStash(repository, stash, line.has("quiet"));
  },

  async clear(repository, args) {
    if (args.length > 0) throw refusal("git stash clear with arguments is unimplemented");
    await repository.lock();
    await repository.refs.remove(STASH);
  },

  async branch(repository, args) {
    const [name, ...rest] = readLine(args, {}).all;
    if (name === undefined) throw new Complaint("No branch name specified", 1);
    await repository.lock();
    const stash = await findStash(repository, rest);
    await checkout(repository, ["-b", name, stash.commit.parents[0] as string]);
    const isClean = await applyStash(repository, stash, true, false);
    if (isClean && stash.position !== undefined) await dropStash(repository, stash, false);
    return Number(!isClean);
  },
};

export const stash: Command<Repository> = (repository, args) => {
  const [name = "push", ...rest] = args[0]?.startsWith("-") ? ["push", ...args] : args;
  if (!Object.hasOwn(ACTIONS, name)) throw unavailable(`git stash ${name}`);
  return (ACTIONS[name] as Command<Repository>)(repository, rest);
};
