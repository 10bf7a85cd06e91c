import { unavailable } from "../../../system/errors.js";
import { isFolder, isLink } from "../../../system/files.js";
import { encode } from "../../../system/text.js";
import { openInput, readAll } from "../../common/input.js";
import { showCombined } from "../diff/combined.js";
import { DIFF_SYNTAX, readDiffOptions } from "../diff/options.js";
import { Report, refine } from "../diff/report.js";
import { Complaint, fatal, refusal } from "../errors.js";
import { peel, type Revision, readOperands } from "../history/revisions.js";
import { byPath, comparePaths, nameOf } from "../paths.js";
import { findPlace, Repository, withoutRepository } from "../repository.js";
import { readLine, type Session } from "../session.js";
import { type Change, compareTrees, type Item, isSame, modes } from "../store/trees.js";
import { Pathspec } from "../work/pathspec.js";
import { changesWithConflicts, conflictsIn, stagedChanges } from "../work/state.js";
import { Worktree } from "../work/worktree.js";

const SYNTAX = {
  ...DIFF_SYNTAX,
  cached: "--cached --staged",
  exitCode: "--exit-code",
  quiet: "--quiet",
  noIndex: "--no-index",
};

export async function diff(session: Session, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  const place = await findPlace(session.process);
  const isOfFiles = line.has("noIndex") || (!place && line.all.length === 2);
  const repository = await Repository.open(session, isOfFiles ? (place ?? withoutRepository()) : place);
  const options = readDiffOptions(repository, line, "patch");
  if (line.has("quiet")) options.formats = [];
  const worktree = repository.top && !isOfFiles ? await Worktree.open(repository) : undefined;
  const report = new Report(repository, options, worktree?.rules);
  let changes: Change[];
  if (isOfFiles) {
    const [old, now, extra] = line.all;
    if (!old || !now || extra) throw new Complaint("usage: git diff --no-index [<options>] <path> <path>", 129);
    changes = await compareFiles(repository, old, now);
  } else {
    const { revisions, paths } = await readOperands(repository, line);
    const pathspec = new Pathspec(repository, paths);
    if (revisions.length > 1) changes = await compareRevisions(repository, revisions, pathspec);
    else {
      if (!worktree) throw fatal("this operation must be run in a work tree");
      const tree = revisions[0] ? await treeOf(repository, revisions[0]) : undefined;
      if (line.has("cached"))
        changes = await stagedChanges(
          worktree,
          tree ?? (await repository.treeOf((await repository.head()).id)),
          pathspec,
        );
      else if (tree) {
        const files = worktree.stagedTree(await changesWithConflicts(worktree, pathspec));
        changes = await compareTrees(repository.objects, tree, files, pathspec);
      } else
        changes = [...(await conflictChanges(worktree, pathspec, report)), ...(await worktree.changes(pathspec))].sort(
          byPath,
        );
      await worktree.saveStamps();
    }
  }
  await report.print(await refine(repository, changes, options));
  const tellsDifference = isOfFiles || line.has("exitCode") || line.has("quiet");
  return Number(tellsDifference && report.hasDifferences) + (report.hasFaults ? 2 : 0);
}

async function treeOf(repository: Repository, { id, name }: Revision): Promise<string> {
  const tree = await peel(repository, id, "tree");
  if (!tree) throw unavailable(`comparing the blob ${name} with a file or a tree`);
  return tree;
}

async function compareRevisions(repository: Repository, revisions: Revision[], pathspec: Pathspec): Promise<Change[]> {
  const base = revisions.find((it) => it.isBase);
  if (!base && revisions.length > 2) throw unavailable("a diff of more than two revisions");
  const pair = [base ?? revisions[0], revisions.at(-1)] as [Revision, Revision];
  const [old, now] = pair[1].isHidden ? [pair[1], pair[0]] : pair;
  if ((await peel(repository, old.id, "blob")) && (await peel(repository, now.id, "blob"))) {
    const [from = "", path = ""] = [old, now].map(({ name }) => name.replace(/^[^:]*:/, ""));
    const items = { old: { mode: modes.file, id: old.id }, new: { mode: modes.file, id: now.id } };
    return old.id === now.id ? [] : [{ path, from: from === path ? undefined : from, ...items }];
  }
  return compareTrees(repository.objects, await treeOf(repository, old), await treeOf(repository, now), pathspec);
}

/** In a patch, a file with both sides is printed at once against both. Otherwise it is compared with our side. */
async function conflictChanges(worktree: Worktree, pathspec: Pathspec, { options }: Report): Promise<Change[]> {
  const { repository, index } = worktree;
  const changes: Change[] = [];
  for (const path of conflictsIn(worktree, pathspec)) {
    const [[, ours, theirs] = [], result] = [index.conflicts.get(path), await worktree.current(path)];
    if (ours && theirs && options.formats.includes("patch"))
      await repository.print(await showCombined(repository, { path, parents: [ours, theirs], result }, options, true));
    else
      changes.push(
        { path, isUnmerged: true },
        ...(ours && !isSame(ours, result) ? [{ path, old: ours, new: result }] : []),
      );
  }
  return changes;
}

/** Compares two files or folders, wherever they are. */
async function compareFiles(repository: Repository, old: string, now: string): Promise<Change[]> {
  const { disk, objects, process } = repository;
  async function itemAt(path: string): Promise<Item | "folder" | undefined> {
    if (path === "/dev/null") return undefined;
    const info = await disk.info(path === "-" ? "/dev/stdin" : path);
    if (!info) throw refusal(`Could not access '${path}'`);
    if (isFolder(info)) return "folder";
    const bytes = isLink(info)
      ? encode(await disk.files.readlink(path))
      : await readAll(await openInput(process, path));
    return {
      mode: isLink(info) ? modes.link : info.mode & 0o100 ? modes.program : modes.file,
      id: objects.offer("blob", bytes),
    };
  }
  const inside = (folder: string, name: string) => `${folder.replace(/\/$/, "")}/${name}`;
  const [a, b] = [await itemAt(old), await itemAt(now)];
  if (a !== "folder" && b !== "folder") return isSame(a, b) ? [] : [{ path: now, from: old, old: a, new: b }];
  if (a !== b)
    return compareFiles(
      repository,
      a === "folder" ? inside(old, nameOf(now)) : old,
      b === "folder" ? inside(now, nameOf(old)) : now,
    );
  const [olds, news] = [new Set(await disk.filesBelow(old)), new Set(await disk.filesBelow(now))];
  const changes: Change[] = [];
  for (const name of [...new Set([...olds, ...news])].sort(comparePaths))
    changes.push(
      ...(await compareFiles(
        repository,
        olds.has(name) ? inside(old, name) : "/dev/null",
        news.has(name) ? inside(now, name) : "/dev/null",
      )),
    );
  return changes;
}
