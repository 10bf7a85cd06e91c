import { isFile, isFolder, isLink } from "../../../system/files.js";
import { comparePaths, within } from "../paths.js";
import { modes } from "../store/trees.js";
import type { Pathspec } from "./pathspec.js";
import type { Worktree } from "./worktree.js";

export interface Search {
  pathspec: Pathspec;
  /** Whether a folder with nothing tracked stands for all that is in it. */
  collapses?: boolean;
  /** Whether such a folder counts even if it is empty. */
  keepsEmpty?: boolean;
  /** With "list", ignored folders are searched too. With "disregard", nothing counts as ignored. */
  ignored?: "skip" | "list" | "disregard";
}

/** A folder's path ends in a slash. A repository inside this one is always given as a folder. */
export interface Found {
  untracked: string[];
  ignored: string[];
}

/** Finds the paths that the index lacks. With "skip", the only ignored ones that it gives are those that operands name. */
export async function findUntracked(worktree: Worktree, search: Search): Promise<Found> {
  const { pathspec, collapses, keepsEmpty, ignored: treatment = "skip" } = search;
  const { index, rules } = worktree;
  const one = (path: string, isIgnored: boolean): Found =>
    isIgnored ? { untracked: [], ignored: [path] } : { untracked: [path], ignored: [] };
  const isRuledOut = async (path: string, isFolder: boolean) =>
    treatment !== "disregard" && (await rules.ownIgnoreRule(path, isFolder))?.isNegated === false;

  async function visitFile(path: string, isInIgnored: boolean): Promise<Found | undefined> {
    const isIgnored = isInIgnored || (await isRuledOut(path, false));
    if (isIgnored && treatment === "skip" && !pathspec.names(path)) return undefined;
    return pathspec.matches(path) ? one(path, isIgnored) : undefined;
  }

  async function visitFolder(path: string, isInIgnored: boolean): Promise<Found | undefined> {
    if (!pathspec.mayMatchBelow(path) || index.entries.get(path)?.mode === modes.submodule) return undefined;
    const isIgnored = isInIgnored || (await isRuledOut(path, true));
    if (isIgnored && treatment === "skip") return pathspec.names(path) ? one(`${path}/`, true) : undefined;
    if (index.hasFolder(path)) return visitAll(path, isIgnored);
    if (await worktree.nestedHead(path)) return pathspec.matches(`${path}/`) ? one(`${path}/`, isIgnored) : undefined;
    const inside = await visitAll(path, isIgnored);
    if (!collapses || !pathspec.matches(`${path}/`)) return inside;
    // A folder that has taken a tracked file's place is not listed.
    if (index.has(path)) return { ...inside, untracked: [] };
    if (inside.untracked.length === 0 && inside.ignored.length > 0) return one(`${path}/`, true);
    if (inside.untracked.length > 0) return { ...inside, untracked: [`${path}/`] };
    return keepsEmpty ? one(`${path}/`, isIgnored) : undefined;
  }

  async function visitAll(folder: string, isIgnored: boolean): Promise<Found> {
    const visits: Promise<Found | undefined>[] = [];
    for (const [name, info] of await worktree.list(folder)) {
      const path = within(folder, name);
      if (name === ".git") continue;
      if (isFolder(info)) visits.push(visitFolder(path, isIgnored));
      else if (!index.has(path) && (isFile(info) || isLink(info))) visits.push(visitFile(path, isIgnored));
    }
    const found = await Promise.all(visits);
    return { untracked: found.flatMap((it) => it?.untracked ?? []), ignored: found.flatMap((it) => it?.ignored ?? []) };
  }

  const { untracked, ignored } = await visitAll("", false);
  return { untracked: untracked.sort(comparePaths), ignored: ignored.sort(comparePaths) };
}
