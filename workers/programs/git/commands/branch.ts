import type { CommandLine } from "../../common/options.js";
import { compileGlob } from "../../common/patterns/glob.js";
import { refuseColor } from "../diff/options.js";
import { fatal, lines, refusal } from "../errors.js";
import { checkNewBranch, planBranch, track } from "../history/branches.js";
import { filtersRefs, formatRef, LIST_SYNTAX, type Ref, selectRefs, withDefaultCommit } from "../history/ref-list.js";
import { refNamed } from "../history/revisions.js";
import { briefTracking, setUpstream, trackingOf, upstreamOf } from "../history/upstream.js";
import { isAncestor } from "../history/walk.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { subjectOf } from "../store/commits.js";
import { withSection } from "../store/config.js";
import { NO_ID } from "../store/objects.js";
import { BRANCHES, REMOTES, shortName } from "../store/refs.js";
import { describeDetached } from "./status.js";

const SYNTAX = {
  ...LIST_SYNTAX,
  list: "-l --list",
  all: "-a --all",
  remotes: "-r --remotes",
  verbose: "-v --verbose",
  current: "--show-current",
  delete: "-d --delete",
  forceDelete: "-D",
  move: "-m --move",
  forceMove: "-M",
  force: "-f --force",
  track: "-t --track",
  noTrack: "--no-track",
  setUpstream: "-u --set-upstream-to=",
  unsetUpstream: "--unset-upstream",
  quiet: "-q --quiet",
  color: "--color=?",
  usual: "--no-color",
};

type Line = CommandLine<keyof typeof SYNTAX> & { all: string[] };

async function list(repository: Repository, line: Line): Promise<void> {
  const [{ refs }, head] = [repository, await repository.head()];
  const prefixes = line.has("all") ? [BRANCHES, REMOTES] : [line.has("remotes") ? REMOTES : BRANCHES];
  const globs = line.all.map((pattern) => compileGlob(pattern));
  const found = (await Promise.all(prefixes.map((prefix) => refs.list(prefix)))).flatMap((it) => [...it]);
  const named = found.filter(([name]) => globs.length === 0 || globs.some((glob) => glob.test(shortName(name))));
  const detached: Ref[] =
    !head.branch && head.id && globs.length === 0 && prefixes[0] === BRANCHES ? [["HEAD", head.id]] : [];
  const chosen = [...(await selectRefs(repository, detached, line)), ...(await selectRefs(repository, named, line))];
  const place = detached[0] ? `(${(await describeDetached(repository, head.id)) ?? "no branch"})` : "";
  const labelOf = (name: string) =>
    name === "HEAD" ? place : line.has("all") ? name.replace(/^refs\/(heads\/)?/, "") : shortName(name);
  const width = chosen.reduce((most, [name]) => Math.max(most, labelOf(name).length), 0);
  const verbosity = line.options.filter(([name]) => name === "verbose").length;

  async function rowOf([name, id]: Ref): Promise<string> {
    const format = line.value("format");
    if (format !== undefined) return formatRef(repository, [name === "HEAD" ? place : name, id], format);
    const mark = name === "HEAD" || name === BRANCHES + head.branch ? "*" : " ";
    const [start, target] = [`${mark} ${labelOf(name).padEnd(verbosity && width)}`, (await refs.follow(name)).name];
    if (target !== name) return `${start} -> ${shortName(target)}`;
    if (!verbosity) return start;
    const tracking = name.startsWith(BRANCHES) ? await trackingOf(repository, shortName(name)) : undefined;
    const note = tracking && [verbosity > 1 && tracking.name, briefTracking(tracking)].filter(Boolean).join(": ");
    return `${start} ${await repository.short(id)} ${note ? `[${note}] ` : ""}${subjectOf(await repository.commit(id))}`;
  }
  await repository.print(lines(await Promise.all(chosen.map(rowOf))));
}

async function remove(repository: Repository, line: Line, name: string): Promise<string | undefined> {
  const [{ refs }, head, isRemote] = [repository, await repository.head(), line.has("remotes")];
  const [ref, noun] = isRemote ? [REMOTES + name, "remote-tracking branch"] : [BRANCHES + name, "branch"];
  const id = await refs.read(ref);
  if (!isRemote && name === head.branch && repository.top)
    return `Cannot delete branch '${name}' checked out at '${repository.top}'`;
  if (!id) return `${noun} '${name}' not found.`;
  if (!isRemote && !line.last("force", "forceDelete")) {
    const upstream = upstreamOf(repository, name);
    const tip = (upstream && (await refs.read(upstream))) ?? head.id;
    if (!tip || !(await isAncestor(repository, id, tip)))
      return `The branch '${name}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D ${name}'.`;
  }
  await refs.remove(ref);
  if (!isRemote) await repository.editConfig((text) => withSection(text, `branch.${name}`));
  if (!line.has("quiet")) await repository.print(`Deleted ${noun} ${name} (was ${await repository.short(id)}).\n`);
  return undefined;
}

