import { SystemError } from "../../system/calls.js";
import {
  CONSOLE_SCRIPT,
  isPythonScript,
  PYTHON_NAMES,
  PYTHON_PROGRAMS,
  programName,
  SHELL_EXTRAS,
  SHELL_PROGRAMS,
} from "../../system/programs.js";
import { hasConsoleScript } from "../files/wheels.js";
import type { FileSystem } from "../pyodide/file-system.js";
import { fileCalls } from "./file-calls.js";

const ANY_EXECUTE = 0o111;

/** What runs a command, and the arguments for it. Those of Python and pip leave out the program's name. */
export interface Program {
  runner: "python" | "pip" | "shell";
  argv: string[];
}

/** Throws as `exec` would for a program that is missing or may not be run. */
export function resolveProgram(files: FileSystem, [path = "", ...args]: string[], cwd: string): Program {
  const name = programName(path);
  if (Object.hasOwn(PYTHON_PROGRAMS, name)) return python(["-m", PYTHON_PROGRAMS[name] as string, ...args]);
  if (PYTHON_NAMES.includes(name)) return python(args);
  if (SHELL_PROGRAMS.includes(name) || SHELL_EXTRAS.includes(name)) return { runner: "shell", argv: [name, ...args] };
  if (hasConsoleScript(files, name)) return python(["-m", CONSOLE_SCRIPT, name, ...args]);
  if (!name.includes("/")) throw new SystemError("ENOENT");

  const { stat, readFile } = fileCalls(files);
  const file = path.startsWith("/") ? path : `${cwd}/${path}`;
  if ((stat(file, true).mode & ANY_EXECUTE) === 0) throw new SystemError("EACCES");
  const [firstLine = ""] = new TextDecoder().decode(readFile(file).subarray(0, 200)).split("\n");
  if (isPythonScript(firstLine)) return python([path, ...args]);
  if (/^#!.*\b(ba)?sh\b/.test(firstLine)) return { runner: "shell", argv: ["bash", path, ...args] };
  throw new SystemError("ENOEXEC", "Only scripts for Python and the shell can be run");
}

/** What pip installs must reach the context itself, so it runs there. */
function python(argv: string[]): Program {
  return argv[0] === "-m" && argv[1] === "pip" ? { runner: "pip", argv: argv.slice(2) } : { runner: "python", argv };
}
