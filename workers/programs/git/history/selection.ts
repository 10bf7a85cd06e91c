// Which commits log and rev-list show, and in what order.

import { decode } from "../../../system/text.js";
import { readCount } from "../../common/operands.js";
import type { CommandLine } from "../../common/options.js";
import { splitLines } from "../../compare/align.js";
import { compileAll } from "../../grep/matcher.js";
import { editsBetween } from "../diff/edits.js";
import { contentsOf } from "../diff/patch.js";
import { withRenames } from "../diff/renames.js";
import { fatal } from "../errors.js";
import type { Repository } from "../repository.js";
import { type Commit, showPerson } from "../store/commits.js";
import { BRANCHES, REMOTES, TAGS } from "../store/refs.js";
import { type Change, compareTrees } from "../store/trees.js";
import { Pathspec } from "../work/pathspec.js";
import { readLimit } from "./dates.js";
import { peel, type Revision } from "./revisions.js";
import { inGraphOrder, reachable, walk } from "./walk.js";

export const SELECTION_SYNTAX = {
  count: "-n -NUM --max-count=",
  skip: "--skip=",
  all: "--all",
  branches: "--branches",
  tags: "--tags",
  remotes: "--remotes",
  since: "--since --after=",
  until: "--until --before=",
  author: "--author=",
  committer: "--committer=",
  grep: "--grep=",
  allMatch: "--all-match",
  invertGrep: "--invert-grep",
  ignoreCase: "-i --regexp-ignore-case",
  extended: "-E --extended-regexp",
  fixed: "-F --fixed-strings",
  merges: "--merges",
  noMerges: "--no-merges",
  maxParents: "--max-parents=",
  firstParent: "--first-parent",
  reverseOrder: "--reverse",
  topoOrder: "--topo-order",
  dateOrder: "--date-order",
};

export const SEARCH_SYNTAX = { follow: "--follow", pickaxe: "-S=", changedLines: "-G=", graph: "--graph" };

type Line = CommandLine<keyof typeof SELECTION_SYNTAX | keyof typeof SEARCH_SYNTAX>;
const GROUPS = { all: "refs/", branches: BRANCHES, tags: TAGS, remotes: REMOTES };

export class Selection {
  pathspec: Pathspec;
  /** For each commit that was walked, the parents that were followed, and whether it left the paths as they were. */
  private readonly walked = new Map<string, { parents: string[]; isIdle: boolean }>();
  private readonly line: Line;
  private readonly tests: ((commit: Commit) => boolean)[];
  private hidden = new Set<string>();
  private followed: string | undefined;

  constructor(
    private readonly repository: Repository,
    line: CommandLine<string>,
    private readonly revisions: Revision[],
    paths: string[],
  ) {
    this.line = line as Line;
    this.pathspec = new Pathspec(repository, paths);
    this.tests = testsOf(this.line, repository);
    if (line.has("follow") && paths.length !== 1) throw fatal("--follow requires exactly one pathspec");
    this.followed = line.has("follow") ? this.pathspec.patterns[0]?.fixed : undefined;
  }

  /** Whether commits are chosen by what `changesOf` finds. */
  get searchesChanges(): boolean {
    return this.line.last("follow", "pickaxe", "changedLines") !== undefined;
  }

  /** `accepts` is asked about each commit in turn, before the limits on their number. */
  async *commits(accepts?: (commit: Commit) => Promise<boolean>): AsyncGenerator<Commit> {
    const { line } = this;
    let skipped = readCount(line.value("skip") ?? "0", "count");
    let left = line.has("count") ? readCount(line.value("count") ?? "", "count") : Infinity;
    const held: Commit[] = [];
    for await (const commit of left > 0 ? await this.ordered() : []) {
      if (!this.passes(commit) || (accepts && !(await accepts(commit))) || skipped-- > 0) continue;
      if (line.has("reverseOrder")) held.push(commit);
      else yield commit;
      if (--left === 0) break;
    }
    yield* held.reverse();
  }

  /** The nearest ancestors that are shown, for drawing a graph. */
  async shownParents(commit: Commit): Promise<string[]> {
    const nearest = (start: string) => {
      let id: string | undefined = start;
      while (id && this.walked.get(id)?.isIdle) id = this.walked.get(id)?.parents[0];
      return id ?? [];
    };
    const parents = [...new Set(this.walked.get(commit.id)?.parents.flatMap(nearest))].filter((id) =>
      this.walked.has(id),
    );
    const commits = await Promise.all(parents.map((id) => this.repository.commit(id)));
    return commits.filter((it) => this.passes(it)).map(({ id }) => id);
  }

  /** What a commit did to the paths, compared with its first parent. With --follow, ask about each commit once, in order. */
  async changesOf(commit: Commit, refine: (changes: Change[]) => Promise<Change[]>): Promise<Change[]> {
    const { repository, followed } = this;
    const trees = [await repository.treeOf(commit.parents[0]), commit.tree] as const;
    let changes = await refine(await compareTrees(repository.objects, ...trees, this.pathspec));
    if (changes.some(({ path, old }) => path === followed && !old)) {
      const others = (await compareTrees(repository.objects, ...trees)).filter((it) => !it.new || it.path === followed);
      changes = (await withRenames(repository, others)).filter(({ path }) => path === followed);
      this.followed = changes[0]?.from ?? followed;
      this.pathspec = new Pathspec(repository, [`:(top,literal)${this.followed}`]);
    }
    const found: Change[] = [];
    for (const change of changes) if (await this.isSought(change)) found.push(change);
    return found;
  }

