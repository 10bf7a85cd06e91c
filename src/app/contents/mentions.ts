// A run sees the files that are there when it starts, so what it may read has to be told from its text. A guess that
// is too wide costs a download, and one that is too narrow costs an answer, so these lean wide.

import { baseName, folderOf, isNotebookPath, isWithin } from "../notebook/names.js";

const MODULE = /\.(py|[cm]?js|ts|sh)$/i;
const LEAVES_FOLDER = /(?<!\.)\.\.(?!\.)|\b(chdir|cd|parents?|dirname|pardir)\b|["'`]\/\w/;
/** Looks into the working folder without naming a file, or asks whether a computed name exists. */
const LOOKS_AROUND = [
  /\b(listdir|scandir|iterdir|exists|isfile|is_file)\((?!\s*["'](\w|\.\.\/\w))/,
  /\bi?glob\((?!\s*f?["'][\w./]*\w\/)|^\s*!.*\*(?![\w*]*\.\w)/m,
  /(^\s*[!%]?|["']|[|;&]\s*)(ls|ll)(["']|\s*$|\s+[^\s=(])/m,
];
/** The same for all the folders below it. */
const LOOKS_BELOW = [
  /\b(walk|files\.list|copytree|make_archive)\((?!\s*["']\w)|\brglob\(|["' /][\w*-]*\*\/[\w*]/,
  /(^\s*!|["'])(find \.|tree\b|du\b|grep -\w*r|ls -\w*R)/m,
];

/** The files among `paths` that `code` could mean, when it runs in `folder`. */
export function mentionedFiles(code: string, folder: string, paths: string[]): string[] {
  const isBelow = (path: string) => folder === "" || isWithin(path, folder);
  const reachable = LEAVES_FOLDER.test(code) ? paths : paths.filter(isBelow);
  const named = reachable.filter((path) => code.includes(baseName(path)) && namePattern(path).test(code));
  // What is left once whole names are taken out is what the code builds other names from.
  const rest = named.reduce((text, path) => text.replace(namePattern(path), "_"), code);
  const looksUp = /["' ]\.\.\/?(["'*]|\s*$)|\.parent\b/m.test(rest);
  const isLookedInto = (other: string) => other === folder || (looksUp && other === folderOf(folder));
  const looksAround = LOOKS_AROUND.some((sign) => sign.test(rest));
  const looksBelow = LOOKS_BELOW.some((sign) => sign.test(rest));
  const has = (part: string, pattern: (part: string) => string) =>
    rest.includes(part) && new RegExp(pattern(escaped(part)), "m").test(rest);
  // A shapefile's parts are read by way of the one that is named.
  const stems = new Set(named.filter((path) => !isNotebookPath(path)).map(withoutEnding));

  const meant = reachable.filter((path) => {
    const ending = path.slice(withoutEnding(path).length);
    const parts = withoutEnding(path).split("/");
    return (
      (stems.has(withoutEnding(path)) && !isNotebookPath(path)) ||
      parts.some((part) => has(part, partOfPath)) ||
      (isLookedInto(folderOf(path)) && (looksAround || (ending !== "" && has(ending, computedName)))) ||
      looksBelow
    );
  });
  return [...new Set([...named, ...meant, ...importedFiles(code, paths)])];
}

/** Whether the code asks which files there are. If one is missing, it then gives a wrong answer and no error. */
export function listsFiles(code: string): boolean {
  return [...LOOKS_AROUND, ...LOOKS_BELOW].some((sign) => sign.test(code));
}

/** The files among `paths` that `code` may run, and whose own mentions so count too. */
export function filesRunBy(code: string, paths: string[]): string[] {
  const isRun = (path: string) => MODULE.test(path) || isNotebookPath(path) || /requirements[^/]*\.txt$/.test(path);
  return [...importedFiles(code, paths), ...paths.filter((path) => isRun(path) && code.includes(baseName(path)))];
}

/** Modules of an imported name, and those of a package of that name. */
function importedFiles(code: string, paths: string[]): string[] {
  const lines = code.match(/\b(import|from [\w.]+ import|import_module|load_ext|python3? -m)\b.*/g) ?? [];
  const names = new Set(lines.join(" ").match(/[\p{L}\p{N}_]+/gu));
  const isImported = (part: string) => names.has(part);
  return paths.filter((path) => MODULE.test(path) && withoutEnding(path).split("/").some(isImported));
}

/** A file's name, with as many of its folders as stand before it. */
function namePattern(path: string): RegExp {
  const parts = path.split("/").map(escaped);
  return new RegExp(`(?<![\\w-])${parts.reduce((folders, name) => `(?:${folders}/)?${name}`)}(?![\\w-])`, "g");
}

/** As in `"data"`, `"../data/" + name` and `!wc -l data`. */
function partOfPath(name: string): string {
  return `["'\`/]${name}["'\`/]|[\\s=]${name}/|^\\s*[!%].*\\s${name}(\\s|$)`;
}

/** As in `*.csv`, `f"{year}.csv"`, `"%d.csv"` and `name + ".csv"`. */
function computedName(ending: string): string {
  return `([*?}\\]][\\w-]*|["'\`]|\\+ *["'\`][\\w-]*|%\\d*[sd][\\w-]*)${ending}\\b`;
}

function withoutEnding(path: string): string {
  return path.replace(/(?<=[^/])\.[^./]+$/, "");
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
