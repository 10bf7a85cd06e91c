// The built-ins that tell, or choose, what a command's name stands for.

import { FAMILIES, NODE_NAMES, PYTHON_MODULES, PYTHON_NAMES } from "../../programs/catalog.js";
import { unavailable } from "../../system/errors.js";
import { call, callBuiltin, isProgram } from "../execution/calls.js";
import { findPaths } from "../expansion/pathnames.js";
import { hashTable, locateProgram } from "../processes/programs.js";
import { misuse, ShellError } from "../state/errors.js";
import type { Builtin, Shell } from "../state/shell.js";
import { VERSION } from "../state/special-variables.js";
import { printFunction } from "../syntax/printer.js";
import { KEYWORDS } from "../syntax/tree.js";
import { singleQuoted } from "../values/quoting.js";
import { getVariable } from "../values/slots.js";
import { readFlags } from "./flags.js";
import { eachOperand, printLines } from "./report.js";

/** Bash has these built-ins too. Most of them serve a prompt. */
const MISSING = "bg bind complete compopt enable fc fg history logout suspend times ulimit".split(" ");

interface Meaning {
  kind: "alias" | "keyword" | "function" | "builtin" | "file";
  /** What `command -v` prints. */
  brief: string;
  /** What `type` prints after "name is". */
  full: string;
}

const aliasLine = (name: string, value: string) => `alias ${name}=${singleQuoted(value)}`;

/** In the order in which they are tried. */
async function meaningsOf(shell: Shell, name: string): Promise<Meaning[]> {
  const meanings: Meaning[] = [];
  const add = (kind: Meaning["kind"], full: string, brief = name) => meanings.push({ kind, full, brief });
  const [alias, defined] = [shell.aliasOf(name), shell.functions.get(name)];
  if (alias !== undefined) add("alias", `aliased to \`${alias}'`, aliasLine(name, alias));
  if (KEYWORDS.includes(name)) add("keyword", "a shell keyword");
  if (defined) add("function", `a function\n${printFunction(name, defined.body)}`);
  if (shell.interpreter.builtins.has(name)) add("builtin", "a shell builtin");
  for (const path of await pathsOf(shell, name)) add("file", path, path);
  return meanings;
}

/** A built-in program is in each of the usual folders. It is shown once, and in /usr/bin if PATH has that. */
async function pathsOf(shell: Shell, name: string): Promise<Iterable<string>> {
  if (name.includes("/")) return (await shell.process.locate(name)) ? [name] : [];
  const folders = (getVariable(shell, "PATH") ?? "").split(":");
  const paths = new Map<string, string>();
  for (const folder of name ? folders : []) {
    const path = await shell.process.locate(name, { PATH: folder });
    if (path && !paths.has(path)) paths.set(path, folders.includes("/usr/bin") ? path : `${folder || "."}/${name}`);
  }
  return paths.values();
}

const type: Builtin = (shell, args) => {
  const { flags, operands } = readFlags(args, "afptP");
  const form = [...flags.keys()].findLast((letter) => "ptP".includes(letter));
  return eachOperand(shell, "type", operands, async (name) => {
    const isWanted = ({ kind }: Meaning) => (flags.has("P") ? kind === "file" : kind !== "function" || !flags.has("f"));
    const found = (await meaningsOf(shell, name)).filter(isWanted).slice(0, flags.has("a") ? undefined : 1);
    if (found.length === 0 && !form) throw new ShellError(`${name}: not found`);
    const lines = found.flatMap(({ kind, full }) => {
      if (!form) return `${name} is ${full}`;
      return form === "t" ? kind : kind === "file" ? full : [];
    });
    await printLines(shell, lines);
    return found.length > 0;
  });
};

const command: Builtin = async (shell, args) => {
  const { flags, operands } = readFlags(args, "pvV");
  if (operands.length === 0) return 0;
  if (!flags.has("v") && !flags.has("V")) {
    const [name = "", ...rest] = operands;
    const isSought = flags.has("p") && !shell.interpreter.builtins.has(name);
    const path = isSought ? await shell.process.locate(name, {}) : undefined;
    if (isSought && !path) throw new ShellError(`${name}: not found`, undefined, 127);
    return call(shell, [path ?? name, ...rest], { skipsFunctions: true });
  }
  let status = 1;
  await eachOperand(shell, "command", operands, async (name) => {
    const [meaning] = await meaningsOf(shell, name);
    if (meaning) status = await printLines(shell, [flags.has("V") ? `${name} is ${meaning.full}` : meaning.brief]);
    else if (flags.has("V")) throw new ShellError(`${name}: not found`);
  });
  return status;
};

