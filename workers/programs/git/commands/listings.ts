// The commands with which scripts ask about files and objects.

import { isFolder } from "../../../system/files.js";
import { Complaint, fatal, lines } from "../errors.js";
import { mustResolve } from "../history/revisions.js";
import { relativePath } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { type Item, modes, octal, readTree } from "../store/trees.js";
import { checkKnown, Pathspec, pathFromTop } from "../work/pathspec.js";
import { changesWithConflicts } from "../work/state.js";
import { findUntracked } from "../work/untracked.js";
import { Worktree } from "../work/worktree.js";

const PATH_SYNTAX = { nul: "-z", fullName: "--full-name" };

/** Gives the end of a row, which is a path. */
function pathEnder(repository: Repository, isNulSeparated: boolean, isFromTop: boolean) {
  return (path: string) => {
    const shown = isFromTop ? path : relativePath(repository.prefix, path);
    return isNulSeparated ? `${shown}\0` : `${repository.quote(shown)}\n`;
  };
}

const FILES_SYNTAX = {
  ...PATH_SYNTAX,
  cached: "-c --cached",
  stage: "-s --stage",
  unmerged: "-u --unmerged",
  modified: "-m --modified",
  deleted: "-d --deleted",
  others: "-o --others",
  ignored: "-i --ignored",
  standard: "--exclude-standard",
  exclude: "-x --exclude=",
  folders: "--directory",
  strict: "--error-unmatch",
};

export async function lsFiles(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, FILES_SYNTAX);
  if (line.has("ignored") && !(line.last("others", "cached") && line.last("standard", "exclude")))
    throw fatal("ls-files -i must be used with either -o or -c, and with some exclude pattern");
  const worktree = await Worktree.open(repository);
  const pathspec = new Pathspec(repository, line.all.length > 0 || !repository.prefix ? line.all : ["."]);
  const ended = pathEnder(repository, line.has("nul"), line.has("fullName"));
  worktree.rules.override(line.values("exclude"), line.has("standard"));
  let text = "";
  if (line.has("others")) {
    const [collapses, ignored] = [line.has("folders"), line.has("ignored") ? "list" : "skip"] as const;
    const found = await findUntracked(worktree, { pathspec, collapses, keepsEmpty: collapses, ignored });
    text += found[line.has("ignored") ? "ignored" : "untracked"].map(ended).join("");
  }
  const showsAll = line.last("cached", "stage", "unmerged") || !line.last("others", "modified", "deleted");
  const changes = line.last("modified", "deleted") ? await changesWithConflicts(worktree, pathspec) : [];
  const isPresent = new Map(changes.map((it) => [it.path, it.new !== undefined]));
  for (const [path, stage, entry] of showsAll || changes.length > 0 ? worktree.index.rows() : []) {
    if (!pathspec.matches(path) || (line.has("ignored") && !(await worktree.rules.isIgnored(path, false)))) continue;
    const reasons = [
      showsAll && (stage > 0 || !line.has("unmerged")),
      line.has("deleted") && isPresent.get(path) === false,
      line.has("modified") && isPresent.has(path),
    ];
    const row = (line.last("stage", "unmerged") ? `${octal(entry)} ${entry.id} ${stage}\t` : "") + ended(path);
    text += row.repeat(reasons.filter(Boolean).length);
  }
  await repository.print(text);
  if (line.has("strict")) checkKnown(pathspec);
}

const typeOf = ({ mode }: Item) => (mode === modes.tree ? "tree" : mode === modes.submodule ? "commit" : "blob");
const rowStart = (item: Item) => `${octal(item)} ${typeOf(item)} ${item.id}`;

const TREE_SYNTAX = {
  ...PATH_SYNTAX,
  recursive: "-r",
  onlyTrees: "-d",
  trees: "-t",
  nameOnly: "--name-only",
  sizes: "-l --long",
};

