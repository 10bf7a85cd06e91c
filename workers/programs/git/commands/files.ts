// rm, mv and clean.

import { unavailable } from "../../../system/errors.js";
import { isFolder } from "../../../system/files.js";
import { Complaint, fatal, lines } from "../errors.js";
import { comparePaths, folderOf, isSafePath, nameOf, within } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { isIntended } from "../store/index-file.js";
import { filesOf, isSame, modes } from "../store/trees.js";
import { Pathspec, pathFromTop } from "../work/pathspec.js";
import { Worktree } from "../work/worktree.js";

const SHARED = { force: "-f --force", dryRun: "-n --dry-run" };

/** Fails if a version of one of these paths would be left nowhere. */
async function checkRemovable(
  worktree: Worktree,
  paths: string[],
  pathspec: Pathspec,
  keepsFiles: boolean,
): Promise<void> {
  const { repository, index } = worktree;
  const committed = await filesOf(repository.objects, await repository.treeOf((await repository.head()).id), pathspec);
  const [both, staged, local]: [string[], string[], string[]] = [[], [], []];
  for (const path of paths) {
    const entry = index.entries.get(path);
    const now = entry && (await worktree.current(path, false, true));
    if (!now) continue;
    const [isStaged, isLocal] = [!isSame(entry, committed.get(path)), !isSame(entry, now) || isIntended(entry)];
    if (isStaged && isLocal) (keepsFiles && isIntended(entry)) || both.push(path);
    else if (!keepsFiles && (isStaged || isLocal)) (isStaged ? staged : local).push(path);
  }
  const keeping = "--cached to keep the file, or -f to force removal";
  const kinds: [string[], string, string][] = [
    [both, "staged content different from both the\nfile and the HEAD", "-f to force removal"],
    [staged, "changes staged in the index", keeping],
    [local, "local modifications", keeping],
  ];
  const texts = kinds
    .filter(([found]) => found.length > 0)
    .map(
      ([found, what, advice]) =>
        `error: the following ${found.length > 1 ? "files have" : "file has"} ${what}:\n${lines(found, "    ")}(use ${advice})`,
    );
  if (texts.length > 0) throw new Complaint(texts.join("\n"), 1);
}

export async function rm(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, {
    ...SHARED,
    cached: "--cached",
    recursive: "-r",
    lenient: "--ignore-unmatch",
    quiet: "-q --quiet",
  });
  if (line.all.length === 0) throw fatal("No pathspec was given. Which files should I remove?");
  const worktree = await Worktree.lock(repository);
  const [{ index }, pathspec] = [worktree, new Pathspec(repository, line.all)];
  const paths = index.paths().filter((path) => pathspec.matches(path));
  const [unused] = pathspec.unused();
  if (unused && !line.has("lenient")) throw fatal(`pathspec '${unused.given}' did not match any files`);
  const folder = pathspec.patterns.find(({ fixed, test }) => !test && (fixed === "" || index.hasFolder(fixed)));
  if (folder && paths.length > 0 && !line.has("recursive"))
    throw fatal(`not removing '${folder.given}' recursively without -r`);
  const submodule = !line.has("cached") && paths.find((path) => index.entries.get(path)?.mode === modes.submodule);
  if (submodule) throw unavailable(`removing the files of the submodule ${submodule}`);
  if (!line.has("force")) await checkRemovable(worktree, paths, pathspec, line.has("cached"));
  for (const path of line.has("dryRun") ? [] : paths) {
    if (!line.has("cached")) await worktree.remove(path);
    index.set(path, undefined);
  }
  await worktree.save();
  if (!line.has("quiet")) await repository.print(lines(paths.map((path) => `rm '${path}'`)));
}

/** Why a path cannot be moved, if it cannot. */
async function obstacleTo(
  worktree: Worktree,
  from: string,
  to: string,
  isForced: boolean,
): Promise<string | undefined> {
  const { index } = worktree;
  const [source, target, above] = [
    await worktree.info(from),
    await worktree.info(to),
    await worktree.info(folderOf(to)),
  ];
  if (!source) return "bad source";
  if (`${to}/`.startsWith(`${from}/`)) return "can not move directory into itself";
  if (isFolder(source) && target) return "cannot move directory over file";
  const paths = isFolder(source) ? index.pathsBelow(from) : [from];
  if (index.entries.get(from)?.mode === modes.submodule) throw unavailable(`moving the submodule ${from}`);
  if (paths.length === 0) return "source directory is empty";
  if (paths.some((path) => index.conflicts.has(path))) return "conflicted";
  if (!paths.every((path) => index.has(path))) return "not under version control";
  if (target && (!isForced || isFolder(target))) return "destination exists";
  if (!isSafePath(to)) return "invalid path";
  return folderOf(to) && !(above && isFolder(above)) ? "destination directory does not exist" : undefined;
}

