import { isFolder } from "../../../system/files.js";
import { readCount } from "../../common/operands.js";
import { Complaint, fatal } from "../errors.js";
import { mustResolve } from "../history/revisions.js";
import { setUpstream } from "../history/upstream.js";
import { absolutePath, nameOf } from "../paths.js";
import { download, followTags } from "../remote/download.js";
import { isLocalPath, openSource, publicAddress } from "../remote/source.js";
import type { Source } from "../remote/types.js";
import { Repository } from "../repository.js";
import { readLine, type Session, tell } from "../session.js";
import { Disk } from "../store/disk.js";
import { BRANCHES, isRefName, REMOTES, shortName, TAGS } from "../store/refs.js";
import { forceTree } from "../work/checkout.js";
import { Worktree } from "../work/worktree.js";
import { createRepository } from "./setup.js";

const SYNTAX = {
  branch: "-b --branch=",
  origin: "-o --origin=",
  depth: "--depth=",
  single: "--single-branch",
  notSingle: "--no-single-branch",
  noTags: "--no-tags",
  noCheckout: "-n --no-checkout",
  bare: "--bare",
  quiet: "-q --quiet",
  usual: "--no-hardlinks --no-progress",
};

type Line = ReturnType<typeof readLine<keyof typeof SYNTAX>>;

/** An old server does not say which branch its HEAD is. */
function defaultBranchOf({ head, refs }: Source): string | undefined {
  return (
    head ??
    [`${BRANCHES}master`, ...refs.keys()].find(
      (it) => it.startsWith(BRANCHES) && refs.has(it) && refs.get(it) === refs.get("HEAD"),
    )
  );
}

/** Fetches into a new repository, and gives the commit to check out. */
async function fill(repository: Repository, source: Source, line: Line, url: string): Promise<string | undefined> {
  const { refs } = repository;
  const [origin, given, usual] = [line.value("origin") ?? "origin", line.value("branch"), defaultBranchOf(source)];
  if (!isRefName(`${REMOTES}${origin}/HEAD`) || origin.includes("/"))
    throw fatal(`'${origin}' is not a valid remote name`);
  const chosen =
    given === undefined ? (usual ?? "HEAD") : [BRANCHES + given, TAGS + given].find((it) => source.refs.has(it));
  if (!chosen) throw fatal(`Remote branch ${given} not found in upstream ${origin}`);
  let depth = line.has("depth") ? readCount(line.value("depth") ?? "", "depth", 1) : undefined;
  const isSingle = (line.last("single", "notSingle") ?? (depth && "single")) === "single";
  if (depth && isLocalPath(url)) {
    await repository.tell("warning: --depth is ignored in local clones.\n");
    depth = undefined;
  }
  const isWanted = (name: string) =>
    name === chosen || (!isSingle && (name.startsWith(BRANCHES) || (name.startsWith(TAGS) && !line.has("noTags"))));
  const wanted = [...source.refs].filter(([name]) => isWanted(name));
  await download(
    repository,
    source,
    wanted.map(([, id]) => id),
    depth,
  );
  const tags = line.has("noTags") ? [] : await followTags(repository, source);
  const localName = (name: string) =>
    repository.top ? name.replace(/^refs\/heads\//, () => `${REMOTES}${origin}/`) : name;
  const tracked = isSingle ? chosen : `${BRANCHES}*`;
  await repository.configure({
    [`remote.${origin}.url`]: url,
    ...(line.has("noTags") && { [`remote.${origin}.tagOpt`]: "--no-tags" }),
    ...(repository.top && tracked !== "HEAD" && { [`remote.${origin}.fetch`]: `+${tracked}:${localName(tracked)}` }),
  });
  await refs.pack(
    new Map([...wanted, ...tags].filter(([name]) => name !== "HEAD").map(([name, id]) => [localName(name), id])),
  );

  const [message, tip] = [`clone: from ${url.replace(/^(\w+:\/\/)[^/]*@/, "$1")}`, source.refs.get(chosen)];
  const id = tip && (await mustResolve(repository, tip, "commit"));
  if (repository.top && usual && source.refs.has(usual) && isWanted(usual))
    await refs.point(`${REMOTES}${origin}/HEAD`, localName(usual), message);
  if (chosen.startsWith(BRANCHES)) await refs.point("HEAD", chosen);
  else if (id) await refs.point("HEAD", id, message);
  const { name: branch } = await refs.follow("HEAD");
  if (repository.top && branch !== "HEAD") {
    if (id) await refs.update("HEAD", id, message);
    await setUpstream(repository, shortName(branch), localName(branch));
  }
  if (wanted.length === 0) await repository.tell("warning: You appear to have cloned an empty repository.\n");
  else if (!id) await repository.tell("warning: remote HEAD refers to nonexistent ref, unable to checkout\n");
  return id;
}

export async function clone(session: Session, args: string[]): Promise<void> {
  const { process } = session;
  const line = readLine(args, SYNTAX);
  const [address, named, extra] = line.all;
  if (!address || extra !== undefined) throw new Complaint("usage: git clone [<options>] [--] <repo> [<dir>]", 129);
  const isBare = line.has("bare");
  const name = named ?? nameOf(publicAddress(address)) + (isBare ? ".git" : "");
  const [path, disk] = [absolutePath(process.cwd, name), new Disk(process.files, process.cwd)];
  const before = await disk.info(path);
  if (before && (!isFolder(before) || (await disk.list(path)).length > 0))
    throw fatal(`destination path '${name}' already exists and is not an empty directory.`);
  const say = (text: string) => tell(process, line.has("quiet") ? "" : text);
  await say(`Cloning into ${isBare ? "bare repository " : ""}'${name}'...\n`);
  const source = await openSource(session, address, process.cwd);
  const url = isLocalPath(address) && !address.startsWith("/") ? `${process.cwd}/${address}` : address;
  const place = await createRepository(session, path, { isBare });
  try {
    const repository = await Repository.open(session, place);
    await repository.lock();
    const id = await fill(repository, source, line, url);
    if (id && !isBare && !line.has("noCheckout")) {
      const worktree = await Worktree.open(repository);
      await forceTree(worktree, await repository.treeOf(id));
      await worktree.save();
    }
  } catch (error) {
    for (const [inner] of await disk.list(path)) await disk.removeAll(`${path}/${inner}`);
    if (!before) await disk.remove(path);
    throw error;
  }
  if (isLocalPath(address)) await say("done.\n");
}
