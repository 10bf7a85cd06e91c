import { unavailable } from "../../../system/errors.js";
import { compileGlob } from "../../common/patterns/glob.js";
import { fatal, refusal } from "../errors.js";
import { absolutePath, foldersAbove } from "../paths.js";
import type { Repository } from "../repository.js";
import type { Filter } from "../store/trees.js";

interface Pattern {
  given: string;
  /** From the top. It is the whole pattern unless that has a wildcard. */
  fixed: string;
  isExcluded: boolean;
  isForFolders: boolean;
  test?(path: string): boolean;
}

const MAGIC = ["top", "exclude", "literal", "glob", "icase"];

/** The path from the top for one that the user wrote. */
export function pathFromTop({ top = "/.", prefix }: Repository, given: string, isFromTop = false): string {
  const root = absolutePath("/", top);
  const path = absolutePath(isFromTop ? root : `${root}/${prefix}`, given);
  if (!`${path}/`.startsWith(root.replace(/\/?$/, "/")))
    throw fatal(`${given}: '${given}' is outside repository at '${top}'`);
  return path.slice(root.length).replace(/^\//, "");
}

function readPattern(repository: Repository, given: string): Pattern {
  if (given === "")
    throw fatal("empty string is not a valid pathspec. please use . instead if you meant to match all paths");
  const [, words, signs = "", rest = ""] = /^(?::\(([^)]*)\)|:([/!^]*):?)?(.*)$/s.exec(given) ?? [];
  const magic = words?.split(",") ?? [...signs].map((sign) => (sign === "/" ? "top" : "exclude"));
  for (const word of magic) if (!MAGIC.includes(word)) throw unavailable(`the pathspec magic '${word}'`);
  const path = pathFromTop(repository, rest, magic.includes("top"));
  const ignoreCase = magic.includes("icase");
  const pattern = { given, fixed: path, isExcluded: magic.includes("exclude"), isForFolders: rest.endsWith("/") };
  if (magic.includes("literal") || !(ignoreCase || /[*?[\\]/.test(rest))) return pattern;
  // The current folder's name is not a pattern, whatever characters it has.
  const start = path.startsWith(`${repository.prefix}/`) ? repository.prefix.length + 1 : 0;
  const glob = compileGlob(path.slice(start), { ignoreCase, paths: magic.includes("glob") });
  const fixed = path.slice(0, ignoreCase ? start : start + path.slice(start).search(/[*?[\\]|$/));
  const test = (other: string) =>
    `${other}/`.startsWith(`${path}/`) ||
    (other.startsWith(fixed) && !pattern.isForFolders && glob.test(other.slice(start)));
  return { ...pattern, fixed, test };
}

/** The paths that a command's operands name. With none, it is every path. */
export class Pathspec implements Filter {
  readonly patterns: Pattern[];
  private readonly excluded: Pattern[];
  private readonly wild: Pattern[];
  /** Plain names are looked up, so that thousands of operands cost no more for each path than one. */
  private readonly plain: Map<string, Pattern[]>;
  private readonly plainFolders: Set<string>;
  private readonly used = new Set<Pattern>();

  constructor(repository: Repository, operands: string[]) {
    const all = operands.map((operand) => readPattern(repository, operand));
    this.excluded = all.filter((it) => it.isExcluded);
    this.patterns = all.filter((it) => !it.isExcluded);
    if (this.patterns.length === 0 && all.length > 0) this.patterns.push(readPattern(repository, "."));
    this.wild = this.patterns.filter((it) => it.test);
    this.plain = new Map();
    for (const it of this.patterns) if (!it.test) this.plain.set(it.fixed, [...(this.plain.get(it.fixed) ?? []), it]);
    this.plainFolders = new Set([...this.plain.keys()].flatMap(foldersAbove));
  }

  get isEverything(): boolean {
    return this.patterns.length === 0;
  }

  /** The path of a folder ends in a slash. */
  matches(path: string): boolean {
    if (this.isEverything) return true;
    const fitting = [...this.plainFor(path), ...this.wild.filter((it) => it.test?.(path))];
    for (const pattern of fitting) this.used.add(pattern);
    const isExcluded = ({ test, fixed }: Pattern) => test?.(path) ?? (!fixed || `${path}/`.startsWith(`${fixed}/`));
    return fitting.length > 0 && !this.excluded.some(isExcluded);
  }

  mayMatchBelow(folder: string): boolean {
    if (this.isEverything || this.plainFolders.has(folder) || this.plainFor(`${folder}/`).length > 0) return true;
    return this.wild.some(({ fixed }) => fixed.startsWith(`${folder}/`) || `${folder}/`.startsWith(fixed));
  }

  /** Whether an operand is this very path, or lies below it. */
  names(path: string): boolean {
    return this.plain.has(path) || this.plainFolders.has(path);
  }

  /** The patterns that have fitted no path so far. */
  unused(): Pattern[] {
    return this.patterns.filter((pattern) => !this.used.has(pattern));
  }

  private plainFor(path: string): Pattern[] {
    const itself = this.plain.get(path)?.filter((it) => !it.isForFolders) ?? [];
    return [...itself, ...["", ...foldersAbove(path)].flatMap((folder) => this.plain.get(folder) ?? [])];
  }
}

/** Fails if an operand has fitted none of the paths that it was tried on. */
export function checkKnown(pathspec: Pathspec): void {
  const messages = pathspec.unused().map(({ given }) => `pathspec '${given}' did not match any file(s) known to git`);
  if (messages.length > 0) throw refusal(messages.join("\nerror: "));
}