function checkNotCurrent({ top }: Repository, name: string, current: string | undefined): void {
  if (top && name === current) throw fatal(`cannot force update the branch '${name}' checked out at '${top}'`);
}

async function rename(repository: Repository, line: Line): Promise<void> {
  const [{ refs }, head] = [repository, await repository.head()];
  const [name, old = head.branch, extra] = line.all.toReversed();
  if (name === undefined) throw fatal("branch name required");
  if (extra !== undefined) throw fatal("too many arguments for a rename operation");
  if (old === undefined) throw fatal("cannot rename the current branch while not on any.");
  const [from, to] = [BRANCHES + old, BRANCHES + name];
  const [id, log] = [await refs.read(from), await refs.readLog(from)];
  if (!id && old !== head.branch) throw fatal(`No branch named '${old}'.`);
  const exists = await checkNewBranch(repository, name, name === old || !!line.last("force", "forceMove"), from);
  if (exists && name !== old) checkNotCurrent(repository, name, head.branch);
  const message = `Branch: renamed ${from} to ${to}`;
  // The old name goes last, so that a stop loses nothing, unless one name is the other's folder.
  const clashes = to.startsWith(`${from}/`) || from.startsWith(`${to}/`);
  if (clashes) await refs.remove(from);
  if (id) {
    await refs.update(to, id);
    await refs.writeLog(to, log);
    await refs.log(to, id, id, message);
  }
  if (old === head.branch) await refs.point("HEAD", to);
  if (old === head.branch && id) {
    await refs.log("HEAD", id, NO_ID, message);
    await refs.log("HEAD", undefined, id, message);
  }
  if (!clashes && from !== to) await refs.remove(from);
  await repository.editConfig((text) => withSection(text, `branch.${old}`, `branch.${name}`));
}

async function changeUpstream(repository: Repository, line: Line): Promise<void> {
  const [name = (await repository.head()).branch, extra] = line.all;
  const given = line.value("setUpstream");
  if (extra !== undefined) throw fatal("too many arguments to set new upstream");
  if (!name || !(await repository.refs.read(BRANCHES + name))) throw fatal(`branch '${name ?? "HEAD"}' does not exist`);
  if (given === undefined) {
    if (!upstreamOf(repository, name)) throw fatal(`Branch '${name}' has no upstream information`);
    return setUpstream(repository, name, undefined);
  }
  const ref = (await refNamed(repository, given)) ?? "";
  if (!ref.startsWith(BRANCHES) && !ref.startsWith(REMOTES))
    throw fatal(`the requested upstream branch '${given}' does not exist`);
  const news = await track(repository, name, ref);
  if (!line.has("quiet")) await repository.print(news);
}

export async function branch(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(withDefaultCommit(args), SYNTAX);
  refuseColor(line);
  const action = line.last("delete", "forceDelete", "move", "forceMove", "setUpstream", "unsetUpstream");
  const current = (await repository.head()).branch;
  if (line.has("current")) return repository.print(lines(current ? [current] : []));
  if (!action && (line.all.length === 0 || line.has("list") || filtersRefs(line))) return list(repository, line);
  await repository.lock();
  if (action === "move" || action === "forceMove") await rename(repository, line);
  else if (action === "setUpstream" || action === "unsetUpstream") await changeUpstream(repository, line);
  else if (action) {
    if (line.all.length === 0) throw fatal("branch name required");
    const faults: string[] = [];
    for (const name of line.all) faults.push((await remove(repository, line, name)) ?? "");
    if (faults.some(Boolean)) throw refusal(faults.filter(Boolean).join("\nerror: "));
  } else {
    const [name = "", start = current ?? "HEAD", extra] = line.all;
    if (extra !== undefined) throw fatal("too many arguments to create a branch");
    if (line.last("all", "remotes")) throw fatal("The -a, and -r, options to 'git branch' do not take a branch name.");
    const [mayExist, tracking] = [line.has("force"), line.last("track", "noTrack")];
    const plan = await planBranch(repository, { name, start, mayExist, tracking });
    if (plan.exists) checkNotCurrent(repository, name, current);
    const news = await plan.create();
    if (!line.has("quiet")) await repository.print(news);
  }
}
