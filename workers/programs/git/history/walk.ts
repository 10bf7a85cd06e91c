// Walks over commits. A clock that was wrong may change their order, but never which ones are found.

import type { Repository } from "../repository.js";
import type { Commit } from "../store/commits.js";

/** The newest comes first, and of those that are as new, the one that was added first. */
class Queue {
  private readonly commits: Commit[] = [];

  add(commit: Commit): void {
    const older = this.commits.findLastIndex((it) => it.committer.seconds < commit.committer.seconds);
    this.commits.splice(older + 1, 0, commit);
  }

  take(): Commit | undefined {
    return this.commits.pop();
  }
}

/** Each commit that the tips lead to, newest first. `parentsOf` is asked before its commit is given. */
export async function* walk(
  repository: Repository,
  tips: string[],
  parentsOf: (commit: Commit) => Promise<string[]> | string[] = (commit) => commit.parents,
  hidden: ReadonlySet<string> = new Set(),
): AsyncGenerator<Commit> {
  const [queue, seen] = [new Queue(), new Set<string>()];
  const add = async (ids: string[]) => {
    for (const id of ids) if (!seen.has(id) && seen.add(id) && !hidden.has(id)) queue.add(await repository.commit(id));
  };
  await add(tips);
  for (let commit = queue.take(); commit; commit = queue.take()) {
    await add(await parentsOf(commit));
    yield commit;
  }
}

/** The tips and all their ancestors, newest first. */
export async function reachable(repository: Repository, tips: string[], hidden?: Set<string>): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { id } of walk(repository, tips, undefined, hidden)) ids.add(id);
  return ids;
}

/** A commit counts as its own ancestor. */
export async function isAncestor(repository: Repository, ancestor: string, tip: string): Promise<boolean> {
  for await (const { id } of walk(repository, [tip])) if (id === ancestor) return true;
  return false;
}

/** The shared ancestors that no other shared one descends from, newest first. */
export async function mergeBases(repository: Repository, ours: string[], theirs: string[]): Promise<string[]> {
  const mine = await reachable(repository, ours);
  const shared: Commit[] = [];
  for await (const commit of walk(repository, theirs, ({ id, parents }) => (mine.has(id) ? [] : parents)))
    if (mine.has(commit.id)) shared.push(commit);
  const older = await reachable(repository, shared.length > 1 ? shared.flatMap(({ parents }) => parents) : []);
  return shared.map(({ id }) => id).filter((id) => !older.has(id));
}

/** How many commits each has that the other lacks. */
export async function distance(repository: Repository, a: string, b: string): Promise<[ahead: number, behind: number]> {
  if (a === b) return [0, 0];
  const [mine, theirs] = [await reachable(repository, [a]), await reachable(repository, [b])];
  const shared = [...mine].filter((id) => theirs.has(id)).length;
  return [mine.size - shared, theirs.size - shared];
}

/** Puts every commit before its parents, and keeps each line of history together unless `byDate`. */
export function inGraphOrder(commits: Commit[], parentsOf: (commit: Commit) => string[], byDate: boolean): Commit[] {
  const waiting = new Map(commits.map((commit) => [commit.id, { commit, children: 0 }]));
  const nodesAbove = (commit: Commit) => parentsOf(commit).flatMap((id) => waiting.get(id) ?? []);
  for (const node of commits.flatMap(nodesAbove)) node.children++;
  const stack: Commit[] = [];
  const ready = byDate ? new Queue() : { add: (commit: Commit) => stack.push(commit), take: () => stack.pop() };
  const tips = commits.filter(({ id }) => waiting.get(id)?.children === 0);
  for (const tip of byDate ? tips : tips.reverse()) ready.add(tip);
  const ordered: Commit[] = [];
  for (let commit = ready.take(); commit; commit = ready.take()) {
    ordered.push(commit);
    for (const node of nodesAbove(commit)) if (--node.children === 0) ready.add(node.commit);
  }
  return ordered;
}
