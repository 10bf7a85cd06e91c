// GNU's grep, egrep and fgrep.

import { Failure, isSystemError, unavailable } from "../../system/errors.js";
import { type FileInfo, isFile, isFolder, isLink } from "../../system/files.js";
import type { Process, Stream } from "../../system/process.js";
import { decode, encode } from "../../system/text.js";
import { openInput, openNamed, readAll, wholeLines } from "../common/input.js";
import { decoderOf, isByteLocale, localized } from "../common/locale.js";
import { readChoice } from "../common/operands.js";
import { type CommandLine, readOptions } from "../common/options.js";
import { compileGlob, type Glob } from "../common/patterns/glob.js";
import { compileAll, lineMatcher, type Matcher, patternsOf } from "./matcher.js";
import { Printer } from "./printer.js";
import { contextOf, countOption, outputInoOf, Search, type Selection, startsBinary } from "./search.js";

const SYNTAX = {
  egrep: "-E --extended-regexp",
  fixed: "-F --fixed-strings",
  basic: "-G --basic-regexp",
  perl: "-P --perl-regexp",
  regexp: "-e --regexp=",
  file: "-f --file=",
  ignoreCase: "-i -y --ignore-case",
  keepCase: "--no-ignore-case",
  word: "-w --word-regexp",
  line: "-x --line-regexp",
  nullData: "-z --null-data",
  noMessages: "-s --no-messages",
  invert: "-v --invert-match",
  maxCount: "-m --max-count=",
  offset: "-b --byte-offset",
  number: "-n --line-number",
  withName: "-H --with-filename",
  withoutName: "-h --no-filename",
  label: "--label=",
  only: "-o --only-matching",
  quiet: "-q --quiet --silent",
  binaryFiles: "--binary-files=",
  text: "-a --text",
  skipBinary: "-I",
  directories: "-d --directories=",
  recursive: "-r --recursive",
  followLinks: "-R --dereference-recursive",
  include: "--include=",
  exclude: "--exclude=",
  excludeFrom: "--exclude-from=",
  excludeDir: "--exclude-dir=",
  filesWithout: "-L --files-without-match",
  filesWith: "-l --files-with-matches",
  count: "-c --count",
  null: "-Z --null",
  before: "-B --before-context=",
  after: "-A --after-context=",
  context: "-C -NUM --context=",
  groupSeparator: "--group-separator=",
  noGroupSeparator: "--no-group-separator",
  color: "--color --colour=?",
  // Output is never held back, and line ends are never changed.
  alreadySo: "--line-buffered -U --binary",
};

type Options = CommandLine<keyof typeof SYNTAX>;

export async function grep(process: Process): Promise<number> {
  const preset = { egrep: ["-E"], fgrep: ["-F"] }[process.name] ?? [];
  const options = readOptions([...preset, ...process.args], SYNTAX);
  const sources = await patternsOf(process, options);
  if (!sources) throw new Failure("Usage: grep [OPTION]... PATTERNS [FILE]...", 2);
  const [syntax = "basic", other] = (["egrep", "fixed", "basic", "perl"] as const).filter((name) => options.has(name));
  if (other) throw new Failure("conflicting matchers specified", 2);
  if (syntax === "perl" && new Set(sources).size > 1)
    throw new Failure("the -P option only supports a single pattern", 2);
  const pattern = compileAll(
    sources.map((source) => localized(source, process.env)),
    {
      syntax,
      ignoreCase: options.last("ignoreCase", "keepCase") === "ignoreCase",
      bytes: isByteLocale(process.env),
      whole: options.has("line") ? "line" : options.has("word") ? "word" : undefined,
    },
  );
  const selectsNothing = options.value("maxCount") === "0" || (sources.length === 0 && !options.has("invert"));
  if (selectsNothing && options.last("filesWith", "filesWithout") !== "filesWithout") return 1;
  return new Grep(process, options, lineMatcher(pattern), await nameRulesOf(process, options)).run();
}

type NameRule = [glob: Glob, isIncluded: boolean];

