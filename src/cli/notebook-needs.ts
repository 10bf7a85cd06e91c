import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { notebookLanguage, notebookPins, parseNotebook, pinRequirement } from "../notebook/index.js";
import { type Lock, providersOf } from "../packages/lock.js";
import { projectOf } from "../packages/modules.js";
import { messageOf } from "../protocol/errors.js";
import { isNpmSpec } from "../protocol/npm.js";
import { readPipArguments, readProject, splitPipCommand } from "../protocol/pip.js";

/** What libraries import only once these are used. */
const LAZY_IMPORTS: [RegExp, string][] = [
  [/\b(to_excel|read_excel|ExcelWriter|ExcelFile)\b/, "openpyxl"],
  [/\b(to|read)_(parquet|feather)\b/, "pyarrow"],
  [/\.to_markdown\(/, "tabulate"],
  [/(?<!plt|matplotlib|mpl)\.style\b/, "jinja2"],
  [/\b(zoneinfo|tz_localize|tz_convert)\b/, "tzdata"],
  [/\bplotly(\.| import )(express|figure_factory)\b/, "numpy"],
  [/\bopenpyxl\.drawing\b/, "PIL"],
  [/\btqdm\.notebook\b/, "ipywidgets"],
];

/** The lines that give a notebook its packages: its pins, its `%pip install` lines, and what its imports would fetch. */
export async function notebookNeeds(path: string, lock: Lock): Promise<string[]> {
  const { notebook, code } = await readNotebook(path);
  if (notebookLanguage(notebook) !== "python") return [];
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

/** Takes out of the command's arguments what is npm's: specs, and the needs of JavaScript and TypeScript notebooks. */
export async function sortByLanguage(entries: string[]): Promise<{ specs: string[]; wanted: string[] }> {
  const [specs, wanted]: [string[], string[]] = [[], []];
  for (const entry of entries) {
    const { notebook, code = "" } = entry.endsWith(".ipynb") ? await readNotebook(entry) : {};
    if (notebook && notebookLanguage(notebook) !== "python") {
      const pins = notebookPins(notebook);
      const unpinned = npmImportsIn(code).filter((spec) => !pins.some(({ name }) => name === spec));
      specs.push(...unpinned, ...pins.map(pinRequirement));
    } else (!notebook && isNpmSpec(entry) ? specs : wanted).push(entry);
  }
  return { specs: [...new Set(specs)], wanted };
}

async function readNotebook(path: string) {
  const notebook = await readFile(path, "utf8")
    .then(parseNotebook)
    .catch((cause) => Promise.reject(new Error(`${path}: ${messageOf(cause)}`)));
  return {
    notebook,
    code: notebook.cells.flatMap((cell) => (cell.cell_type === "code" ? cell.source : [])).join("\n"),
  };
}

function npmImportsIn(code: string): string[] {
  const uses = code
    .replace(/^\s*(\/\/.*|import type .*)/gm, "")
    .matchAll(
      /(?:\b(?:import|export)\b[\w\s$,*{}]*?|\b(?:import|require)\s*\(\s*)["'](?:npm:)?((?:@[\w.-]+\/)?\w[\w.-]*(?:@[^"'/]+)?)["'/]/g,
    );
  return [...uses].flatMap(([, spec = ""]) => (spec === "sandtab" || isBuiltin(spec) ? [] : spec));
}

function importsIn(code: string): string[] {
  const statements = code.matchAll(/(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([^#;\n]+))/gm);
  return [...statements].flatMap(
    ([, from, list = ""]) => from ?? list.split(",").map((it) => it.trim().replace(/\W.*/, "")),
  );
}

function installsIn(code: string, notebookPath: string): string[] {
  const beside = (path: string) => (URL.canParse(path) ? path : notebookPath.replace(/[^/\\]*$/, "") + path);
  const commands = code.replaceAll("\\\n", " ").matchAll(/^[ \t]*[%!]?(?:\S+ -m )?pip3? (.+)/gm);
  // What is filled in as the cell runs cannot be known here.
  const isKnown = (word: string) => !/[{$`]/.test(word);
  return [...commands].flatMap(([, text = ""]) => {
    const { words, options, problem } = readPipArguments(splitPipCommand(text).argv);
    if (problem || words.shift() !== "install") return [];
    const files = options.flatMap(([option, path]) => (option === "--requirement" ? path : []));
    return [
      ...words
        .filter((word) => isKnown(word) && word !== "pip" && !readProject(word))
        .map((word) => (word.endsWith(".whl") ? beside(word) : word)),
      ...files.filter(isKnown).map((path) => `-r ${beside(path)}`),
    ];
  });
}
