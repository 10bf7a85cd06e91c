// The programs that exist. They are listed here so that asking for any other fails without downloading the shell.

const words = (text: string) => text.trim().split(/\s+/);

/** Those that just-bash implements. */
export const SHELL_PROGRAMS = words(`
  alias awk base64 basename bash cat chmod clear column comm cp cut date diff dirname du echo egrep env expand expr
  false fgrep file find fold grep gunzip gzip head help history hostname join jq ln ls md5sum mkdir mktemp mv nl od paste
  printenv printf pwd readlink rev rg rm rmdir sed seq sh sha1sum sha256sum sleep sort split stat strings tac tail tee
  time timeout touch tr tree true unalias unexpand uniq wc which whoami xargs yes zcat
`);

/** Those that the shell has besides. */
export const SHELL_EXTRAS = words("curl nproc realpath shuf uname wget test [");

/** Each is short for `python -m` and its module. */
export const PYTHON_PROGRAMS: Record<string, string> = {
  pip: "pip",
  pip3: "pip",
  pytest: "pytest",
  tar: "_sandtab.processes.programs.tar",
  unzip: "_sandtab.processes.programs.unzip",
  zip: "_sandtab.processes.programs.zip",
};

/** The module that runs a package's command, such as `black`, whose name is its first argument. */
export const CONSOLE_SCRIPT = "_sandtab.processes.programs.console_script";

export const PYTHON_NAMES = words("python python3 python3.14");

/** Gives a program's name without the folder in which a desktop would have it. */
export function programName(path: string): string {
  return path.replace(/^(\/usr(\/local)?)?\/bin\//, "");
}

export function isPythonScript(text: string): boolean {
  return /^#!.*\bpython/.test(text);
}

export function isBuiltInProgram(path: string): boolean {
  return [...SHELL_PROGRAMS, ...SHELL_EXTRAS, ...PYTHON_NAMES, ...Object.keys(PYTHON_PROGRAMS)].includes(
    programName(path),
  );
}