async function nameRulesOf(process: Process, { options }: Options): Promise<NameRule[]> {
  const rules: NameRule[] = [];
  for (const [name, value = ""] of options) {
    if (name === "include" || name === "exclude") rules.push([compileGlob(value), name === "include"]);
    if (name !== "excludeFrom") continue;
    const globs = decode(await readAll(await openNamed(process, value, 2))).match(/.+/g) ?? [];
    for (const glob of globs) rules.push([compileGlob(glob), false]);
  }
  return rules;
}

/** An operand is named by any end of its path. */
const names = (glob: Glob, path: string) => glob.starts(path).some((start) => start === 0 || path[start - 1] === "/");

class Grep {
  private readonly printer: Printer;
  private readonly selection: Selection;
  private readonly binaryFiles: "binary" | "text" | "without-match";
  private readonly folders: "read" | "skip" | "recurse";
  private readonly excludedFolders: Glob[];
  private readonly report: "quiet" | "filesWith" | "filesWithout" | "count" | undefined;
  private hasMatched = false;
  private hasFailed = false;
  private outputIno: number | undefined;

  constructor(
    private readonly process: Process,
    private readonly options: Options,
    private readonly matcher: Matcher,
    private readonly nameRules: NameRule[],
  ) {
    const binary = options.last("text", "skipBinary", "binaryFiles");
    const binaryFiles = { text: "text", skipBinary: "without-match", binaryFiles: options.value("binaryFiles") };
    this.binaryFiles = readChoice(
      (binary && binaryFiles[binary]) ?? "binary",
      "--binary-files",
      ["binary", "text", "without-match"],
      2,
    );
    const recurses = (options.last("recursive", "followLinks", "directories") ?? "directories") !== "directories";
    const folders = recurses ? "recurse" : (options.value("directories") ?? "read");
    this.folders = readChoice(folders, "--directories", ["read", "skip", "recurse"], 2);
    this.excludedFolders = options.values("excludeDir").map((glob) => compileGlob(glob.replace(/(?<=.)\/+$/, "")));
    this.report = options.last("quiet") ?? options.last("filesWith", "filesWithout") ?? options.last("count");
    const maxCount = options.value("maxCount") === "-1" ? undefined : countOption(options, "maxCount", "max count");
    this.selection = { isInverted: options.has("invert"), maxCount: maxCount ?? Infinity, ...contextOf(options) };

    const isColored =
      readChoice(options.value("color") ?? "auto", "--color", ["auto", "never", "always"], 2) === "always";
    if (isColored && (process.env.GREP_COLORS || process.env.GREP_COLOR)) throw unavailable("GREP_COLORS");
    const hasGroups = options.last("before", "after", "context") && !options.has("noGroupSeparator");
    this.printer = new Printer({
      separator: options.has("nullData") ? "\0" : "\n",
      showsName: false,
      showsNumber: options.has("number"),
      showsOffset: options.has("offset"),
      endsNameWithNull: options.has("null"),
      unit: options.has("only") ? "match" : "line",
      groupSeparator: hasGroups ? (options.value("groupSeparator") ?? "--") : undefined,
      isColored,
      hidesBadText: this.binaryFiles !== "text" && !isByteLocale(process.env),
    });
  }

  async run(): Promise<number> {
    const { operands } = this.options;
    this.outputIno = await outputInoOf(this.process);
    if (operands.length === 0 && this.folders === "recurse") await this.searchFolder("", []);
    else for (const path of operands.length > 0 ? operands : ["-"]) await this.visit(path, path, undefined, []);
    return this.isOver ? 0 : this.hasFailed ? 2 : Number(!this.hasMatched);
  }

  private get isOver(): boolean {
    return this.hasMatched && this.report === "quiet";
  }

