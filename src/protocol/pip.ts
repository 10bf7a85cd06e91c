// The one reader of pip's command line. The guest's pip, requirements files and `sandtab vendor` all go by it.

/** Each long name, with "=" after one that takes a value. */
const HEEDED = `constraint= editable= extra-index-url= format= hash= index-url= no-deps pre requirement= upgrade
  version`.split(/\s+/);
/** None of these changes what is installed here. */
const IGNORED = `break-system-packages disable-pip-version-check force-reinstall ignore-installed no-build-isolation
  no-cache-dir no-color no-input no-warn-script-location only-binary= prefer-binary progress-bar= quiet require-hashes
  root-user-action= trusted-host= use-feature= use-pep517 user verbose yes`.split(/\s+/);
const OPTIONS = [...HEEDED, ...IGNORED];
const SHORT: Record<string, string> = {
  c: "constraint=",
  e: "editable=",
  i: "index-url=",
  q: "quiet",
  r: "requirement=",
  U: "upgrade",
  v: "verbose",
  V: "version",
  y: "yes",
};

export interface PipArguments {
  /** All that is no option, in order. */
  words: string[];
  /** Those that matter here, by their long names, as in `["--requirement", "a.txt"]` and `["--pre", ""]`. */
  options: [name: string, value: string][];
  isQuiet: boolean;
  /** Why the arguments are refused. Nothing after the fault was read. */
  problem?: string;
}

export function readPipArguments(argv: string[]): PipArguments {
  const read: PipArguments = { words: [], options: [], isQuiet: false };
  const rest = argv.toReversed();
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (word === "--") return { ...read, words: [...read.words, ...rest.reverse()] };
    const [, long, assigned, letter, joined] = word.match(/^-(?:-([^=]*)(?:=(.*))?|(.)(.+)?)$/s) ?? [];
    if (long === undefined && letter === undefined) {
      read.words.push(word);
      continue;
    }
    const written = letter ? `-${letter}` : `--${long}`;
    const option = letter ? SHORT[letter] : findLong(long as string);
    if (!option) return { ...read, problem: `the option ${written} is unavailable in Sandtab` };
    const takesValue = option.endsWith("=");
    const value = takesValue ? (assigned ?? joined ?? rest.pop()) : assigned;
    if (takesValue ? !value : value !== undefined) {
      return { ...read, problem: `the option ${written} takes ${takesValue ? "a" : "no"} value` };
    }
    if (joined && !takesValue) rest.push(`-${joined}`);
    if (option === "quiet") read.isQuiet = true;
    if (HEEDED.includes(option)) read.options.push([`--${option.replace("=", "")}`, value ?? ""]);
  }
  return read;
}

/** As in pip, the start of a name will do if no other begins so. */
function findLong(start: string): string | undefined {
  const fitting = OPTIONS.filter((option) => option.startsWith(start));
  return fitting.length === 1 ? fitting[0] : fitting.find((option) => option.replace("=", "") === start);
}

/** A line of a requirements file, in which neither a requirement nor an option's value needs quotes round its spaces. */
export function readPipLine(line: string): PipArguments {
  const parts = line.trim().split(/\s(?=--[a-z])/);
  return readPipArguments(
    parts.flatMap((part) => {
      const [, option, value] = part.trim().match(/^(-[^\s=]+)[\s=]+(.*)$/s) ?? [];
      return option && value ? [option, value.replace(/^(["'])(.*)\1$/, "$2")] : part.trim();
    }),
  );
}

/** Sources in a folder or a `.tar.gz` file, which must be built before they can be installed. */
export interface LocalProject {
  line: string;
  location: string;
  /** As they were written, with their brackets. */
  extras: string;
  isEditable: boolean;
}

/** As in pip, a bare name is a package's even if there is a folder of that name, except after `-e`. */
export function readProject(line: string): LocalProject | undefined {
  const { words, options } = readPipLine(line);
  const editable = options.find(([option]) => option === "--editable")?.[1];
  const written = editable ?? words[0] ?? "";
  const [, namedExtras, url] = written.match(/^[\w.-]+\s*(\[[^\]]*\])?\s*@\s*(file:.*)$/s) ?? [];
  const [, place = "", extras = namedExtras ?? ""] = (url ?? written).match(/^(.*?)(\[[^[\]]*\])?$/s) ?? [];
  const isUrl = place.startsWith("file:");
  const location = isUrl ? unescapePath(place.replace(/^file:(\/\/)?|#.*/gs, "")) : place;
  const isPath = isUrl || editable !== undefined || /^\.|^[^@;]*\/|^[^@;]*\.tar\.gz$/.test(place);
  if (!isPath || /\.whl($|[?#])/.test(location) || /^([\w.-]+\s*@\s*)?[\w+]+:/.test(location)) return undefined;
  return { line, location, extras, isEditable: editable !== undefined };
}

function unescapePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
/** A shell's word, but that `name>=1` needs no quotes. */
const WORD = new RegExp(
  String.raw`\s*(?!#|\d>)((?:${QUOTED.source}|[^\s|;&<>'"\\]|(?<=[\w,\]])[<>](?=[=\d]))+)`,
  "gsy",
);
const PLAIN_END = /^((?:\s*(?:2>&1|[12&]?>\s*\/dev\/null))*)\s*(?:#.*)?$/;

/** Splits what follows `pip` in a notebook's line, as far as the first pipe, redirection or comment. */
export function splitPipCommand(text: string): { argv: string[]; needsShell: boolean; discardsOutput: boolean } {
  const found = [...text.matchAll(WORD)];
  const words = found.map(([, word = ""]) => word);
  const end = text.slice(found.reduce((length, [whole]) => length + whole.length, 0)).match(PLAIN_END);
  return {
    argv: words.map(unquote),
    needsShell: !end || words.some(isExpanded),
    discardsOutput: /(?<!2)>\s*\/dev\/null/.test(end?.[1] ?? ""),
  };
}

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, escaped, single, double) => escaped ?? single ?? double.replace(/\\([$`"\\])/g, "$1"),
  );
}

/** Whether it has a variable, a command or a pattern. The star in `name==1.*` is none. */
function isExpanded(word: string): boolean {
  const active = word.replace(QUOTED, (_, _escaped, _single, double = "") => double.replaceAll("*", ""));
  return /[$`]|(?<!\d\.)\*/.test(active);
}