const builtin: Builtin = (shell, args) => {
  const [name, ...rest] = readFlags(args, "").operands;
  if (name === undefined) return 0;
  const found = shell.interpreter.builtins.get(name);
  if (!found) throw new ShellError(`${name}: not a shell builtin`);
  return callBuiltin(shell, name, found, rest);
};

const hash: Builtin = (shell, args) => {
  const { flags, operands } = readFlags(args, "rdlp:t");
  const missing = [...flags.keys()].find((letter) => letter !== "r");
  if (missing) throw unavailable(`option -${missing}`);
  const table = hashTable(shell);
  if (flags.has("r")) table.clear();
  if (args.length === 0) {
    const rows = [...table.values()].map(({ path, hits }) => `${String(hits).padStart(4)}\t${path}`);
    return printLines(shell, rows.length > 0 ? ["hits\tcommand", ...rows] : ["hash: hash table empty"]);
  }
  return eachOperand(shell, "hash", operands, async (name) => {
    table.delete(name);
    if (!isProgram(shell, name) || (await locateProgram(shell, name))) return;
    throw new ShellError(`${name}: not found`);
  });
};

const alias: Builtin = (shell, args) => {
  const { operands } = readFlags(args, "p");
  return eachOperand(shell, "alias", operands.length > 0 ? operands : [...shell.aliases.keys()].sort(), (operand) => {
    const [, name = operand, value] = /^(.+?)=(.*)$/s.exec(operand) ?? [];
    if (value !== undefined && /[\s/$`'"\\;&|<>()]/.test(name)) throw new ShellError(`\`${name}': invalid alias name`);
    if (value !== undefined) return shell.aliases.set(name, value);
    const known = shell.aliases.get(name);
    if (known === undefined) throw new ShellError(`${name}: not found`);
    return printLines(shell, [aliasLine(name, known)]);
  });
};

const unalias: Builtin = (shell, args) => {
  const { flags, operands } = readFlags(args, "a");
  if (flags.has("a")) shell.aliases.clear();
  else if (operands.length === 0) throw misuse("usage: unalias [-a] name [name ...]");
  return eachOperand(shell, "unalias", operands, (name) => {
    if (!shell.aliases.delete(name)) throw new ShellError(`${name}: not found`);
  });
};

const workingBuiltins = (shell: Shell) =>
  [...shell.interpreter.builtins.keys()].filter((it) => !MISSING.includes(it)).sort();

/** Scripts use it to list names, and to ask whether a glob matches anything. */
const compgen: Builtin = async (shell, args) => {
  const { flags, operands } = readFlags(args, "abcdefgjksuvo:A:C:F:G:P:S:W:X:");
  const lists: Record<string, () => string[] | Promise<string[]>> = {
    a: () => [...shell.aliases.keys()].sort(),
    b: () => workingBuiltins(shell),
    e: () => Object.keys(shell.variables.exported()).sort(),
    k: () => KEYWORDS,
    v: () => shell.variables.names().filter((name) => shell.variables.find(name)?.value !== undefined),
    G: () => findPaths(shell, flags.get("G") as string),
    function: () => [...shell.functions.keys()].sort(),
  };
  const actions = new Map(
    Object.entries({ alias: "a", builtin: "b", export: "e", keyword: "k", variable: "v", function: "function" }),
  );
  let found: string[] = [];
  for (const [letter, value] of flags) {
    const list = lists[letter === "A" ? (actions.get(value) ?? "") : letter];
    if (!list) throw unavailable(`option -${letter} ${value}`.trim());
    found = found.concat((await list()).filter((name) => letter === "G" || name.startsWith(operands[0] ?? "")));
  }
  await printLines(shell, found);
  return Number(found.length === 0 && flags.size > 0);
};

const help: Builtin = (shell, args) => {
  if (args.length > 0) throw unavailable("help on one topic");
  return printLines(shell, [
    `This is Sandtab's shell, which follows the language of GNU bash ${VERSION}.`,
    `Built-ins: ${workingBuiltins(shell).join(" ")}`,
    `Programs: ${[...new Set([...Object.values(FAMILIES).flat(), ...NODE_NAMES, ...PYTHON_NAMES, ...Object.keys(PYTHON_MODULES)])].sort().join(" ")}`,
  ]);
};

const refuse: Builtin = () => {
  throw unavailable("this built-in");
};

export const names: Record<string, Builtin> = {
  ...Object.fromEntries(MISSING.map((name) => [name, refuse])),
  type,
  command,
  builtin,
  hash,
  alias,
  unalias,
  compgen,
  help,
};
