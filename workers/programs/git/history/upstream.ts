import { counted } from "../errors.js";
import type { Repository } from "../repository.js";
import { BRANCHES, REMOTES, shortName } from "../store/refs.js";
import { distance } from "./walk.js";

/** The full name of the ref that a branch tracks. */
export function upstreamOf({ config }: Repository, branch: string | undefined): string | undefined {
  const [remote, ref] = [config.get(`branch.${branch}.remote`), config.get(`branch.${branch}.merge`)];
  if (!branch || !remote || !ref) return undefined;
  return remote === "." ? ref : `${REMOTES}${remote}/${ref.replace(BRANCHES, "")}`;
}

export async function setUpstream(repository: Repository, branch: string, ref: string | undefined): Promise<void> {
  const [, remote = ".", name] = /^refs\/remotes\/([^/]+)\/(.*)/.exec(ref ?? "") ?? [];
  const merge = name ? BRANCHES + name : ref;
  await repository.configure({ [`branch.${branch}.remote`]: ref && remote, [`branch.${branch}.merge`]: merge });
}

export interface Tracking {
  name: string;
  isGone: boolean;
  ahead: number;
  behind: number;
}

export async function trackingOf(repository: Repository, branch: string | undefined): Promise<Tracking | undefined> {
  const ref = upstreamOf(repository, branch);
  if (!ref) return undefined;
  const [ours, theirs] = [await repository.refs.read(BRANCHES + branch), await repository.refs.read(ref)];
  const [ahead, behind] = ours && theirs ? await distance(repository, ours, theirs) : [0, 0];
  return { name: shortName(ref), isGone: !ours || !theirs, ahead, behind };
}

/** Such as "ahead 1, behind 2". */
export const briefTracking = ({ isGone, ahead, behind }: Tracking): string =>
  isGone ? "gone" : [ahead && `ahead ${ahead}`, behind && `behind ${behind}`].filter(Boolean).join(", ");

export function describeTracking({ name, isGone, ahead, behind }: Tracking): string {
  const advised = (fact: string, advice: string) => `Your branch ${fact}\n  (use ${advice})\n`;
  if (isGone)
    return advised(`is based on '${name}', but the upstream is gone.`, '"git branch --unset-upstream" to fixup');
  if (ahead && behind)
    return advised(
      `and '${name}' have diverged,\nand have ${ahead} and ${behind} different commits each, respectively.`,
      '"git pull" to merge the remote branch into yours',
    );
  if (ahead)
    return advised(`is ahead of '${name}' by ${counted(ahead, "commit")}.`, '"git push" to publish your local commits');
  if (!behind) return `Your branch is up to date with '${name}'.\n`;
  return advised(
    `is behind '${name}' by ${counted(behind, "commit")}, and can be fast-forwarded.`,
    '"git pull" to update your local branch',
  );
}
