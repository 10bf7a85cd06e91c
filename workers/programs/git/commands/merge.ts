import { unavailable } from "../../../system/errors.js";
import { readChoice } from "../../common/operands.js";
import type { CommandLine } from "../../common/options.js";
import { Complaint, fatal, lines } from "../errors.js";
import { Pretty, readStyle } from "../history/pretty.js";
import { messageFrom, printChanges, writeCommit } from "../history/record.js";
import { mustResolve, refNamed, resolve } from "../history/revisions.js";
import { upstreamOf } from "../history/upstream.js";
import { mergeBases, reachable } from "../history/walk.js";
import type { MergeOptions } from "../merge/contents.js";
import { applyMerged, baseOf, type Merged, mergeTrees } from "../merge/trees.js";
import { comparePaths } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { readTag, tidyMessage } from "../store/commits.js";
import { BRANCHES, REMOTES, shortName, TAGS } from "../store/refs.js";
import { switchTree } from "../work/checkout.js";
import { checkResolved, endOperation, stagedChanges, underWay } from "../work/state.js";
import { Worktree } from "../work/worktree.js";
import { commit } from "./commit.js";
import { reset } from "./reset.js";

/** What `pull` shares. */
export const MERGE_SYNTAX = {
  fastForward: "--ff",
  noFastForward: "--no-ff",
  onlyFastForward: "--ff-only",
  squash: "--squash",
  commit: "--commit",
  noCommit: "--no-commit",
  favours: "-X --strategy-option=",
  unrelated: "--allow-unrelated-histories",
  noStat: "-n --no-stat",
  quiet: "-q --quiet",
  usual: "--no-edit --stat --no-verify --no-gpg-sign",
};
const SYNTAX = {
  ...MERGE_SYNTAX,
  message: "-m --message=",
  file: "-F --file=",
  abort: "--abort",
  continue: "--continue",
  quit: "--quit",
};

/** What is merged into HEAD. */
export interface Incoming {
  id: string;
  /** For conflict markers. */
  label: string;
  /** Such as "branch 'topic'", and what follows the first line of the message. */
  title: string;
  body?: string;
  /** How the entry in the reflog begins. */
  action: string;
}

export function favouredSide(line: CommandLine<string>): MergeOptions["favours"] {
  return line
    .values("favours")
    .map((it) => readChoice(it, "--strategy-option", ["ours", "theirs"] as const, 128))
    .at(-1);
}

/** The comment that ends a prepared message. */
export const conflictNote = ({ conflicts, isClean }: Merged): string =>
  isClean ? "" : `\n# Conflicts:\n${lines([...conflicts.keys()].sort(comparePaths), "#\t")}`;

async function incomingOf(repository: Repository, name: string): Promise<Incoming> {
  const id = await resolve(repository, name, "commit");
  if (!id) throw new Complaint(`merge: ${name} - not something we can merge`, 1);
  const ref = (await refNamed(repository, name)) ?? "";
  const given = name.includes("@{") && ref ? shortName(ref) : name;
  const stem = /^(.+?)(\^+|~0*[1-9]\d*|~)$/.exec(name)?.[1];
  const { type, bytes } = await repository.objects.read(await mustResolve(repository, name));
  const kinds = { [BRANCHES]: "branch", [TAGS]: "tag", [REMOTES]: "remote-tracking branch" };
  const kind = Object.entries(kinds).find(([prefix]) => ref.startsWith(prefix))?.[1] ?? type;
  const isEarlyPart = stem && (await repository.refs.read(BRANCHES + stem));
  const title = isEarlyPart ? `branch '${stem}' (early part)` : `${kind} '${given}'`;
  return { id, label: name, title, body: type === "tag" ? readTag(bytes).message : "", action: `merge ${name}` };
}

async function squashMessage(repository: Repository, head: string, id: string): Promise<string> {
  const pretty = new Pretty(repository, { ...readStyle(), abbreviates: false, decorates: false });
  let text = "Squashed commit of the following:\n";
  for (const each of await reachable(repository, [id], await reachable(repository, [head])))
    text += `\n${await pretty.show({ ...(await repository.commit(each)), parents: [] })}`;
  return text;
}

/** Opens the work tree for a merge, which cannot begin while another is under way. */
export async function lockForMerge(repository: Repository, doing: string): Promise<Worktree> {
  const worktree = await Worktree.lock(repository);
  checkResolved(worktree, doing);
  const { operation } = (await underWay(repository)) ?? {};
  if (operation)
    throw fatal(`You have not concluded your ${operation}.\nPlease, commit your changes before you merge.`);
  return worktree;
}

