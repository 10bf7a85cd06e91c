// The commands with which scripts ask about revisions and refs.

import { unavailable } from "../../../system/errors.js";
import { readCount } from "../../common/operands.js";
import { compileGlob } from "../../common/patterns/glob.js";
import { Complaint, fatal, lines } from "../errors.js";
import { formatRef, LIST_SYNTAX, selectRefs, withDefaultCommit } from "../history/ref-list.js";
import { mustResolve, peel, readRange, refNamed, resolve, unknownRevision } from "../history/revisions.js";
import { distance, isAncestor, mergeBases, walk } from "../history/walk.js";
import { within } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { readTag } from "../store/commits.js";
import { isRefName, shortName, TAGS } from "../store/refs.js";
import { changesWithConflicts, stagedChanges } from "../work/state.js";
import { Worktree } from "../work/worktree.js";

const isInFolder = ({ process, folder }: Repository) => `${process.cwd}/`.startsWith(`${folder}/`);

const FACTS: Record<string, (repository: Repository) => Promise<unknown> | unknown> = {
  "--show-toplevel": ({ top }) => top ?? Promise.reject(fatal("this operation must be run in a work tree")),
  "--git-dir": ({ process: { cwd }, folder }) => (folder === cwd ? "." : folder === `${cwd}/.git` ? ".git" : folder),
  "--absolute-git-dir": ({ folder }) => folder,
  "--show-prefix": ({ prefix }) => within(prefix, ""),
  "--show-cdup": ({ prefix }) => within(prefix, "").replace(/[^/]+/g, ".."),
  "--is-inside-work-tree": (repository) => !isInFolder(repository),
  "--is-inside-git-dir": isInFolder,
  "--is-bare-repository": ({ config }) => config.flag("core.bare"),
  "--is-shallow-repository": async (repository) => (await repository.shallow()).size > 0,
};

const PARSE_SYNTAX = {
  ...Object.fromEntries(Object.keys(FACTS).map((name) => [name, name])),
  verify: "--verify",
  quiet: "-q --quiet",
  short: "--short=?",
  shortName: "--abbrev-ref",
  fullName: "--symbolic-full-name",
};

export async function revParse(repository: Repository, args: string[]): Promise<void> {
  const line = readLine<string>(args, PARSE_SYNTAX);
  if (line.paths) throw unavailable("rev-parse with paths");
  const isStrict = line.has("verify") || line.has("short");
  async function show(name: string, id: string): Promise<string | undefined> {
    if (line.last("shortName", "fullName")) {
      const ref = await refNamed(repository, name);
      const full = ref && (await repository.refs.follow(ref)).name;
      return full && line.has("shortName") ? shortName(full) : full;
    }
    const least = line.value("short");
    if (least !== undefined) return repository.objects.abbreviate(id, Math.max(4, readCount(least, "length")));
    return line.has("short") ? repository.short(id) : id;
  }
  const isSingle = async ([name, extra]: string[]) => name && extra === undefined && (await resolve(repository, name));
  if (isStrict && !(await isSingle(line.operands)))
    throw line.has("quiet") ? new Complaint("", 1) : fatal("Needed a single revision");
  for (const word of args) {
    if (word.startsWith("-")) {
      if (FACTS[word]) await repository.print(`${await FACTS[word](repository)}\n`);
      continue;
    }
    const revisions = await readRange(repository, word);
    if (!revisions) await repository.print(`${word}\n`);
    if (!revisions && !(await repository.disk.info(word))) throw unknownRevision(word);
    for (const { name, id, isHidden } of revisions?.toReversed() ?? []) {
      const text = await show(name, id);
      if (text) await repository.print(`${isHidden ? "^" : ""}${text}\n`);
    }
  }
}

export async function symbolicRef(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, { short: "--short", quiet: "-q --quiet" });
  const [name = "", target, extra] = line.all;
  if (!/^([A-Z_]*HEAD$|refs\/)/.test(name) || !isRefName(name) || extra !== undefined)
    throw new Complaint("usage: git symbolic-ref [-q] [--short] <name> [<ref>]", 129);
  if (target !== undefined) {
    if (!target.startsWith("refs/") || !isRefName(target)) throw fatal(`Refusing to point ${name} to '${target}'`);
    await repository.lock();
    return repository.refs.point(name, target, "");
  }
  const found = (await repository.refs.follow(name)).name;
  if (found === name) throw line.has("quiet") ? new Complaint("", 1) : fatal(`ref ${name} is not a symbolic ref`);
  await repository.print(`${line.has("short") ? shortName(found) : found}\n`);
}

