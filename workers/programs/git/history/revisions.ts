// Names for objects, such as HEAD~2, v1^{tree}, stash@{1} and main:README.md.

import { unavailable } from "../../../system/errors.js";
import { fatal } from "../errors.js";
import type { Repository } from "../repository.js";
import { readTag } from "../store/commits.js";
import { Index } from "../store/index-file.js";
import type { ObjectType } from "../store/pack.js";
import { itemAt } from "../store/trees.js";
import { pathFromTop } from "../work/pathspec.js";
import { upstreamOf } from "./upstream.js";
import { mergeBases } from "./walk.js";

/** Follows tags, and a commit to its tree, until it has an object of the type. With no type, it follows only tags. */
export async function peel(repository: Repository, id: string, wanted?: string): Promise<string | undefined> {
  const { type, bytes } = await repository.objects.read(id);
  if (type === wanted) return id;
  if (type === "tag") return peel(repository, readTag(bytes).object, wanted);
  if (type === "commit" && wanted === "tree") return repository.treeOf(id);
  return wanted ? undefined : id;
}

/** What HEAD was on before the nth checkout back. */
export async function previousCheckout({ refs }: Repository, count = 1): Promise<string | undefined> {
  const moves = (await refs.readLog("HEAD")).map(
    ({ message }) => /^checkout: moving from (\S+) to /.exec(message)?.[1],
  );
  return moves.filter(Boolean)[count - 1];
}

/** The full name of the ref that a name means, if it means one. */
export async function refNamed(repository: Repository, name: string): Promise<string | undefined> {
  const [, given = "", inside = ""] = /^(.*?)(?:@\{(.*)\})?$/s.exec(name) ?? [];
  if (!inside) return repository.refs.expand(name === "@" ? "HEAD" : name);
  if (!given && /^-\d+$/.test(inside))
    return repository.refs.expand((await previousCheckout(repository, -inside)) ?? "");
  if (!/^u(pstream)?$/i.test(inside)) return undefined;
  const branch = /^(HEAD|@|)$/.test(given) ? (await repository.head()).branch : given;
  const upstream = upstreamOf(repository, branch);
  if (upstream) return upstream;
  throw fatal(branch ? `no upstream configured for branch '${branch}'` : "HEAD does not point to a branch");
}

async function resolveBase(repository: Repository, name: string): Promise<string | undefined> {
  const { refs, objects } = repository;
  const ref = await refNamed(repository, name);
  if (ref) return refs.read(ref);
  const [, given, inside] = /^(.*)@\{(.*)\}$/s.exec(name) ?? [];
  if (inside !== undefined) {
    if (!/^-?\d+$/.test(inside)) throw unavailable(`the revision @{${inside}}`);
    if (inside.startsWith("-")) return resolveBase(repository, (await previousCheckout(repository, -inside)) ?? "");
    const logged = given ? await refs.expand(given) : (await refs.follow("HEAD")).name;
    const log = logged ? await refs.readLog(logged) : [];
    if (log.length > 0 && !log[+inside]) throw fatal(`log for '${given || "HEAD"}' only has ${log.length} entries`);
    return log[+inside]?.id;
  }
  const digits = /^(?:.+-\d+-g)?([\da-f]{4,40})$/i.exec(name)?.[1]?.toLowerCase();
  if (!digits || digits.length === 40) return digits;
  const [id, other] = await objects.idsStartingWith(digits);
  if (other) throw fatal(`short object ID ${digits} is ambiguous`);
  return id;
}

async function resolvePath(repository: Repository, revision: string, given: string): Promise<string | undefined> {
  const [, stage = "0", rest = given] = (revision === "" && /^([0-3]):(.*)$/s.exec(given)) || [];
  const path = /^\.\.?(\/|$)/.test(rest) ? pathFromTop(repository, rest) : rest;
  if (revision === "" && path.startsWith("/")) throw unavailable("a search of messages with :/");
  if (revision === "") {
    const index = new Index(await repository.disk.read(`${repository.folder}/index`));
    return (stage === "0" ? index.entries.get(path) : index.conflicts.get(path)?.[+stage - 1])?.id;
  }
  const tree = await resolve(repository, revision, "tree");
  const item = tree && (await itemAt(repository.objects, tree, path));
  if (item || !tree) return item ? item.id : undefined;
  const isOnDisk = await repository.disk.info(`${repository.top}/${path}`);
  throw fatal(`path '${path}' ${isOnDisk ? "exists on disk, but not" : "does not exist"} in '${revision}'`);
}

