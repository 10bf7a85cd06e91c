// The options that diff, log, show and stash share.

import { unavailable } from "../../../system/errors.js";
import { readChoice, readCount } from "../../common/operands.js";
import type { CommandLine } from "../../common/options.js";
import type { Repository } from "../repository.js";
import { trimLine } from "../store/commits.js";
import type { EditOptions } from "./edits.js";
import { FULL_SCORE } from "./renames.js";

export const DIFF_SYNTAX = {
  patch: "-p -u --patch",
  noPatch: "-s --no-patch",
  context: "-U --unified=",
  stat: "--stat=?",
  numstat: "--numstat",
  shortstat: "--shortstat",
  summary: "--summary",
  raw: "--raw",
  nameOnly: "--name-only",
  nameStatus: "--name-status",
  check: "--check",
  nul: "-z",
  renames: "-M --find-renames=?",
  noRenames: "--no-renames",
  filter: "--diff-filter=",
  allSpace: "-w --ignore-all-space",
  spaceChange: "-b --ignore-space-change",
  endSpace: "--ignore-space-at-eol",
  endCr: "--ignore-cr-at-eol",
  histogram: "--histogram",
  reverse: "-R",
  text: "-a --text",
  binary: "--binary",
  fullIndex: "--full-index",
  noPrefix: "--no-prefix",
  oldPrefix: "--src-prefix=",
  newPrefix: "--dst-prefix=",
  color: "--color=?",
  usual: "--no-color --no-ext-diff --no-textconv",
};

const FORMATS = ["raw", "numstat", "stat", "shortstat", "summary", "patch", "nameOnly", "nameStatus", "check"] as const;
export type Format = (typeof FORMATS)[number];

export interface DiffOptions extends EditOptions {
  formats: Format[];
  context: number;
  width: number;
  /** The least score of a rename, if they are looked for. */
  renames?: number;
  /** The letters of --diff-filter. */
  filter?: string;
  prefixes: [old: string, now: string];
  isNulSeparated?: boolean;
  isReversed?: boolean;
  isAllText?: boolean;
  showsBinary?: boolean;
  showsWholeIds?: boolean;
}

const KEYS = {
  allSpace: (line: string) => line.replace(/[ \t\r\n]+/g, ""),
  spaceChange: (line: string) => trimLine(line).replace(/[ \t\r]+/g, " "),
  endSpace: trimLine,
  endCr: (line: string) => line.replace(/\r?\n$/, ""),
};

export function plainOptions({ config, process }: Repository, ...formats: Format[]): DiffOptions {
  return {
    formats,
    context: Number(config.get("diff.context") ?? 3),
    width: Number(process.env.COLUMNS) || 80,
    renames:
      /^cop/.test(config.get("diff.renames") ?? "") || config.flag("diff.renames", true) ? FULL_SCORE / 2 : undefined,
    prefixes: config.flag("diff.noprefix") ? ["", ""] : ["a/", "b/"],
    followsIndent: true,
  };
}

/** Output is never a terminal's, so only "always" would ask for colours. */
export function refuseColor(line: CommandLine<string>): void {
  if (
    line.has("color") &&
    readChoice(line.value("color") ?? "always", "--color", ["always", "auto", "never"]) === "always"
  )
    throw unavailable("coloured output");
}

/** As in git, 90% is 90 percent, and both 9 and 90 are the digits after a point. */
function readScore(text = "50%"): number {
  const share = text.endsWith("%") ? readCount(text.slice(0, -1), "similarity") / 100 : Number(`0.${text}`);
  if (Number.isNaN(share)) throw unavailable(`the similarity '${text}'`);
  return Math.floor(Math.min(share, 1) * FULL_SCORE) || FULL_SCORE / 2;
}

/** `usual` is what is shown if no format is asked for. */
export function readDiffOptions(repository: Repository, given: CommandLine<string>, ...usual: Format[]): DiffOptions {
  const line = given as CommandLine<keyof typeof DIFF_SYNTAX>;
  refuseColor(given);
  const plain = plainOptions(repository);
  const only = line.last("nameOnly", "nameStatus", "check");
  const asked = FORMATS.filter((it) => line.has(it) || (it === "patch" && (line.has("context") || line.has("binary"))));
  const [context, width, renames] = [line.value("context"), line.value("stat"), line.last("renames", "noRenames")];
  const [oldPrefix, newPrefix] = line.has("noPrefix") ? ["", ""] : plain.prefixes;
  const prefixes: [string, string] = [line.value("oldPrefix") ?? oldPrefix, line.value("newPrefix") ?? newPrefix];
  return {
    ...plain,
    formats: line.has("noPatch") ? [] : only ? [only] : asked.length > 0 ? asked : usual,
    context: context === undefined ? plain.context : readCount(context, "context length"),
    width: width === undefined ? plain.width : readCount(width, "width"),
    renames: renames === "renames" ? readScore(line.value("renames")) : renames ? undefined : plain.renames,
    filter: line.value("filter"),
    prefixes: line.has("reverse") ? [prefixes[1], prefixes[0]] : prefixes,
    keyOf: Object.entries(KEYS).find(([name]) => given.has(name))?.[1],
    algorithm: line.has("histogram") ? "histogram" : "myers",
    isNulSeparated: line.has("nul"),
    isReversed: line.has("reverse"),
    isAllText: line.has("text"),
    showsBinary: line.has("binary"),
    showsWholeIds: line.has("fullIndex"),
  };
}