export async function lsTree(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, TREE_SYNTAX);
  const [name, ...given] = line.all;
  if (name === undefined) throw new Complaint("usage: git ls-tree [<options>] <tree-ish> [<path>...]", 129);
  // A path that ends in a slash stands for what is in the folder.
  const wanted = (given.length > 0 ? given : ["."]).map((it) => {
    const path = repository.top ? pathFromTop(repository, it) : it.replace(/^\.$|\/$/, "");
    return path && /(^|\/)\.{0,2}$/.test(it) ? `${path}/` : path;
  });
  const ended = pathEnder(repository, line.has("nul"), line.has("fullName"));
  async function list(tree: string, folder: string): Promise<void> {
    for (const [name, item] of await readTree(repository.objects, tree)) {
      const [path, isTree] = [folder + name.replace(/\/$/, ""), item.mode === modes.tree];
      const leadsOn = isTree && wanted.some((it) => it.startsWith(`${path}/`));
      if (!leadsOn && !wanted.some((it) => it === "" || `${path}/`.startsWith(it.replace(/\/?$/, "/")))) continue;
      const enters = leadsOn || (isTree && line.has("recursive"));
      const showsEntered = line.has("trees") || (line.has("onlyTrees") && line.has("recursive"));
      if (enters ? showsEntered : typeOf(item) !== "blob" || !line.has("onlyTrees")) {
        const size =
          line.has("sizes") && (typeOf(item) === "blob" ? (await repository.objects.blob(item.id)).length : "-");
        const start = `${rowStart(item)}${size === false ? "" : ` ${String(size).padStart(7)}`}\t`;
        await repository.print((line.has("nameOnly") ? "" : start) + ended(path));
      }
      if (enters) await list(item.id, `${path}/`);
    }
  }
  await list(await mustResolve(repository, name, "tree"), "");
}

export async function catFile(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, { type: "-t", size: "-s", pretty: "-p", exists: "-e" });
  const asked = line.last("type", "size", "pretty", "exists");
  const [name, kind] = line.all.toReversed();
  const wanted = (["blob", "tree", "commit", "tag"] as const).find((it) => it === kind);
  if (name === undefined || line.all.length !== (asked ? 1 : 2) || !(asked || wanted))
    throw new Complaint("usage: git cat-file (-t | -s | -p | -e | <type>) <object>", 129);
  const id = await mustResolve(repository, name, wanted);
  if (asked === "exists") return Number(!(await repository.objects.has(id)));
  const { type, bytes } = await repository.objects.read(id);
  if (asked === "type" || asked === "size") await repository.print(`${asked === "type" ? type : bytes.length}\n`);
  else if (asked && type === "tree") {
    const entries = await readTree(repository.objects, id);
    await repository.print(
      lines(Array.from(entries, ([name, item]) => `${rowStart(item)}\t${repository.quote(name.replace(/\/$/, ""))}`)),
    );
  } else await repository.process.stdout.write(bytes);
  return 0;
}

export async function checkIgnore(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, { verbose: "-v --verbose", quiet: "-q --quiet", noIndex: "--no-index" });
  if (line.all.length === 0) throw fatal("no path specified");
  const worktree = await Worktree.open(repository);
  const rows: string[] = [];
  for (const given of line.all) {
    const path = pathFromTop(repository, given);
    if (!line.has("noIndex") && (worktree.index.has(path) || worktree.index.hasFolder(path))) continue;
    const info = await worktree.info(path);
    const rule = await worktree.rules.ignoreRule(path, given.endsWith("/") || Boolean(info && isFolder(info)));
    if (rule && line.has("verbose")) rows.push(`${rule.source}:${rule.line}:${rule.text}\t${repository.quote(given)}`);
    else if (rule && !rule.isNegated) rows.push(repository.quote(given));
  }
  if (!line.has("quiet")) await repository.print(lines(rows));
  return Number(rows.length === 0);
}
