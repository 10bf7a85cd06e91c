import { readFile } from "node:fs/promises";
import { notebookLanguage, notebookPins, parseNotebook, pinRequirement } from "../notebook/index.js";
import { type Lock, providersOf } from "../packages/lock.js";
import { projectOf } from "../packages/modules.js";
import { messageOf } from "../protocol/errors.js";

/** What libraries import only once these are called. */
const LAZY_IMPORTS: [RegExp, string][] = [
  [/\b(to_excel|read_excel|ExcelWriter|ExcelFile)\b/, "openpyxl"],
  [/\b(to|read)_(parquet|feather)\b/, "pyarrow"],
  [/\.to_markdown\(/, "tabulate"],
  [/(?<!plt|matplotlib|mpl)\.style\b/, "jinja2"],
  [/\b(zoneinfo|tz_localize|tz_convert)\b/, "tzdata"],
];
const TAKES_VALUE =
  /^(-[rcif]|--(requirement|constraint|(extra-)?index-url|find-links|progress-bar|root-user-action))$/;

/** The lines that give a notebook its packages: its pins, its `%pip install` lines, and what its imports would fetch. */
export async function notebookNeeds(path: string, lock: Lock): Promise<string[]> {
  const notebook = await readFile(path, "utf8")
    .then(parseNotebook)
    .catch((cause) => Promise.reject(new Error(`${path}: ${messageOf(cause)}`)));
  if (notebookLanguage(notebook) !== "python") return [];
  const code = notebook.cells.flatMap((cell) => (cell.cell_type === "code" ? cell.source : [])).join("\n");
  const pins = notebookPins(notebook).map(pinRequirement);
  return [...new Set([...pins, ...installsIn(code, path), ...importNeeds(code, lock)])];
}

/** The projects that Python code would fetch by importing them. */
export function importNeeds(code: string, lock: Lock): string[] {
  const providers = providersOf(lock);
  const modules = [...importsIn(code), ...LAZY_IMPORTS.flatMap(([sign, module]) => (sign.test(code) ? module : []))];
  // The rest are of the standard library, or the notebook's own.
  return modules.flatMap((module) => providers.get(module) ?? projectOf(module) ?? []);
}

function importsIn(code: string): string[] {
  const statements = code.matchAll(/(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([^#;\n]+))/gm);
  return [...statements].flatMap(
    ([, from, list = ""]) => from ?? list.split(",").map((it) => it.trim().replace(/\W.*/, "")),
  );
}

function installsIn(code: string, notebookPath: string): string[] {
  const beside = (path: string) => (URL.canParse(path) ? path : notebookPath.replace(/[^/\\]*$/, "") + path);
  const commands = code.replaceAll("\\\n", " ").matchAll(/^[ \t]*[%!]?(?:\S+ -m )?pip3? (?:-\S+ )*install ([^#\n]+)/gm);
  return [...commands].flatMap(([, rest = ""]) => {
    const words = [...rest.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map((it) => it[1] ?? it[2] ?? it[3] ?? "");
    const end = words.findIndex((word) => /^(\d?>|[|&;])/.test(word));
    return words.slice(0, end < 0 ? undefined : end).flatMap((word, place) => {
      const option = words[place - 1] ?? "";
      if (/^(-r|--requirement)$/.test(option)) return `-r ${beside(word)}`;
      if (word.startsWith("-") || TAKES_VALUE.test(option) || /[{$]/.test(word)) return [];
      return word.endsWith(".whl") ? beside(word) : word;
    });
  });
}
