import { fatal } from "../errors.js";
import type { Repository } from "../repository.js";
import { BRANCHES, isRefName, REMOTES, shortName } from "../store/refs.js";
import { refNamed, resolve } from "./revisions.js";
import { setUpstream } from "./upstream.js";

/** Fails unless a branch may be made under this name, and gives whether there is one already. */
export async function checkNewBranch(
  { refs }: Repository,
  name: string,
  mayExist: boolean,
  leaving?: string,
): Promise<boolean> {
  if (name === "HEAD" || name.startsWith("-") || !isRefName(BRANCHES + name))
    throw fatal(`'${name}' is not a valid branch name`);
  const exists = (await refs.read(BRANCHES + name)) !== undefined;
  if (exists && !mayExist) throw fatal(`a branch named '${name}' already exists`);
  if (!exists) await refs.makeRoom(BRANCHES + name, leaving);
  return exists;
}

/** Gives the news of it. */
export async function track(repository: Repository, branch: string, ref: string): Promise<string> {
  await setUpstream(repository, branch, ref);
  return `branch '${branch}' set up to track '${shortName(ref)}'.\n`;
}

export interface NewBranch {
  name: string;
  start: string;
  mayExist: boolean;
  /** Unless this says otherwise, it tracks its start if that is a remote's branch. */
  tracking?: "track" | "noTrack";
}

/** Makes every check now, and gives the step that makes the branch and gives any news. */
export async function planBranch(repository: Repository, { name, start, mayExist, tracking }: NewBranch) {
  const { refs, config } = repository;
  const exists = await checkNewBranch(repository, name, mayExist);
  const [id, named] = [await resolve(repository, start, "commit"), await refNamed(repository, start)];
  if (!id) throw fatal(`not a valid object name: '${start}'`);
  const ref = named ? (await refs.follow(named)).name : "";
  const isRemote = ref.startsWith(REMOTES) && config.get(`remote.${ref.split("/")[2]}.url`) !== undefined;
  if (tracking === "track" && !isRemote && !ref.startsWith(BRANCHES))
    throw fatal(`cannot set up tracking information; starting point '${start}' is not a branch`);
  async function create(): Promise<string> {
    await refs.update(BRANCHES + name, id as string, `branch: ${exists ? "Reset to" : "Created from"} ${start}`);
    return (tracking ? tracking === "track" : isRemote) ? track(repository, name, ref) : "";
  }
  return { exists, create };
}