/** Gives nothing if the text names no object, or none that leads to one of the type. */
export async function resolve(repository: Repository, text: string, type?: ObjectType): Promise<string | undefined> {
  const [, revision, path] = /^((?:\{[^}]*\}|[^:{])*):(.*)$/s.exec(text) ?? [];
  const [, base = "", steps = ""] = /^([^~^]*)((?:\^\{[^}]*\}|[~^]\d*)*)$/.exec(text) ?? [];
  let id = await (path === undefined ? resolveBase(repository, base) : resolvePath(repository, revision ?? "", path));
  for (const [, sign, wanted, digits] of path === undefined ? steps.matchAll(/([~^])(?:\{(.*?)\}|(\d*))/g) : []) {
    if (wanted?.startsWith("/")) throw unavailable("a search of messages with ^{/}");
    if (id && wanted !== "object") id = await peel(repository, id, wanted ?? "commit");
    const count = wanted === undefined ? Number(digits || 1) : 0;
    for (let left = sign === "~" ? count : Math.min(count, 1); id && left > 0; left--)
      id = (await repository.commit(id)).parents[sign === "~" ? 0 : count - 1];
  }
  return id && type ? peel(repository, id, type) : id;
}

export const unknownRevision = (text: string, what = "unknown revision or path not in the working tree.") =>
  fatal(`ambiguous argument '${text}': ${what}
Use '--' to separate paths from revisions, like this:
'git <command> [<revision>...] -- [<file>...]'`);

export async function mustResolve(repository: Repository, text: string, type?: ObjectType): Promise<string> {
  const id = await resolve(repository, text, type);
  if (!id) throw fatal(`Not a valid object name ${text}`);
  return id;
}

export interface Revision {
  name: string;
  id: string;
  /** It stands for the commits to leave out, as the a of a..b does. */
  isHidden?: boolean;
  /** It is a merge base of a...b. */
  isBase?: boolean;
}

/** Reads a name, ^a, a..b, a...b or a^!. */
export async function readRange(repository: Repository, text: string): Promise<Revision[] | undefined> {
  const [, left, dots, right] = /^([^:]*?)(\.\.\.?)([^:]*)$/.exec(text) ?? [];
  if (dots && text !== "..") {
    const [a, b] = [left || "HEAD", right || "HEAD"];
    const [from, to] = [await resolve(repository, a), await resolve(repository, b)];
    if (!from || !to) return undefined;
    const ends = [
      { name: a, id: from, isHidden: dots === ".." },
      { name: b, id: to },
    ];
    if (dots === "..") return ends;
    const bases = await mergeBases(
      repository,
      [await mustResolve(repository, a, "commit")],
      [await mustResolve(repository, b, "commit")],
    );
    return [...bases.map((id) => ({ name: id, id, isHidden: true, isBase: true })), ...ends];
  }
  const name = text.replace(/^\^|\^!$/, "");
  const id = await resolve(repository, name, text.endsWith("^!") ? "commit" : undefined);
  if (!id) return undefined;
  const parents = text.endsWith("^!") ? (await repository.commit(id)).parents : [];
  return [...parents.map((it) => ({ name: it, id: it, isHidden: true })), { name, id, isHidden: text.startsWith("^") }];
}

/** Tells revisions from paths. Without "--", a word must be just one of the two, and the paths come last. */
export async function readOperands(
  repository: Repository,
  { operands, paths }: { operands: string[]; paths?: string[] },
): Promise<{ revisions: Revision[]; paths: string[] }> {
  const revisions: Revision[] = [];
  const isFile = (word: string) => repository.disk.info(word);
  for (const [at, word] of operands.entries()) {
    const found = await readRange(repository, word);
    if (found && !paths && (await isFile(word))) throw unknownRevision(word, "both revision and filename");
    if (found) revisions.push(...found);
    else if (paths) throw fatal(`bad revision '${word}'`);
    else {
      for (const path of operands.slice(at))
        if (!/[*?[]|^:[(/!^]/.test(path) && !(await isFile(path))) throw unknownRevision(path);
      return { revisions, paths: operands.slice(at) };
    }
  }
  return { revisions, paths: paths ?? [] };
}
