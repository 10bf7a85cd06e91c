import { isFile } from "../../../system/files.js";
import { decode } from "../../../system/text.js";
import { compileAll, lineMatcher, patternsOf } from "../../grep/matcher.js";
import { Printer } from "../../grep/printer.js";
import { contextOf, countOption, Search } from "../../grep/search.js";
import { refuseColor } from "../diff/options.js";
import { fatal } from "../errors.js";
import { mustResolve, readOperands } from "../history/revisions.js";
import { comparePaths, relativePath } from "../paths.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import { isBinary } from "../store/objects.js";
import { filesOf, type Item, isRegular } from "../store/trees.js";
import { Pathspec } from "../work/pathspec.js";
import { findUntracked } from "../work/untracked.js";
import { Worktree } from "../work/worktree.js";

const SYNTAX = {
  regexp: "-e=",
  file: "-f=",
  basic: "-G --basic-regexp",
  egrep: "-E --extended-regexp",
  fixed: "-F --fixed-strings",
  perl: "-P --perl-regexp",
  ignoreCase: "-i --ignore-case",
  word: "-w --word-regexp",
  invert: "-v --invert-match",
  number: "-n --line-number",
  withName: "-H",
  noName: "-h",
  fullName: "--full-name",
  only: "-o --only-matching",
  count: "-c --count",
  matching: "-l --files-with-matches --name-only",
  others: "-L --files-without-match",
  quiet: "-q --quiet",
  most: "-m --max-count=",
  before: "-B --before-context=",
  after: "-A --after-context=",
  context: "-C -NUM --context=",
  text: "-a --text",
  noBinary: "-I",
  cached: "--cached",
  untracked: "--untracked",
  color: "--color=?",
  usual: "-r --recursive --no-color",
};

type Line = ReturnType<typeof readLine<keyof typeof SYNTAX>>;

/** Each file to search, with what goes before its name. */
async function* filesToSearch(
  repository: Repository,
  line: Line,
): AsyncGenerator<[label: string, path: string, bytes: Uint8Array]> {
  const { objects, disk } = repository;
  const { revisions, paths } = await readOperands(repository, line);
  const pathspec = new Pathspec(repository, paths.length > 0 || !repository.prefix ? paths : ["."]);
  async function* stored(label: string, files: Iterable<[string, Item]>): ReturnType<typeof filesToSearch> {
    for (const [path, item] of files)
      if (isRegular(item) && pathspec.matches(path)) yield [label, path, await objects.blob(item.id)];
  }
  for (const { name, id } of revisions)
    yield* stored(`${name}:`, await filesOf(objects, await mustResolve(repository, id, "tree"), pathspec));
  if (revisions.length > 0) return;
  const worktree = await Worktree.open(repository);
  if (line.has("cached")) return yield* stored("", worktree.index.entries);
  const others = line.has("untracked") ? (await findUntracked(worktree, { pathspec })).untracked : [];
  for (const path of [...worktree.index.paths(), ...others].sort(comparePaths)) {
    const info = pathspec.matches(path) ? await worktree.info(path) : undefined;
    const bytes = info && isFile(info) && (await disk.read(`${worktree.top}/${path}`));
    if (bytes) yield ["", path, bytes];
  }
}

export async function grep(repository: Repository, args: string[]): Promise<number> {
  const line = readLine(args, SYNTAX);
  refuseColor(line);
  const patterns = (await patternsOf(repository.process, line)) ?? line.paths?.shift()?.split("\n");
  if (!patterns) throw fatal("no pattern given");
  const syntax = line.last("basic", "egrep", "fixed", "perl") ?? "basic";
  const matcher = lineMatcher(
    compileAll(patterns, { syntax, ignoreCase: line.has("ignoreCase"), whole: line.has("word") ? "word" : undefined }),
  );
  const selection = {
    isInverted: line.has("invert"),
    maxCount: countOption(line, "most", "max count") ?? Infinity,
    ...contextOf(line),
  };
  const printer = new Printer({
    separator: "\n",
    showsName: line.last("withName", "noName") !== "noName",
    showsNumber: line.has("number") || repository.config.flag("grep.linenumber"),
    showsOffset: false,
    endsNameWithNull: false,
    unit: line.has("only") ? "match" : "line",
    groupSeparator: selection.before + selection.after > 0 ? "--" : undefined,
  });
  const report = (["quiet", "others", "matching", "count"] as const).find((name) => line.has(name));
  let hasFound = false;
  for await (const [label, path, bytes] of filesToSearch(repository, line)) {
    if (repository.process.mustPause()) await repository.process.pause();
    const isHidden = !line.has("text") && isBinary(bytes);
    if (isHidden && line.has("noBinary")) continue;
    const name = label + repository.quote(line.has("fullName") ? path : relativePath(repository.prefix, path));
    const search = new Search(
      matcher,
      selection,
      printer,
      report === "count" ? report : report || isHidden ? "first" : "print",
    );
    printer.beginFile(name);
    search.feed(decode(bytes));
    if (search.count > 0 === (report === "others")) continue;
    if (report === "quiet") return 0;
    if (report === "count") printer.count(search.count);
    else if (report) printer.fileName();
    await repository.print(isHidden && !report ? `Binary file ${name} matches\n` : printer.take());
    hasFound = true;
  }
  return Number(!hasFound);
}