export async function forEachRef(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(withDefaultCommit(args), { ...LIST_SYNTAX, count: "--count=" });
  const fits = (name: string, pattern: string) =>
    `${name}/`.startsWith(pattern.replace(/\/?$/, "/")) || compileGlob(pattern, { paths: true }).test(name);
  const named = [...(await repository.refs.list())].filter(
    ([name]) => line.all.length === 0 || line.all.some((it) => fits(name, it)),
  );
  const format = line.value("format") ?? "%(objectname) %(objecttype)\t%(refname)";
  const chosen = (await selectRefs(repository, named, line)).slice(
    0,
    readCount(line.value("count") ?? "0", "count") || undefined,
  );
  for (const ref of chosen) await repository.print(`${await formatRef(repository, ref, format)}\n`);
}

export async function mergeBase(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, { all: "-a --all", isAncestor: "--is-ancestor" });
  const [first, ...others] = await Promise.all(line.all.map((name) => mustResolve(repository, name, "commit")));
  if (!first || !others[0]) throw new Complaint("usage: git merge-base [-a | --is-ancestor] <commit> <commit>...", 129);
  if (line.has("isAncestor")) return Number(!(await isAncestor(repository, first, others[0])));
  const bases = await mergeBases(repository, [first], others);
  await repository.print(lines(line.has("all") ? bases : bases.slice(0, 1)));
  return Number(bases.length === 0);
}

const MOST_CANDIDATES = 10;

/** The best tag of each commit: an annotated one before a plain one, and the newest of those. */
async function tagsByCommit(
  repository: Repository,
  takesPlain: boolean,
  patterns: string[],
): Promise<Map<string, string>> {
  const best = new Map<string, { name: string; rank: number }>();
  for (const [ref, id] of await repository.refs.list(TAGS)) {
    const [name, { type, bytes }, commit] = [
      shortName(ref),
      await repository.objects.read(id),
      await peel(repository, id, "commit"),
    ];
    if (patterns.length > 0 && !patterns.some((it) => compileGlob(it).test(name))) continue;
    const rank = type === "tag" ? (readTag(bytes).tagger?.seconds ?? 0) : -1;
    if (commit && (takesPlain || type === "tag") && rank > (best.get(commit)?.rank ?? -Infinity))
      best.set(commit, { name, rank });
  }
  return new Map(Array.from(best, ([commit, { name }]) => [commit, name]));
}

async function isDirty(repository: Repository, head: string): Promise<boolean> {
  const worktree = await Worktree.open(repository);
  return (
    (await changesWithConflicts(worktree)).length +
      (await stagedChanges(worktree, await repository.treeOf(head))).length >
    0
  );
}

export async function describe(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, {
    tags: "--tags",
    always: "--always",
    long: "--long",
    digits: "--abbrev=",
    dirty: "--dirty=?",
    match: "--match=",
    exact: "--exact-match",
  });
  const tags = await tagsByCommit(repository, line.has("tags"), line.values("match"));
  const digits = readCount(line.value("digits") ?? "7", "length");
  for (const name of line.all.length > 0 ? line.all : ["HEAD"]) {
    const id = await mustResolve(repository, name, "commit");
    if (line.has("exact") && !tags.has(id)) throw fatal(`no tag exactly matches '${id}'`);
    const found: [tag: string, ahead: number][] = [];
    for await (const commit of walk(repository, tags.size > 0 ? [id] : [])) {
      const tag = tags.get(commit.id);
      if (tag) found.push([tag, (await distance(repository, id, commit.id))[0]]);
      if (found.length === MOST_CANDIDATES || tags.has(id)) break;
    }
    const [tag, ahead] = found.sort((a, b) => a[1] - b[1])[0] ?? [];
    if (!tag && !line.has("always"))
      throw fatal(`No ${line.has("tags") ? "" : "annotated "}tags can describe '${id}'.`);
    const short = await repository.objects.abbreviate(id, Math.max(4, digits || id.length));
    const text = !tag ? short : digits > 0 && (ahead || line.has("long")) ? `${tag}-${ahead}-g${short}` : tag;
    const mark = line.has("dirty") && (await isDirty(repository, id)) ? (line.value("dirty") ?? "-dirty") : "";
    await repository.print(`${text}${mark}\n`);
  }
}
