// fetch and pull.

import { unavailable } from "../../../system/errors.js";
import { readCount } from "../../common/operands.js";
import type { CommandLine } from "../../common/options.js";
import { Complaint, fatal, lines } from "../errors.js";
import { peel } from "../history/revisions.js";
import { isAncestor } from "../history/walk.js";
import { download, followTags } from "../remote/download.js";
import { openSource, publicAddress } from "../remote/source.js";
import type { Source } from "../remote/types.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { BRANCHES, isRefName, REMOTES, shortName, TAGS } from "../store/refs.js";
import { lockForMerge, MERGE_SYNTAX, mergeInto } from "./merge.js";
import { remoteNames } from "./remote.js";

const SHARED = {
  tags: "-t --tags",
  noTags: "--no-tags",
  prune: "-p --prune",
  depth: "--depth=",
  unshallow: "--unshallow",
  force: "-f --force",
  quiet: "-q --quiet",
};
/** The depth that stands for all history. */
const ENDLESS = 2 ** 31 - 1;

/** A ref of the remote, and ours that is to follow it. */
interface Fetched {
  from: string;
  to?: string;
  id: string;
  isForced?: boolean;
  isForMerge?: boolean;
}

function readRefspec(text: string): { from: string; to?: string; isForced: boolean } {
  const [, plus, from, to] = /^(\+?)([^:^]+)(?::(.+))?$/.exec(text) ?? [];
  if (!from || !isRefName((to ?? from).replace("*", "x"))) throw unavailable(`the refspec '${text}'`);
  return { from, to: to && !to.startsWith("refs/") ? BRANCHES + to : to, isForced: plus === "+" };
}

/** Gives what the star of `from` stands for in a name, put in place of that of `to`. */
function translate(name: string, from: string, to = ""): string | undefined {
  const [start = "", end] = from.split("*");
  if (end === undefined) return name === from ? to : undefined;
  const fits = name.length > start.length + end.length && name.startsWith(start) && name.endsWith(end);
  return fits ? to.replace("*", () => name.slice(start.length, name.length - end.length)) : undefined;
}

function matching({ refs }: Source, text: string): Fetched[] {
  const { from, to, isForced } = readRefspec(text);
  const exact = [from, `refs/${from}`, TAGS + from, BRANCHES + from].find((name) => refs.has(name));
  if (!exact && !from.includes("*")) throw fatal(`couldn't find remote ref ${from}`);
  return [...refs].flatMap(([name, id]) => {
    const target = translate(name, exact ?? from, to);
    return target === undefined ? [] : [{ from: name, to: target || undefined, id, isForced }];
  });
}

const kindOf = (name: string) => (name.startsWith(BRANCHES) ? "branch" : name.startsWith(TAGS) ? "tag" : undefined);
const titleOf = (name: string, address: string) =>
  name === "HEAD" ? address : `${kindOf(name) ? `${kindOf(name)} '${shortName(name)}'` : `'${name}'`} of ${address}`;

type Row = [flag: string, summary: string, from: string, to: string, note?: string];

/** Moves one of our refs if it may, and gives the row that says so. */
async function updateRef(
  repository: Repository,
  fetched: Fetched,
  isForced: boolean,
  action: string,
): Promise<Row | undefined> {
  const [{ refs }, { from, to, id }] = [repository, fetched];
  if (!to) return ["*", kindOf(from) ?? "branch", shortName(from), "FETCH_HEAD"];
  const old = await refs.read(to);
  const row = (flag: string, summary: string, note?: string): Row => [
    flag,
    summary,
    shortName(from),
    shortName(to),
    note,
  ];
  const move = (how: string, result: Row) => refs.update(to, id, `${action}: ${how}`).then(() => result);
  if (old === id) return undefined;
  if (to.startsWith(BRANCHES) && (await peel(repository, id, "commit")) !== id)
    return row("!", "[rejected]", "not a commit");
  if (!old)
    return move(
      `storing ${kindOf(from) === "branch" ? "head" : (kindOf(from) ?? "ref")}`,
      row("*", `[new ${kindOf(from) ?? "ref"}]`),
    );
  if (to.startsWith(TAGS))
    return isForced
      ? move("updating tag", row("t", "[tag update]"))
      : row("!", "[rejected]", "would clobber existing tag");
  const ends = [await repository.short(old), await repository.short(id)];
  if (await isAncestor(repository, old, id)) return move("fast-forward", row(" ", ends.join("..")));
  return isForced
    ? move("forced-update", row("+", ends.join("..."), "forced update"))
    : row("!", "[rejected]", "non-fast-forward");
}

async function prune({ refs }: Repository, source: Source, refspecs: string[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const { from, to } of refspecs.map(readRefspec))
    for (const name of to ? (await refs.list(REMOTES)).keys() : []) {
      const theirs = translate(name, to as string, from);
      if (!theirs || source.refs.has(theirs) || (await refs.follow(name)).name !== name) continue;
      await refs.remove(name);
      rows.push(["-", "[deleted]", "(none)", shortName(name)]);
    }
  return rows;
}

