import { unavailable } from "../../../system/errors.js";
import { readChoice } from "../../common/operands.js";
import { plainOptions } from "../diff/options.js";
import { letterOf } from "../diff/renames.js";
import { refine } from "../diff/report.js";
import { lines } from "../errors.js";
import { peel } from "../history/revisions.js";
import { briefTracking, describeTracking, trackingOf } from "../history/upstream.js";
import { comparePaths, relativePath } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import type { Stages } from "../store/index-file.js";
import type { Change } from "../store/trees.js";
import { Pathspec } from "../work/pathspec.js";
import { conflictsIn, stagedChanges, underWay } from "../work/state.js";
import { type Found, findUntracked } from "../work/untracked.js";
import { Worktree } from "../work/worktree.js";

const SYNTAX = {
  short: "-s --short",
  long: "--long",
  porcelain: "--porcelain=?",
  branch: "-b --branch",
  untracked: "-u --untracked-files=?",
  ignored: "--ignored",
  nul: "-z",
  noRenames: "--no-renames",
};

interface Status extends Found {
  head: { branch?: string; id?: string };
  staged: Change[];
  unstaged: Change[];
  conflicts: [path: string, code: string, label: string][];
  hidesUntracked: boolean;
}

const LABELS: Record<string, string> = { A: "new file", D: "deleted", M: "modified", R: "renamed", T: "typechange" };
/** By which of the base, our side and theirs there are, as the bits 1, 2 and 4. */
const CONFLICTS = [
  "",
  "DD both deleted",
  "AU added by us",
  "UD deleted by them",
  "UA added by them",
  "DU deleted by us",
  "AA both added",
  "UU both modified",
];

function describeConflict(stages: Stages = []): [code: string, label: string] {
  const text = CONFLICTS[stages.reduce((bits, item, at) => bits | (item ? 1 << at : 0), 0)] ?? "";
  return [text.slice(0, 2), text.slice(3)];
}

export async function findStatus(
  worktree: Worktree,
  {
    paths = [] as string[],
    untracked = undefined as string | undefined,
    listsIgnored = false,
    findsRenames = true,
  } = {},
): Promise<Status> {
  const { repository, index } = worktree;
  const pathspec = new Pathspec(repository, paths);
  const given = untracked ?? repository.config.get("status.showuntrackedfiles") ?? "normal";
  const mode = readChoice(given, "--untracked-files", ["no", "normal", "all"], 128);
  const options = { ...plainOptions(repository), ...(findsRenames ? {} : { renames: undefined }) };
  const head = await repository.head();
  const search = { pathspec, collapses: mode === "normal", ignored: listsIgnored ? "list" : "skip" } as const;
  const [staged, unstaged, found] = await Promise.all([
    repository.treeOf(head.id).then((tree) => stagedChanges(worktree, tree, pathspec)),
    worktree.changes(pathspec),
    mode === "no" ? undefined : findUntracked(worktree, search),
  ]);
  return {
    head,
    staged: await refine(
      repository,
      staged.filter((it) => !it.isUnmerged),
      options,
    ),
    unstaged: await refine(repository, unstaged, options),
    conflicts: conflictsIn(worktree, pathspec).map((path) => [path, ...describeConflict(index.conflicts.get(path))]),
    untracked: found?.untracked ?? [],
    ignored: (listsIgnored && found?.ignored) || [],
    hidesUntracked: mode === "no",
  };
}

