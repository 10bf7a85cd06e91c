import { unavailable } from "../../../system/errors.js";
import { readChoice, readCount } from "../../common/operands.js";
import type { CommandLine } from "../../common/options.js";
import { showMerge } from "../diff/combined.js";
import { DIFF_SYNTAX, type Format, readDiffOptions } from "../diff/options.js";
import { Report, refine } from "../diff/report.js";
import { fatal, lines } from "../errors.js";
import { Graph } from "../history/graph.js";
import { type Mention, Pretty, readStyle, type Style } from "../history/pretty.js";
import { readOperands, refNamed, unknownRevision } from "../history/revisions.js";
import { SEARCH_SYNTAX, SELECTION_SYNTAX, Selection } from "../history/selection.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { type Commit, readTag, showPerson } from "../store/commits.js";
import { NO_ID } from "../store/objects.js";
import { type Change, readTree } from "../store/trees.js";
import type { PathRules } from "../work/rules.js";
import { Worktree } from "../work/worktree.js";

const STYLE_SYNTAX = {
  pretty: "--pretty=?",
  format: "--format=",
  oneline: "--oneline",
  abbreviate: "--abbrev-commit",
  date: "--date=",
  decorate: "--decorate=?",
  noDecorate: "--no-decorate",
};
const SHOW_SYNTAX = { ...DIFF_SYNTAX, ...STYLE_SYNTAX, noPatch: "-s -q --no-patch --quiet" };
const LOG_SYNTAX = { ...SHOW_SYNTAX, ...SELECTION_SYNTAX, ...SEARCH_SYNTAX };

function styleOf(line: CommandLine<string>, usual?: string): Style {
  const last = line.last("pretty", "format", "oneline");
  const kind = readChoice(line.value("decorate") ?? "short", "--decorate", ["short", "auto", "no"]);
  return {
    ...readStyle(last === "oneline" ? last : last ? line.value(last) : usual, line.value("date")),
    abbreviates: line.has("oneline") || line.has("abbreviate") || usual === "oneline",
    decorates: line.last("decorate", "noDecorate") === "decorate" && kind === "short",
  };
}

/** Prints commits one after another, each with its changes if a format of those was asked for. */
class Printer {
  readonly pretty: Pretty;
  private readonly graph?: Graph;
  private readonly changes = new Map<string, Change[]>();
  hasPrinted = false;
  private isLineOpen = false;

  private constructor(
    private readonly repository: Repository,
    private readonly line: CommandLine<string>,
    private readonly selection: Selection,
    style: Style,
    private readonly formats: Format[],
    private readonly rules?: PathRules,
  ) {
    this.pretty = new Pretty(repository, style);
    this.graph = line.has("graph") ? new Graph() : undefined;
    if (this.graph && line.has("reverseOrder"))
      throw fatal("options '--reverse' and '--graph' cannot be used together");
  }

  /** `formats` are those of the changes, unless the command line has others. */
  static async open(
    repository: Repository,
    line: CommandLine<string>,
    selection: Selection,
    style: Style,
    ...formats: Format[]
  ) {
    const showsChanges = readDiffOptions(repository, line, ...formats).formats.length > 0;
    const worktree = showsChanges && repository.top ? await Worktree.open(repository) : undefined;
    return new Printer(repository, line, selection, style, formats, worktree?.rules);
  }

  async printAll(): Promise<void> {
    const { selection, line } = this;
    const hasChanges = async (commit: Commit) => {
      const changes = commit.parents.length > 1 && !line.has("firstParent") ? [] : await this.changesOf(commit);
      return changes.length > 0 && Boolean(this.changes.set(commit.id, changes));
    };
    const isSearch = selection.searchesChanges || line.has("filter");
    for await (const commit of selection.commits(isSearch ? hasChanges : undefined)) await this.print(commit);
  }

  async print(commit: Commit, mention?: Mention): Promise<void> {
    const { repository, graph, line, selection } = this;
    const { name, template, isTerminated } = this.pretty.style;
    const options = readDiffOptions(repository, line, ...this.formats);
    const [end, isBlank] = [options.isNulSeparated ? "\0" : "\n", name === "custom" && template === ""];
    graph?.advance(commit.id, await selection.shownParents(commit));
    let text = this.hasPrinted && !isTerminated ? (this.isLineOpen ? "" : (graph?.padding() ?? "")) + end : "";
    const message = await this.pretty.show(commit, mention);
    [this.hasPrinted, this.isLineOpen] = [true, !message.endsWith("\n")];
    text += graph?.beside(message) ?? message;
    if (isTerminated && !isBlank) text += (this.isLineOpen ? "" : (graph?.padding() ?? "")) + end;
    await repository.print(text);
    if (options.formats.length === 0) return;

    const margin = graph?.padding() ?? "";
    const printBeside = (part: string) =>
      repository.print(margin ? part.replace(/[^\n]*\n/g, (row) => margin + row) : part);
    const report = new Report(repository, { ...options, width: options.width - margin.length }, this.rules);
    if (commit.parents.length > 1 && !line.has("firstParent")) {
      if (this.formats.length === 0) return;
      return printBeside((isBlank ? "" : end) + (await showMerge(repository, commit, report, selection.pathspec)));
    }
    const changes = this.changes.get(commit.id) ?? (await this.changesOf(commit));
    const hasBoth = options.formats.includes("stat") && options.formats.includes("patch");
    if (changes.length > 0 && name !== "oneline" && !isBlank) await printBeside(hasBoth ? "---\n" : "\n");
    for await (const part of report.show(changes)) await printBeside(part);
  }