  /** `listed` is known for what was found in a folder, and `above` holds the real paths of the folders around it. */
  private async visit(path: string, name: string, listed: FileInfo | undefined, above: string[]): Promise<void> {
    if (this.isOver || (listed && isLink(listed) && !this.options.has("followLinks"))) return;
    try {
      const info = listed && !isLink(listed) ? listed : path === "-" ? undefined : await this.process.files.stat(path);
      if (info && isFolder(info)) {
        if (this.folders === "skip" || this.excludedFolders.some((glob) => names(glob, name))) return;
        if (this.folders === "recurse") await this.searchFolder(path, above);
        else {
          await this.fail(`${path}: Is a directory`);
          await this.searchFile(this.process.streamOf(new Uint8Array()), path, false);
        }
      } else if (!info || (this.isIncluded(name) && (!listed || isFile(info)))) {
        const wouldGrow = info?.ino === this.outputIno && !this.report && this.selection.maxCount > 1;
        if (info && wouldGrow) return await this.fail(`${path}: input file is also the output`);
        const stream = await (listed ? this.process.files.open(path, "r") : openInput(this.process, path));
        await this.searchFile(stream, info ? path : (this.options.value("label") ?? "(standard input)"), !!listed);
      }
    } catch (error) {
      if (!isSystemError(error) || error.code === "EPIPE") throw error;
      await this.fail(`${path}: ${error.message}`);
    }
  }

  private async fail(message: string): Promise<void> {
    this.hasFailed = true;
    if (!this.options.has("noMessages")) await this.process.warn(message);
  }

  private isIncluded(name: string): boolean {
    return this.nameRules.findLast(([glob]) => names(glob, name))?.[1] ?? !this.nameRules[0]?.[1];
  }

  private async searchFolder(path: string, above: string[]): Promise<void> {
    const { files } = this.process;
    const real = this.options.has("followLinks") ? await files.realpath(path || ".") : path;
    if (above.includes(real)) return this.process.warn(`${path}: warning: recursive directory loop`);
    const prefix = path.replace(/(?<=[^/])\/*$/, "/");
    for (const [name, info] of await files.list(path || "."))
      await this.visit(prefix + name, name, info, [...above, real]);
  }

  private async searchFile(stream: Stream, name: string, isFound: boolean): Promise<void> {
    const { printer, options, report } = this;
    const naming = options.last("withName", "withoutName");
    printer.layout.showsName = naming ? naming === "withName" : isFound || options.operands.length > 1;
    printer.beginFile(name);
    const { count, hidesMatch } = await this.search(stream, isFound);
    await stream.close();
    this.hasMatched ||= count > 0;
    if (report === "count") printer.count(count);
    else if (report === (count > 0 ? "filesWith" : "filesWithout")) printer.fileName();
    await this.process.print(printer.take());
    if (!report && this.binaryFiles === "binary" && (hidesMatch || printer.hasHidden)) {
      await this.process.warn(`${name}: binary file matches`);
    }
  }

  /** From a NUL on, a file is binary: its lines are not shown, and each NUL ends one. */
  private async search(stream: Stream, isFound: boolean): Promise<{ count: number; hidesMatch: boolean }> {
    const { printer, report, process } = this;
    const { separator } = printer.layout;
    const search = new Search(
      this.matcher,
      this.selection,
      printer,
      !report ? "print" : report === "count" ? report : "first",
    );
    const [decodeInput, minds] = [decoderOf(process.env), this.binaryFiles !== "text" && separator !== "\0"];
    // Nobody else reads a file that was found in a folder, so its position does not matter.
    let unsearched = isFound ? undefined : await stream.remaining();
    let countAsText = minds && (await startsBinary(stream)) ? 0 : Infinity;
    for await (const bytes of wholeLines(stream, separator)) {
      let text = decodeInput(bytes);
      if (countAsText < Infinity || (minds && text.includes("\0"))) {
        if (this.binaryFiles === "without-match") return { count: 0, hidesMatch: false };
        countAsText = Math.min(countAsText, search.count);
        if (search.mode === "print") search.mode = "first";
        text = text.replaceAll("\0", separator);
      }
      const end = search.feed(text);
      await process.print(printer.take());
      if (unsearched !== undefined) unsearched -= end === undefined ? bytes.length : encode(text.slice(0, end)).length;
      if (end === undefined) continue;
      // Whoever reads this file next goes on after the last match.
      if (unsearched !== undefined) await stream.skip(Number(await stream.remaining()) - unsearched);
      break;
    }
    return { count: search.count, hidesMatch: search.count > countAsText };
  }
}