/** Such as "HEAD detached at v1". It is missing if no checkout was logged. */
export async function describeDetached(repository: Repository, id: string | undefined): Promise<string | undefined> {
  const { refs } = repository;
  const move = (await refs.readLog("HEAD")).find(({ message }) => message.startsWith("checkout: moving from "));
  if (!move) return undefined;
  const given = move.message.replace(/^.*? to /, "");
  const ref = given === "HEAD" ? undefined : await refs.expand(given);
  const isStillThere = ref && (await peel(repository, (await refs.read(ref)) as string)) === move.id;
  const name = isStillThere ? ref.replace(/^refs\/(tags|remotes)\//, "") : await repository.short(move.id);
  return `HEAD detached ${move.id === id ? "at" : "from"} ${name}`;
}

const hints = (...texts: (string | false | undefined)[]) =>
  lines(
    texts.flatMap((text) => (text ? `(${text})` : [])),
    "  ",
  );

async function describeOperation(repository: Repository, hasConflicts: boolean): Promise<string> {
  const { operation, id = "" } = (await underWay(repository)) ?? {};
  if (!operation) return "";
  if (operation === "merge")
    return hasConflicts
      ? `You have unmerged paths.\n${hints('fix conflicts and run "git commit"', 'use "git merge --abort" to abort the merge')}\n`
      : `All conflicts fixed but you are still merging.\n${hints('use "git commit" to conclude merge')}\n`;
  return `You are currently ${operation}ing commit ${await repository.short(id)}.\n${hints(
    `${hasConflicts ? "fix conflicts and" : "all conflicts fixed:"} run "git ${operation} --continue"`,
    `use "git ${operation} --skip" to skip this patch`,
    `use "git ${operation} --abort" to cancel the ${operation} operation`,
  )}\n`;
}

function conclusionOf({ head, staged, unstaged, conflicts, untracked, hidesUntracked }: Status): string {
  if (staged.length > 0)
    return hidesUntracked ? "Untracked files not listed (use -u option to show untracked files)\n" : "";
  if (unstaged.length + conflicts.length > 0)
    return 'no changes added to commit (use "git add" and/or "git commit -a")\n';
  if (untracked.length > 0) return 'nothing added to commit but untracked files present (use "git add" to track)\n';
  if (!head.id) return 'nothing to commit (create/copy files and use "git add" to track)\n';
  return hidesUntracked
    ? "nothing to commit (use -u to show untracked files)\n"
    : "nothing to commit, working tree clean\n";
}

export async function showLongStatus(repository: Repository, status: Status, isForCommit = false): Promise<string> {
  const { head, staged, unstaged, conflicts, untracked, ignored } = status;
  const section = (title: string, advice: string, rows: string[]) =>
    rows.length > 0 ? `${title}:\n${advice}${lines(rows, "\t")}\n` : "";
  const rowOf = (change: Change) =>
    `${LABELS[letterOf(change)]}:`.padEnd(12) +
    [change.from ?? [], change.path]
      .flat()
      .map((it) => repository.shown(it))
      .join(" -> ");
  const tracking = head.id && (await trackingOf(repository, head.branch));
  const { operation } = (await underWay(repository)) ?? {};
  const unstage =
    (!operation || operation === "revert") &&
    `use "git ${head.id ? "restore --staged" : "rm --cached"} <file>..." to unstage`;
  const codes = conflicts.map(([, code]) => code);
  const resolution = codes.every((code) => code === "DD")
    ? '"git rm <file>..."'
    : codes.some((code) => code.includes("D"))
      ? '"git add/rm <file>..." as appropriate'
      : '"git add <file>..."';
  const update = `use "git ${unstaged.some((it) => !it.new) ? "add/rm" : "add"} <file>..." to update what will be committed`;
  const include = (command: string) => hints(`use "git ${command} <file>..." to include in what will be committed`);
  const isConcludable = operation === "merge" && conflicts.length === 0;
  return [
    `${head.branch ? `On branch ${head.branch}` : ((await describeDetached(repository, head.id)) ?? "Not currently on any branch.")}\n`,
    tracking ? `${describeTracking(tracking)}\n` : "",
    await describeOperation(repository, conflicts.length > 0),
    head.id ? "" : `\n${isForCommit ? "Initial commit" : "No commits yet"}\n\n`,
    section("Changes to be committed", hints(unstage), staged.map(rowOf)),
    section(
      "Unmerged paths",
      hints(unstage, `use ${resolution} to mark resolution`),
      conflicts.map(([path, , label]) => `${label}:`.padEnd(17) + repository.shown(path)),
    ),
    section(
      "Changes not staged for commit",
      hints(update, 'use "git restore <file>..." to discard changes in working directory'),
      unstaged.map(rowOf),
    ),
    section(
      "Untracked files",
      include("add"),
      untracked.map((path) => repository.shown(path)),
    ),
    section(
      "Ignored files",
      include("add -f"),
      ignored.map((path) => repository.shown(path)),
    ),
    isConcludable && !status.hidesUntracked ? "" : conclusionOf(status),
  ].join("");
}

async function branchLine(repository: Repository, { branch, id }: Status["head"]): Promise<string> {
  const tracking = await trackingOf(repository, branch);
  const gap = tracking && briefTracking(tracking);
  return `## ${id ? "" : "No commits yet on "}${branch ?? "HEAD (no branch)"}${tracking ? `...${tracking.name}` : ""}${gap ? ` [${gap}]` : ""}`;
}

function shortRows(status: Status, namesOf: (path: string, from?: string) => string): string[] {
  const [staged, unstaged] = [status.staged, status.unstaged].map((list) => new Map(list.map((it) => [it.path, it])));
  const conflicts = new Map(status.conflicts.map(([path, code]) => [path, code]));
  const paths = new Set([staged, unstaged, conflicts].flatMap((map) => [...(map?.keys() ?? [])]));
  const rows = [...paths].sort(comparePaths).map((path) => {
    const changes = [staged?.get(path), unstaged?.get(path)];
    const code = conflicts.get(path) ?? changes.map((it) => (it ? letterOf(it) : " ")).join("");
    return `${code} ${namesOf(path, changes[0]?.from ?? changes[1]?.from)}`;
  });
  return [
    ...rows,
    ...status.untracked.map((it) => `?? ${namesOf(it)}`),
    ...status.ignored.map((it) => `!! ${namesOf(it)}`),
  ];
}

export async function status(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, SYNTAX);
  if (!/^v?1$/.test(line.value("porcelain") ?? "1")) throw unavailable(`option --porcelain=${line.value("porcelain")}`);
  const worktree = await Worktree.open(repository);
  const found = await findStatus(worktree, {
    paths: line.all,
    untracked: line.has("untracked") ? (line.value("untracked") ?? "all") : undefined,
    listsIgnored: line.has("ignored"),
    findsRenames: !line.has("noRenames"),
  });
  await worktree.saveStamps();
  const format = line.last("short", "long", "porcelain") ?? (line.has("nul") ? "porcelain" : "long");
  if (format === "long") return repository.print(await showLongStatus(repository, found));
  const shown = (path: string) =>
    repository.quote(format === "short" ? relativePath(repository.prefix, path) : path).replace(/^[^"]* .*/s, '"$&"');
  const rows = shortRows(found, (path, from) => {
    if (line.has("nul")) return from ? `${path}\0${from}` : path;
    return from ? `${shown(from)} -> ${shown(path)}` : shown(path);
  });
  if (line.has("branch")) rows.unshift(await branchLine(repository, found.head));
  await repository.print(rows.map((row) => row + (line.has("nul") ? "\0" : "\n")).join(""));
}