/** Gives the refs that a pull would merge. */
async function fetchFrom(
  repository: Repository,
  line: CommandLine<string>,
  [given, ...asked]: string[],
  action: string,
) {
  const { config, session, top, folder } = repository;
  const { branch } = await repository.head();
  const name = given ?? config.get(`branch.${branch}.remote`) ?? "origin";
  const url = config.get(`remote.${name}.url`) ?? name;
  const source = await openSource(session, url, top ?? folder);
  const configured = config.settings
    .filter(({ key }) => key === `remote.${name}.fetch`)
    .flatMap(({ value }) => value ?? []);
  const upstream = config.get(`branch.${branch}.remote`) === name ? config.get(`branch.${branch}.merge`) : undefined;
  const refspecs = asked.length > 0 ? asked : configured.length > 0 ? configured : [upstream ?? "HEAD"];
  const listed = refspecs.flatMap((text) => matching(source, text));
  for (const it of listed) it.isForMerge = refspecs !== configured || it.from === upstream;
  listed.sort((a, b) => Number(b.isForMerge) - Number(a.isForMerge));
  // A branch that is asked for by name also moves the ref that tracks it.
  const tracking = (asked.length > 0 ? configured : [])
    .map(readRefspec)
    .flatMap(({ from, to, isForced }) =>
      listed.map((it) => ({ ...it, to: translate(it.from, from, to), isForced })).filter((it) => it.to),
    );
  if (line.has("tags")) listed.push(...matching(source, `${TAGS}*:${TAGS}*`));
  if (top && listed.some(({ to }) => to === BRANCHES + branch))
    throw fatal(`refusing to fetch into branch '${BRANCHES}${branch}' checked out at '${top}'`);
  if (line.has("unshallow") && (await repository.shallow()).size === 0)
    throw fatal("--unshallow on a complete repository does not make sense");
  const depth = line.has("unshallow")
    ? ENDLESS
    : line.has("depth")
      ? readCount(line.value("depth") ?? "", "depth", 1)
      : undefined;
  await download(
    repository,
    source,
    listed.map(({ id }) => id),
    depth,
  );
  const followsTags =
    !line.last("tags", "noTags") && config.get(`remote.${name}.tagopt`) !== "--no-tags" && listed.some(({ to }) => to);
  for (const [tag, id] of followsTags ? await followTags(repository, source) : [])
    if (!listed.some(({ to }) => to === tag)) listed.push({ from: tag, to: tag, id });

  const rows = line.has("prune") ? await prune(repository, source, refspecs) : [];
  for (const it of [...listed, ...tracking]) {
    const row = await updateRef(repository, it, it.isForced || line.has("force"), action);
    if (row) rows.push(row);
  }
  const address = publicAddress(url);
  await repository.writeState(
    "FETCH_HEAD",
    lines(listed.map((it) => `${it.id}\t${it.isForMerge ? "" : "not-for-merge"}\t${titleOf(it.from, address)}`)),
  );
  const width = rows.reduce((most, [, , from]) => Math.max(most, from.length), 10);
  const table = rows.map(
    ([flag, summary, from, to, note]) =>
      ` ${flag} ${summary.padEnd(17)} ${from.padEnd(width)} -> ${to}${note ? `  (${note})` : ""}`,
  );
  const hasFailed = rows.some(([flag]) => flag === "!");
  if (rows.length > 0 && (hasFailed || !line.has("quiet"))) await repository.tell(`From ${address}\n${lines(table)}`);
  if (hasFailed) throw new Complaint("", 1);
  return listed
    .filter((it) => it.isForMerge)
    .map(({ from, id }) => ({ id, title: titleOf(from, address).replace(/ of \.$/, "") }));
}

export async function fetch(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, { ...SHARED, all: "--all" });
  const [action, names] = [["fetch", ...args].join(" "), remoteNames(repository)];
  await repository.lock();
  if (!line.has("all") && line.all.length + names.length > 0) await fetchFrom(repository, line, line.all, action);
  for (const name of line.has("all") ? names : []) {
    if (names.length > 1 && !line.has("quiet")) await repository.print(`Fetching ${name}\n`);
    await fetchFrom(repository, line, [name], action);
  }
}

export async function pull(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, { ...SHARED, ...MERGE_SYNTAX, noRebase: "--no-rebase" });
  const [worktree, action, { config }] = [
    await lockForMerge(repository, "Pulling"),
    ["pull", ...args].join(" "),
    repository,
  ];
  const hasRemote = line.all.length + remoteNames(repository).length > 0;
  const [fetched, extra] = hasRemote ? await fetchFrom(repository, line, line.all, action) : [];
  if (!fetched)
    throw new Complaint(
      "There is no tracking information for the current branch.\nPlease specify which branch you want to merge with.",
      1,
    );
  if (extra) throw unavailable("a merge of more than two branches");
  const [head, id] = [await repository.head(), (await peel(repository, fetched.id, "commit")) ?? fetched.id];
  const manner = ({ only: "onlyFastForward", false: "noFastForward", true: "fastForward" } as const)[
    config.get("pull.ff") as "only"
  ];
  if (manner) line.options.unshift([manner, undefined]);
  const hasDiverged =
    head.id && !(await isAncestor(repository, head.id, id)) && !(await isAncestor(repository, id, head.id));
  const rebases = line.has("noRebase")
    ? "false"
    : (config.get(`branch.${head.branch}.rebase`) ?? config.get("pull.rebase"));
  if (hasDiverged && rebases !== undefined && rebases !== "false") throw unavailable("a pull that rebases");
  if (hasDiverged && rebases === undefined && !line.last("fastForward", "noFastForward", "onlyFastForward"))
    throw new Complaint(
      "hint: Use --no-rebase to merge them.\nfatal: Need to specify how to reconcile divergent branches.",
      128,
    );
  return mergeInto(worktree, { id, title: fetched.title, label: id, action }, line);
}
