import { fatal, refusal } from "../errors.js";
import { resolve } from "../history/revisions.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { isIntended } from "../store/index-file.js";
import { filesOf, type Item, isSame } from "../store/trees.js";
import { applyUpdates } from "../work/checkout.js";
import { checkKnown, Pathspec } from "../work/pathspec.js";
import { Worktree } from "../work/worktree.js";

export const SIDE_SYNTAX = { ours: "-2 --ours", theirs: "-3 --theirs" };

export interface Restoration {
  /** A tree. Without one, the files come from the index. */
  source?: string;
  places: "index" | "files" | "both";
  /** Whether paths that the source lacks are left alone. */
  isOverlay?: boolean;
  /** Which version of a path with a conflict is taken. */
  side?: "ours" | "theirs" | "none";
}

async function stagedVersions({ index, repository }: Worktree, paths: string[], { side, isOverlay }: Restoration) {
  const [versions, faults] = [new Map<string, Item | undefined>(), [] as string[]];
  for (const path of paths) {
    const [entry, stages] = [index.entries.get(path), index.conflicts.get(path)];
    const item = stages?.[side === "ours" ? 1 : 2];
    if (!stages) isIntended(entry) || versions.set(path, entry);
    else if (side === "none") await repository.tell(`warning: path '${path}' is unmerged\n`);
    else if (!side) faults.push(`path '${path}' is unmerged`);
    else if (!item && isOverlay) faults.push(`path '${path}' does not have ${side.slice(0, -1)} version`);
    else versions.set(path, item);
  }
  if (faults.length > 0) throw refusal(faults.join("\nerror: "));
  return versions;
}

/** Gives how many files were written. */
export async function restorePaths(worktree: Worktree, pathspec: Pathspec, how: Restoration): Promise<number> {
  const [{ index, repository }, { source, places, isOverlay, side }] = [worktree, how];
  if (source && (side === "ours" || side === "theirs"))
    throw fatal(`'--${side}' cannot be used with a source or --staged`);
  const tracked = source && isOverlay ? [] : index.paths().filter((path) => pathspec.matches(path));
  const versions: Map<string, Item | undefined> = source
    ? new Map([
        ...tracked.map((path) => [path, undefined] as const),
        ...(await filesOf(repository.objects, source, pathspec)),
      ])
    : await stagedVersions(worktree, tracked, how);
  checkKnown(pathspec);
  const lost = places === "files" && source && tracked.find((path) => index.conflicts.has(path) && !versions.get(path));
  if (lost) throw refusal(`path '${lost}' is unmerged`);
  const changed = new Set((places === "index" ? [] : await worktree.changes(pathspec)).map(({ path }) => path));
  const updates = Array.from(versions, ([path, item]) => ({ path, new: item })).filter(({ path, new: item }) => {
    const entry = index.entries.get(path);
    return changed.has(path) || !entry || isIntended(entry) || !isSame(entry, item);
  });
  if (places === "index") for (const { path, new: item } of updates) index.set(path, item);
  else await applyUpdates(worktree, updates);
  if (places !== "files") await worktree.save();
  return updates.length;
}

const SYNTAX = {
  ...SIDE_SYNTAX,
  source: "-s --source=",
  staged: "-S --staged",
  files: "-W --worktree",
  overlay: "--overlay",
  quiet: "-q --quiet",
};

export async function restore(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, SYNTAX);
  if (line.all.length === 0) throw fatal("you must specify path(s) to restore");
  const worktree = await Worktree.lock(repository);
  const name = line.value("source") ?? (line.has("staged") ? "HEAD" : undefined);
  const source = name === undefined ? name : await resolve(repository, name, "tree");
  if (name !== undefined && !source) throw fatal(`could not resolve ${name}`);
  await restorePaths(worktree, new Pathspec(repository, line.all), {
    source,
    places: line.has("staged") ? (line.has("files") ? "both" : "index") : "files",
    isOverlay: line.has("overlay"),
    side: line.last("ours", "theirs"),
  });
}