  private changesOf(commit: Commit): Promise<Change[]> {
    const options = readDiffOptions(this.repository, this.line);
    return this.selection.changesOf(commit, (changes) => refine(this.repository, changes, options));
  }
}

export async function log(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, LOG_SYNTAX);
  const { revisions, paths } = await readOperands(repository, line);
  const selection = new Selection(repository, line, revisions, paths);
  await (await Printer.open(repository, line, selection, styleOf(line))).printAll();
}

export async function show(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, { ...SHOW_SYNTAX, count: SELECTION_SYNTAX.count, firstParent: "--first-parent" });
  const { revisions, paths } = await readOperands(repository, line);
  const selection = new Selection(repository, line, revisions, paths);
  const printer = await Printer.open(repository, line, selection, styleOf(line), "patch");
  const head = await repository.head();
  if (line.has("count") || revisions.some((it) => it.isHidden) || !(revisions[0] || head.id)) return printer.printAll();
  const shown = new Set<string>();

  async function showObject(id: string, name: string): Promise<void> {
    const { type, bytes } = await repository.objects.read(id);
    if (type === "blob") return repository.process.stdout.write(bytes);
    if (type === "commit") {
      const commit = await repository.commit(id);
      const isIdle = paths.length > 0 && (await selection.changesOf(commit, async (it) => it)).length === 0;
      return isIdle || shown.has(id) || !shown.add(id) ? undefined : printer.print(commit);
    }
    const gap = printer.hasPrinted ? "\n" : "";
    printer.hasPrinted = true;
    if (type === "tree")
      return repository.print(`${gap}tree ${name}\n\n${lines((await readTree(repository.objects, id)).keys())}`);
    const { object, name: own, tagger, message } = readTag(bytes);
    const { style } = printer.pretty;
    const date = tagger && style.name === "medium" ? `Date:   ${printer.pretty.date(tagger)}\n` : "";
    const person = tagger && style.name !== "oneline" ? `Tagger: ${showPerson(tagger)}\n${date}` : "";
    await repository.print(`${gap}tag ${own}\n${person}\n${message}`);
    return showObject(object, name);
  }

  for (const { id, name } of revisions[0] ? revisions : [{ id: head.id as string, name: "HEAD" }])
    await showObject(id, name);
}

/** `usual` is the format unless the arguments name another. */
export async function reflog(repository: Repository, args: string[], usual = "oneline"): Promise<void> {
  const line = readLine(args, { ...SHOW_SYNTAX, count: SELECTION_SYNTAX.count });
  const [name = "HEAD", extra] = line.operands.slice(line.operands[0] === "show" ? 1 : 0);
  if (extra || line.paths || /^(expire|delete|exists)$/.test(name))
    throw unavailable(`git reflog ${line.all.join(" ")}`);
  const ref = await refNamed(repository, name);
  if (!ref) throw unknownRevision(name);
  const style = styleOf(line, usual);
  if (!/^(oneline|custom)$/.test(style.name)) throw unavailable(`a reflog in the format ${style.name}`);
  const printer = await Printer.open(repository, line, new Selection(repository, line, [], []), style);
  const count = line.has("count") ? readCount(line.value("count") ?? "", "count") : Infinity;
  for (const [at, { id, who, message }] of (await repository.refs.readLog(ref)).slice(0, count).entries()) {
    if (id === NO_ID) continue;
    const selector = `${name}@{${line.has("date") ? printer.pretty.date(who) : at}}`;
    await printer.print(await repository.commit(id), { selector, message });
  }
}

export async function revList(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, { ...SELECTION_SYNTAX, total: "--count", oneline: "--oneline" });
  const { revisions, paths } = await readOperands(repository, line);
  if (revisions.length === 0 && !line.last("all", "branches", "tags", "remotes"))
    throw fatal("rev-list needs a commit");
  const selection = new Selection(repository, line, revisions, paths);
  if (!line.has("total")) return (await Printer.open(repository, line, selection, styleOf(line, "%H"))).printAll();
  let total = 0;
  for await (const _ of selection.commits()) total++;
  await repository.print(`${total}\n`);
}