  private async isSought(change: Change): Promise<boolean> {
    const { repository, line } = this;
    const [text, pattern] = [line.value("pickaxe"), line.value("changedLines")];
    if (text === undefined && pattern === undefined) return true;
    const [old, now] = [
      decode(await contentsOf(repository, change.old)),
      decode(await contentsOf(repository, change.new)),
    ];
    const ignoreCase = line.has("ignoreCase");
    const sought = compileAll([text ?? pattern ?? ""], { syntax: text === undefined ? "egrep" : "fixed", ignoreCase });
    if (text !== undefined) return sought.all(old).length !== sought.all(now).length;
    const [a, b] = [splitLines(old), splitLines(now)];
    const edits = (old + now).includes("\0") ? [] : await editsBetween(repository.process, a, b);
    const rows = edits.flatMap((it) => [...a.slice(it.from, it.to), ...b.slice(it.newFrom, it.newTo)]);
    return rows.some((row) => sought.test(row.replace(/\n$/, "")));
  }

  private passes(commit: Commit): boolean {
    return !this.walked.get(commit.id)?.isIdle && this.tests.every((test) => test(commit));
  }

  private async ordered(): Promise<AsyncIterable<Commit> | Commit[]> {
    const { repository, line, revisions } = this;
    const commitsOf = async (ids: string[]) =>
      (await Promise.all(ids.map((id) => peel(repository, id, "commit")))).flatMap((id) => id ?? []);
    const tips = revisions.filter((it) => !it.isHidden).map(({ id }) => id);
    const groups = (Object.keys(GROUPS) as (keyof typeof GROUPS)[]).filter((name) => line.has(name));
    for (const name of groups) for (const id of (await repository.refs.list(GROUPS[name])).values()) tips.push(id);
    const head = await repository.head();
    const isDefault = revisions.length + groups.length === 0;
    if (isDefault && !head.id) throw fatal(`your current branch '${head.branch}' does not have any commits yet`);
    if (head.id && (isDefault || line.has("all"))) tips.push(head.id);
    this.hidden = await reachable(
      repository,
      await commitsOf(revisions.filter((it) => it.isHidden).map(({ id }) => id)),
    );
    const commits = walk(repository, await commitsOf(tips), (commit) => this.parentsToFollow(commit), this.hidden);
    if (!line.last("topoOrder", "dateOrder", "graph")) return commits;
    const all: Commit[] = [];
    for await (const commit of commits) all.push(commit);
    const parentsOf = (commit: Commit) =>
      line.has("firstParent") ? commit.parents : (this.walked.get(commit.id)?.parents ?? []);
    return inGraphOrder(all, parentsOf, line.last("topoOrder", "dateOrder") === "dateOrder");
  }

  /** With paths, a merge is followed only to a parent that already had them as they are. */
  private async parentsToFollow({ id, tree, parents: all }: Commit): Promise<string[]> {
    const { repository, pathspec, hidden } = this;
    const step = { parents: this.line.has("firstParent") ? all.slice(0, 1) : all, isIdle: false };
    this.walked.set(id, step);
    if (pathspec.isEverything || this.followed !== undefined) return step.parents;
    const isSameAs = async (parent?: string) =>
      (await compareTrees(repository.objects, await repository.treeOf(parent), tree, pathspec)).length === 0;
    const isRelevant = (parent: string) => !hidden.has(parent) || this.revisions.some((it) => it.id === parent);
    const relevant = step.parents.filter(isRelevant);
    for (const parent of relevant)
      if (await isSameAs(parent)) return Object.assign(step, { parents: [parent], isIdle: true }).parents;
    if (relevant.length === 0)
      step.isIdle = (await Promise.all((all.length ? step.parents : [undefined]).map(isSameAs))).every(Boolean);
    return step.parents;
  }
}

function testsOf(line: Line, { process }: Repository): ((commit: Commit) => boolean)[] {
  const syntax = ({ extended: "egrep", fixed: "fixed", none: "basic" } as const)[
    line.last("extended", "fixed") ?? "none"
  ];
  const patternsOf = (name: "author" | "committer" | "grep") =>
    line.values(name).map((source) => compileAll([source], { syntax, ignoreCase: line.has("ignoreCase") }));
  const tests: ((commit: Commit) => boolean)[] = [];
  for (const role of ["author", "committer"] as const) {
    const patterns = patternsOf(role);
    if (patterns.length > 0) tests.push((commit) => patterns.some((it) => it.test(showPerson(commit[role]))));
  }
  const sought = patternsOf("grep");
  const isFound = ({ message }: Commit) =>
    sought[line.has("allMatch") ? "every" : "some"]((it) => message.split("\n").some((row) => it.test(row)));
  if (sought.length > 0) tests.push((commit) => isFound(commit) !== line.has("invertGrep"));
  const [since = -Infinity, until = Infinity] = [line.value("since"), line.value("until")].map((text) =>
    text === undefined ? text : readLimit(text, process.env),
  );
  const most = line.has("noMerges")
    ? 1
    : line.has("maxParents")
      ? readCount(line.value("maxParents") ?? "", "count")
      : Infinity;
  tests.push(({ committer: { seconds } }) => since <= seconds && seconds <= until);
  tests.push(({ parents }) => parents.length <= most && (parents.length > 1 || !line.has("merges")));
  return tests;
}
