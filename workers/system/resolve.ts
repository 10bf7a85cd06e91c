// Finds out what a command's name stands for, as `execvp` does.

import {
  type Family,
  familyOf,
  isPythonProgram,
  NODE_NAMES,
  notFoundMessage,
  PYTHON_MODULES,
  PYTHON_NAMES,
} from "../programs/catalog.js";
import type { Soon } from "./calls.js";
import { isSystemError, SystemError } from "./errors.js";
import { type FileInfo, isFile } from "./files.js";
import type { Environment } from "./process.js";
import { decode } from "./text.js";

const ANY_EXECUTE = 0o111;
/** The stored format has no modes, and these must run in any context that opens the workspace. */
const PACKAGE_COMMAND = /(^|\/)node_modules\/\.bin\/[^/]+$/;
/** A script's first line may name a program here, but a search passes over it. */
const LOCAL_FOLDER = "/usr/local/bin";
/** The built-in programs are not files, but they are found in these folders, as on a desktop. */
const PROGRAM_FOLDERS = ["/usr/bin", "/bin", LOCAL_FOLDER];
export const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
/** As in Linux, for a script whose interpreter is a script. */
const MOST_INTERPRETERS = 4;
const FIRST_LINE_BYTES = 256;
/** The module that runs a package's command, such as `black`, whose name is its first argument. */
const CONSOLE_SCRIPT = "_sandtab.processes.console_script";

/** Its paths start from the folder of the command. */
export interface Finder {
  stat(path: string): Promise<FileInfo>;
  firstBytes(path: string, length: number): Promise<Uint8Array>;
  hasConsoleScript(name: string): Soon<boolean>;
}

/** With no family, it has a worker of its own: it is `node`, or one of Python's programs. */
export interface Resolved {
  family?: Family;
  argv: string[];
}

export async function locate(finder: Finder, name: string, env: Environment): Promise<string | undefined> {
  const folders = (env.PATH ?? DEFAULT_PATH).split(":");
  const paths = name.includes("/") ? [name] : folders.map((folder) => `${folder || "."}/${name}`);
  for (const path of paths) {
    const builtIn = builtInName(path);
    if (builtIn && isBuiltIn(builtIn)) {
      if (path === name || !path.startsWith(LOCAL_FOLDER)) return path;
      continue;
    }
    const info = await statIfAny(finder, path);
    if (info && isFile(info) && (info.mode & ANY_EXECUTE || PACKAGE_COMMAND.test(path))) return path;
    if (await nameInEnvironment(finder, path)) return path;
  }
  const script = builtInName(name) ?? name;
  return (await finder.hasConsoleScript(script)) ? `/usr/bin/${script}` : undefined;
}

export async function resolve(finder: Finder, argv: string[], env: Environment, depth = 0): Promise<Resolved> {
  const [name = "", ...args] = argv;
  const path = await locate(finder, name, env);
  if (path === undefined) {
    if (!name.includes("/")) throw new SystemError("ENOENT", notFoundMessage(name));
    throw new SystemError(isFile(await finder.stat(name)) ? "EACCES" : "EISDIR");
  }
  const builtIn = builtInName(path) ?? (await nameInEnvironment(finder, path));
  if (builtIn) return { family: familyOf(builtIn), argv: [builtIn, ...args] };
  if (depth === MOST_INTERPRETERS) throw new SystemError("ELOOP");
  const interpreter = await interpreterOf(finder, path);
  return resolve(finder, [...interpreter, path, ...args], env, depth + 1).catch((error) => {
    if (!isSystemError(error, "ENOENT")) throw error;
    throw new SystemError("ENOENT", `${JSON.stringify(interpreter[0])}: bad interpreter: ${error.message}`);
  });
}

function statIfAny(finder: Finder, path: string): Promise<FileInfo | null> {
  return finder.stat(path).catch((error) => (isSystemError(error) ? null : Promise.reject(error)));
}

/** A virtual environment's `bin` has Python's programs and the packages' commands, whatever files lie in it. */
async function nameInEnvironment(finder: Finder, path: string): Promise<string | undefined> {
  const [, home, name = ""] = path.match(/^(.*\/|)bin\/([^/]+)$/) ?? [];
  if (home === undefined || builtInName(path) || !(await statIfAny(finder, `${home}pyvenv.cfg`))) return undefined;
  return isPythonProgram(name) || (!isBuiltIn(name) && (await finder.hasConsoleScript(name))) ? name : undefined;
}

export function isBuiltIn(name: string): boolean {
  return familyOf(name) !== undefined || isPythonProgram(name) || NODE_NAMES.includes(name);
}

/** What `python` is given in order to act as one of its programs. */
export function pythonArguments([name = "", ...args]: string[]): string[] {
  if (PYTHON_NAMES.includes(name)) return args;
  return isPythonProgram(name)
    ? ["-m", PYTHON_MODULES[name] as string, ...args]
    : ["-m", CONSOLE_SCRIPT, name, ...args];
}

export function builtInName(path: string): string | undefined {
  const slash = path.lastIndexOf("/");
  return slash > 0 && PROGRAM_FOLDERS.includes(path.slice(0, slash)) ? path.slice(slash + 1) : undefined;
}

async function interpreterOf(finder: Finder, path: string): Promise<string[]> {
  const [firstLine = ""] = decode(await finder.firstBytes(path, FIRST_LINE_BYTES)).split("\n");
  if (firstLine.includes("\0")) throw new SystemError("ENOEXEC", "Only scripts can be run, and no compiled programs");
  const [, program = "/bin/bash", argument] = /^#![ \t]*([^ \t]+)[ \t]*(.*?)[ \t]*$/s.exec(firstLine) ?? [];
  return argument ? [program, argument] : [program];
}