export async function mergeInto(worktree: Worktree, incoming: Incoming, line: CommandLine<string>): Promise<number> {
  const { repository } = worktree;
  const { refs, config } = repository;
  const [{ id, label, title, body, action }, head] = [incoming, await repository.head()];
  const byConfig =
    config.get("merge.ff") === "only"
      ? "onlyFastForward"
      : config.flag("merge.ff", true)
        ? "fastForward"
        : "noFastForward";
  const manner = line.last("fastForward", "noFastForward", "onlyFastForward") ?? byConfig;
  const [isSquash, favours] = [line.has("squash"), favouredSide(line)];
  if (isSquash && (line.has("noFastForward") || line.has("commit")))
    throw fatal(`options '--squash' and '${line.has("commit") ? "--commit" : "--no-ff"}' cannot be used together`);
  const say = (text: string) => repository.print(line.has("quiet") ? "" : `${text}\n`);
  const [ours, theirs] = [await repository.treeOf(head.id), await repository.treeOf(id)];
  const printStat = async (tree: string) =>
    line.last("noStat", "quiet") ?? printChanges(repository, ours, tree, "stat");
  if (!head.id) {
    if (isSquash || manner === "noFastForward") throw fatal("only a fast-forward makes sense into an empty head");
    await switchTree(worktree, ours, theirs, "merge");
    await worktree.save();
    await refs.update("HEAD", id, "initial pull");
    return 0;
  }

  const from = head.id;
  const squash = async () => {
    await repository.writeState("SQUASH_MSG", await squashMessage(repository, from, id));
    await repository.print("Squash commit -- not updating HEAD\n");
  };
  const [given, bases] = [await messageFrom(repository, line), await mergeBases(repository, [from], [id])];
  await refs.point("ORIG_HEAD", from);
  if (bases.length === 0 && !line.has("unrelated")) throw fatal("refusing to merge unrelated histories");
  if (bases.includes(id)) {
    await say(`Already up to date.${isSquash ? " (nothing to squash)" : ""}`);
    return 0;
  }
  if (bases.includes(from) && (manner !== "noFastForward" || isSquash)) {
    await say(`Updating ${await repository.short(from)}..${await repository.short(id)}`);
    await switchTree(worktree, ours, theirs, "merge");
    await worktree.save();
    const news = `Fast-forward${given === undefined ? "" : " (no commit created; -m option ignored)"}`;
    if (!isSquash) await refs.update("HEAD", id, `${action}: ${news}`);
    await say(news);
    if (isSquash) await squash();
    await printStat(theirs);
    return 0;
  }
  if (manner === "onlyFastForward") throw fatal("Not possible to fast-forward, aborting.");

  const failure = (text: string) => new Complaint(`${text}\nMerge with strategy ort failed.`, 2);
  const staged = (await stagedChanges(worktree, ours)).map(({ path }) => path).join(" ");
  if (staged)
    throw failure(`error: Your local changes to the following files would be overwritten by merge:\n  ${staged}`);
  const into = head.branch === "master" || head.branch === "main" ? "" : ` into ${head.branch ?? "HEAD"}`;
  const message = tidyMessage(given ?? `Merge ${title}${into}\n\n${body ?? ""}`);
  if (message === "") throw new Complaint("error: Empty commit message.", 1);
  const [base, baseLabel] = await baseOf(worktree, bases);
  const merged = await mergeTrees(worktree, [base, ours, theirs], { labels: [baseLabel, "HEAD", label], favours });
  await applyMerged(worktree, ours, merged).catch((error) => {
    throw error instanceof Complaint ? failure(error.message) : error;
  });
  await worktree.save();
  if (merged.isClean && !isSquash && line.last("commit", "noCommit") !== "noCommit") {
    const news = "Merge made by the 'ort' strategy.";
    const made = await writeCommit(repository, { tree: merged.tree, parents: [from, id], message });
    await refs.update("HEAD", made, `${action}: ${news}`);
    await endOperation(repository);
    await repository.print(merged.report);
    await say(news);
    await printStat(merged.tree);
    return 0;
  }
  await repository.writeState("MERGE_MSG", (isSquash ? "" : message) + conflictNote(merged));
  if (!isSquash) {
    await repository.writeState("MERGE_MODE", manner === "noFastForward" ? "no-ff" : "");
    await refs.point("MERGE_HEAD", id);
  }
  await repository.print(merged.report);
  if (merged.isClean) await repository.tell("Automatic merge went well; stopped before committing as requested\n");
  if (isSquash) await squash();
  if (!merged.isClean) await repository.print("Automatic merge failed; fix conflicts and then commit the result.\n");
  return Number(!merged.isClean);
}

export async function merge(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  const step = line.last("abort", "continue", "quit");
  if (step) {
    if (args.length > 1) throw new Complaint(`fatal: --${step} expects no arguments`, 129);
    await repository.lock();
    if (step === "quit") return endOperation(repository).then(() => 0);
    if (!(await repository.refs.read("MERGE_HEAD")))
      throw fatal(`There is no merge ${step === "abort" ? "to abort" : "in progress"} (MERGE_HEAD missing).`);
    return step === "abort" ? reset(repository, ["--merge"]) : commit(repository, []);
  }
  const worktree = await lockForMerge(repository, "Merging");
  const [name = upstreamOf(repository, (await repository.head()).branch), extra] = line.all;
  if (name === undefined) throw fatal("No remote for the current branch.");
  if (extra !== undefined) throw unavailable("a merge of more than two branches");
  return mergeInto(worktree, await incomingOf(repository, name === "-" ? "@{-1}" : name), line);
}