export async function mv(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, { ...SHARED, verbose: "-v --verbose", lenient: "-k" });
  if (line.all.length < 2) throw new Complaint("usage: git mv [<options>] <source>... <destination>", 129);
  const worktree = await Worktree.lock(repository);
  const [{ index, top }, sources] = [worktree, line.all.map((it) => pathFromTop(repository, it))];
  const target = sources.pop() as string;
  const info = await worktree.info(target);
  const isInto = target === "" || (info && isFolder(info));
  const first = await worktree.info(sources[0] as string);
  if (!isInto && (sources.length > 1 || (line.all[1]?.endsWith("/") && !(first && isFolder(first)))))
    throw fatal(`destination '${line.all.at(-1)}' is not a directory`);
  const sourceOf = new Map<string, string>();
  for (const from of sources) {
    const to = isInto ? within(target, nameOf(from)) : target;
    if (line.has("dryRun")) await repository.print(`Checking rename of '${from}' to '${to}'\n`);
    const isInside = sources.some((other) => from.startsWith(`${other}/`));
    const obstacle = sourceOf.has(to)
      ? "multiple sources for the same target"
      : isInside
        ? "its folder is moved too"
        : await obstacleTo(worktree, from, to, line.has("force"));
    if (!obstacle) sourceOf.set(to, from);
    else if (!line.has("lenient")) throw fatal(`${obstacle}, source=${from}, destination=${to}`);
  }
  for (const [to, from] of sourceOf) {
    const inside = index.pathsBelow(from);
    if (line.last("verbose", "dryRun"))
      await repository.print(lines([from, ...inside].map((it) => `Renaming ${it} to ${to}${it.slice(from.length)}`)));
    if (line.has("dryRun")) continue;
    await repository.disk.files.rename(`${top}/${from}`, `${top}/${to}`);
    for (const path of inside.length > 0 ? inside : [from]) {
      index.set(to + path.slice(from.length), index.entries.get(path));
      index.set(path, undefined);
    }
  }
  await worktree.save();
}

export async function clean(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, {
    ...SHARED,
    folders: "-d",
    all: "-x",
    ignored: "-X",
    exclude: "-e --exclude=",
    quiet: "-q --quiet",
  });
  if (!line.last("force", "dryRun") && repository.config.flag("clean.requireforce", true))
    throw fatal("clean.requireForce defaults to true and neither -i, -n, nor -f given; refusing to clean");
  if (line.has("all") && line.has("ignored")) throw fatal("-x and -X cannot be used together");
  const worktree = await Worktree.lock(repository);
  const { index, top, rules } = worktree;
  const pathspec = new Pathspec(repository, line.all.length > 0 ? line.all : ["."]);
  const takesFolders = line.has("folders") || line.all.length > 0;
  rules.override(line.values("exclude"), !line.has("all"));

  /** Gives what is to go, with a folder in place of all that it holds if nothing of it stays. */
  async function visit(folder: string): Promise<{ paths: string[]; isAll: boolean }> {
    const [paths, isTracked] = [[] as string[][], !folder || index.hasFolder(folder)];
    const isWanted = async (path: string, isFolder: boolean) =>
      pathspec.matches(isFolder ? `${path}/` : path) && (await rules.isIgnored(path, isFolder)) === line.has("ignored");
    let isAll = !isTracked && !`${repository.prefix}/`.startsWith(`${folder}/`);
    for (const [name, info] of await worktree.list(folder)) {
      const path = within(folder, name);
      let inner = { paths: [] as string[], isAll: false };
      if (name === ".git" || index.has(path)) isAll = false;
      else if (!isFolder(info)) inner = (await isWanted(path, false)) ? { paths: [path], isAll: true } : inner;
      else if (pathspec.mayMatchBelow(path) && (await mayEnter(path))) inner = await visit(path);
      paths.push(inner.paths);
      isAll &&= inner.isAll;
    }
    const isIgnoredWhole = line.has("ignored") && paths.length > 0 && pathspec.matches(`${folder}/`);
    isAll &&= isIgnoredWhole || (await isWanted(folder, true));
    return { paths: isAll ? (takesFolders ? [`${folder}/`] : []) : paths.flat(), isAll };
  }

  /** Another repository is never touched. */
  async function mayEnter(path: string): Promise<boolean> {
    if (index.hasFolder(path)) return true;
    const isOpen = takesFolders || line.has("ignored") || `${repository.prefix}/`.startsWith(`${path}/`);
    return (
      isOpen && !(await worktree.nestedHead(path)) && (line.has("ignored") || !(await rules.isIgnored(path, true)))
    );
  }

  for (const path of (await visit("")).paths.sort(comparePaths)) {
    if (!line.has("dryRun")) await repository.disk.removeAll(`${top}/${path.replace(/\/$/, "")}`);
    if (!line.has("quiet"))
      await repository.print(`${line.has("dryRun") ? "Would remove" : "Removing"} ${repository.shown(path)}\n`);
  }
}
