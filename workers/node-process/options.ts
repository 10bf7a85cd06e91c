// The command line of `node`.

import { fileCalls } from "../node/fs/open-files.js";
import { process } from "../node/modules/process.js";
import { Failure } from "../system/errors.js";

export interface Options {
  /** The script, or the test files, and what follows. */
  args: string[];
  execArgv: string[];
  code?: string;
  prints: boolean;
  onlyChecks: boolean;
  inputType?: string;
  requires: string[];
  imports: string[];
  conditions: string[];
  envFiles: string[];
  runsTests: boolean;
  reporter: string;
  namePatterns: string[];
  onlyMarked: boolean;
  testTimeout?: number;
  concurrency?: number;
  forcesExit: boolean;
  hidesWarnings: boolean;
  hidesDeprecations: boolean;
  /** Their codes or types. */
  hiddenWarnings: string[];
}

/** Node's status for a wrong command line. */
const BAD_OPTION = 9;
const REPORTERS = ["tap", "spec", "dot"];
const SHORT: Record<string, string> = {
  "-e": "--eval",
  "-p": "--print",
  "-pe": "--print",
  "-r": "--require",
  "-c": "--check",
  "-C": "--conditions",
  "-v": "--version",
  "-h": "--help",
};
/** These ask for what is so here anyway, or tune an engine that is not ours to tune. */
const WITHOUT_EFFECT =
  /^--(trace-(warnings|deprecation|uncaught)|enable-source-maps|harmony|max[-_](old|semi)[-_]space[-_]size|experimental-(strip-types|transform-types|modules|json-modules|require-module|detect-module|fetch))$/;

const VALUED: Record<string, (options: Options, value: string) => unknown> = {
  "--eval": (options, code) => Object.assign(options, { code }),
  "--require": (options, value) => options.requires.push(value),
  "--import": (options, value) => options.imports.push(value),
  "--conditions": (options, value) => options.conditions.push(value),
  "--disable-warning": (options, value) => options.hiddenWarnings.push(value),
  "--env-file": (options, value) => options.envFiles.push(value),
  "--input-type": (options, value) =>
    Object.assign(options, {
      inputType: oneOf(value, ["commonjs", "module", "commonjs-typescript", "module-typescript"], "--input-type"),
    }),
  "--test-reporter": (options, value) =>
    Object.assign(options, { reporter: oneOf(value, REPORTERS, "--test-reporter") }),
  "--test-reporter-destination": (_, value) => oneOf(value, ["stdout"], "--test-reporter-destination"),
  "--test-name-pattern": (options, value) => options.namePatterns.push(value),
  "--test-timeout": (options, value) => Object.assign(options, { testTimeout: positive(value, "--test-timeout") }),
  "--test-concurrency": (options, value) =>
    Object.assign(options, { concurrency: positive(value, "--test-concurrency") }),
};

const SWITCHES: Record<string, keyof Options> = {
  "--print": "prints",
  "--check": "onlyChecks",
  "--no-warnings": "hidesWarnings",
  "--no-deprecation": "hidesDeprecations",
  "--test": "runsTests",
  "--test-only": "onlyMarked",
  "--test-force-exit": "forcesExit",
};

const HELP = `Usage: node [options] [script.js | script.ts | -] [arguments]

Options: ${[...Object.keys(SHORT), ...Object.keys(VALUED), ...Object.keys(SWITCHES), "--version"].join(" ")}`;

function oneOf(value: string, allowed: string[], name: string): string {
  if (allowed.includes(value)) return value;
  throw new Failure(`${name}=${value} is not available in Sandtab. It takes ${allowed.join(", ")}`, BAD_OPTION);
}

function positive(value: string, name: string): number {
  if (Number(value) > 0) return Number(value);
  throw new Failure(`${name} needs a number above 0`, BAD_OPTION);
}

/** `inherited` is the variable NODE_OPTIONS. It throws a `Failure` for what ends the program at once. */
export function readOptions(given: string[], inherited = ""): Options {
  const options: Options = {
    ...{ args: [], execArgv: [], requires: [], imports: [], conditions: [], envFiles: [], namePatterns: [] },
    ...{ prints: false, onlyChecks: false, runsTests: false, onlyMarked: false, forcesExit: false, reporter: "tap" },
    ...{ hidesWarnings: false, hidesDeprecations: false, hiddenWarnings: [] },
  };
  const words = inherited.match(/(?:"[^"]*"|\S)+/g)?.map((word) => word.replaceAll('"', ""));
  takeOptions(words ?? [], options);
  options.args = takeOptions([...given], options);
  options.execArgv = given.slice(0, given.length - options.args.length).filter((word) => word !== "--");
  return options;
}

/** Gives the words that are left. */
function takeOptions(words: string[], options: Options): string[] {
  while (/^-./.test(words[0] ?? "")) {
    const word = words.shift() as string;
    if (word === "--") break;
    const [, spelled = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
    const name = SHORT[spelled] ?? spelled;
    if (name === "--version") throw new Failure(process.version, 0);
    if (name === "--help") throw new Failure(HELP, 0);
    const [flag, take] = [SWITCHES[name], VALUED[name]];
    if (flag) Object.assign(options, { [flag]: true });
    if (name === "--print" && !/^-\D/.test(words[0] ?? "")) options.code ??= attached ?? words.shift();
    if (take) {
      const value = attached ?? words.shift();
      if (value === undefined) throw new Failure(`${spelled} requires an argument`, BAD_OPTION);
      take(options, value);
    } else if (!flag && !WITHOUT_EFFECT.test(name)) {
      throw new Failure(`bad option: ${word} (node --help lists those that Sandtab has)`, BAD_OPTION);
    }
  }
  return words;
}

/** A variable that is set already stays. */
export function readEnvFile(path: string): void {
  let text: string;
  try {
    text = fileCalls.readFile(path, "utf8") as string;
  } catch {
    throw new Failure(`${path}: not found`, BAD_OPTION);
  }
  const lines = text.matchAll(/^[ \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])([\s\S]*?)\2|([^#\r\n]*))/gm);
  const values = [...lines].map(([, name, quote, quoted = "", plain = ""]) => [
    name,
    quote === '"' ? quoted.replaceAll("\\n", "\n") : quoted || plain.trim(),
  ]);
  Object.assign(process.env, Object.fromEntries(values), { ...process.env });
}
