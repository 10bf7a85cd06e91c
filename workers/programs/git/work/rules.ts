// The patterns of .gitignore and .gitattributes.

import { type FileInfo, isFile } from "../../../system/files.js";
import { decode } from "../../../system/text.js";
import { compileGlob } from "../../common/patterns/glob.js";
import { absolutePath, folderOf, foldersAbove, nameOf, within } from "../paths.js";
import type { Repository } from "../repository.js";
import type { Index } from "../store/index-file.js";
import { isRegular } from "../store/trees.js";

export interface Rule {
  /** Where it was written, for `git check-ignore -v`. */
  source: string;
  line: number;
  text: string;
  isNegated: boolean;
  /** What follows the pattern in .gitattributes. */
  words: string[];
  fits(path: string, isFolder: boolean): boolean;
}

/** The usual patterns are a name or an ending, and need no glob. */
function testerOf(pattern: string): (text: string) => boolean {
  const [, star, rest] = /^(\*?)([^*?[\\]*)$/.exec(pattern) ?? [];
  if (rest === undefined || (star && rest.includes("/"))) return compileGlob(pattern, { paths: true }).test;
  return star ? (text) => text.endsWith(rest) && !text.includes("/") : (text) => text === rest;
}

/** `folder` is the one that the patterns start from. */
function readRules(contents: string, source: string, folder: string, hasWords = false): Rule[] {
  return contents
    .replace(/^\ufeff/, "")
    .split(/\r?\n/)
    .flatMap((raw, at) => {
      const [text = "", ...words] = hasWords ? raw.trim().split(/\s+/) : [raw.replace(/(\\.)| +$/g, "$1")];
      if (text === "" || text.startsWith("#")) return [];
      const pattern = text.replace(/^!|\/$/g, "");
      const [test, isAnchored] = [testerOf(pattern.replace(/^\//, "")), pattern.includes("/")];
      const fits = (path: string, isFolder: boolean) =>
        (isFolder || !text.endsWith("/")) && test(isAnchored ? path.slice(within(folder, "").length) : nameOf(path));
      return [{ source, line: at + 1, text, isNegated: text.startsWith("!"), words, fits }];
    });
}

/** The rules that hold in each folder: those above it, and then its own, which count more. */
class RuleFiles {
  private readonly byFolder = new Map<string, Promise<Rule[]>>();

  constructor(
    private readonly name: ".gitignore" | ".gitattributes",
    private readonly read: (path: string) => Promise<string | undefined>,
    private readonly outermost: () => Promise<Rule[]>,
  ) {}

  in(folder: string): Promise<Rule[]> {
    const rules = this.byFolder.get(folder) ?? this.gather(folder);
    this.byFolder.set(folder, rules);
    return rules;
  }

  private async gather(folder: string): Promise<Rule[]> {
    const path = within(folder, this.name);
    const [above, own] = await Promise.all([folder ? this.in(folderOf(folder)) : this.outermost(), this.read(path)]);
    return own ? [...above, ...readRules(own, path, folder, this.name === ".gitattributes")] : above;
  }
}

/** True if it is set, false if it is unset, or else its value. */
export type Attributes = Record<string, string | boolean | undefined>;

function attributesOf(rules: Rule[], path: string): Attributes {
  const attributes: Attributes = Object.create(null);
  for (const word of rules.filter((rule) => !rule.isNegated && rule.fits(path, false)).flatMap((rule) => rule.words)) {
    const [, sign, name = "", value] = /^([-!]?)([^=]*)(?:=(.*))?$/.exec(word) ?? [];
    attributes[name] = sign === "!" ? undefined : sign === "-" ? false : (value ?? true);
    if (word === "binary") Object.assign(attributes, { text: false, diff: false, merge: false });
  }
  return attributes;
}

/** What a work tree's rules say about its paths. */
export class PathRules {
  private readonly ignores = new RuleFiles(
    ".gitignore",
    (path) => this.onDisk(path),
    () => this.outerIgnores(),
  );
  private attributeFiles = this.readAttributes(false);
  private given: Rule[] = [];
  private readsIgnoreFiles = true;
  private overriding?: Promise<Rule[]>;

  constructor(
    private readonly repository: Repository,
    private readonly index: Index,
    private readonly infoAt: (path: string) => Promise<FileInfo | undefined>,
  ) {}

  /** The rule that decides whether a path is ignored. Nothing below an ignored folder can be brought back. */
  async ignoreRule(path: string, isFolder: boolean): Promise<Rule | undefined> {
    for (const above of foldersAbove(path)) {
      const rule = await this.ownIgnoreRule(above, true);
      if (rule && !rule.isNegated) return rule;
    }
    return this.ownIgnoreRule(path, isFolder);
  }

  async isIgnored(path: string, isFolder: boolean): Promise<boolean> {
    return (await this.ignoreRule(path, isFolder))?.isNegated === false;
  }

  /** As `ignoreRule`, for a path whose folder is known not to be ignored. */
  async ownIgnoreRule(path: string, isFolder: boolean): Promise<Rule | undefined> {
    const fits = (rule: Rule) => rule.fits(path, isFolder);
    const given = this.given.findLast(fits);
    return given || !this.readsIgnoreFiles ? given : (await this.ignores.in(folderOf(path))).findLast(fits);
  }

  /** Patterns from a command line count more than those of any file. */
  override(patterns: string[], readsIgnoreFiles: boolean): void {
    this.given = readRules(patterns.join("\n"), "", "");
    this.readsIgnoreFiles = readsIgnoreFiles;
  }

  async attributes(path: string): Promise<Attributes> {
    this.overriding ??= this.repository.readState("info/attributes").then((text = "") => readRules(text, "", "", true));
    return attributesOf([...(await this.attributeFiles.in(folderOf(path))), ...(await this.overriding)], path);
  }

  /** A checkout goes by the attributes that it is about to write. */
  useStagedAttributes(): void {
    this.attributeFiles = this.readAttributes(true);
  }

  private async onDisk(path: string): Promise<string | undefined> {
    const info = await this.infoAt(path);
    return info && isFile(info) ? this.repository.disk.text(`${this.repository.top}/${path}`) : undefined;
  }

  private async staged(path: string): Promise<string | undefined> {
    const entry = this.index.entries.get(path);
    return entry && isRegular(entry) ? decode(await this.repository.objects.blob(entry.id)) : undefined;
  }

  private readAttributes(prefersIndex: boolean): RuleFiles {
    const read = async (path: string) =>
      prefersIndex
        ? ((await this.staged(path)) ?? this.onDisk(path))
        : ((await this.onDisk(path)) ?? this.staged(path));
    return new RuleFiles(".gitattributes", read, async () => []);
  }

  private async outerIgnores(): Promise<Rule[]> {
    const { disk, config, folder, top = folder, process } = this.repository;
    const { HOME = "", XDG_CONFIG_HOME = `${HOME}/.config` } = process.env;
    const own = config.get("core.excludesfile")?.replace(/^~(?=\/)/, HOME) ?? `${XDG_CONFIG_HOME}/git/ignore`;
    const read = [absolutePath(top, own), `${folder}/info/exclude`].map(async (path) =>
      readRules((await disk.text(path)) ?? "", path.replace(`${top}/.git/`, ".git/"), ""),
    );
    return (await Promise.all(read)).flat();
  }
}
