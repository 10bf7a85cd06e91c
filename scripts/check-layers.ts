// Fails when an import in src or workers points up the layers. Biome's noImportCycles finds the circles.

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { parseSync, Visitor } from "rolldown/utils";

/** The folders and files of src, from top to bottom. Each may import only from lower rows. */
const LAYERS = [
  "cli",
  "app embed",
  "element agents mcp",
  "index.ts",
  "remote",
  "api",
  "sessions tools",
  "functions",
  "routing",
  "context folders",
  "archive",
  "learning carrying",
  "kernel health",
  "packages",
  "isolation storage tabs render notebook",
  "languages.ts outputs",
  "protocol async",
].map((row) => row.split(" "));

/** These are built on the public API. Beside the package's exports, each may import only the parts and files named here. */
const ENTRY_POINTS: Record<string, string[]> = {
  app: [
    "async",
    "outputs/answers.ts",
    "protocol/advice.ts",
    "protocol/digest.ts",
    "protocol/errors.ts",
    "protocol/folders.ts",
    "protocol/languages.ts",
    "protocol/pictures.ts",
    "protocol/site-settings.ts",
    "render/local-files.ts",
  ],
  element: ["protocol", "async", "remote", "api", "packages", "render", "outputs"],
  agents: ["protocol", "async", "tools"],
  mcp: ["protocol", "async", "tools"],
  cli: ["protocol", "async", "packages", "app"],
};

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const publicFiles = Object.keys(exports).map((name) => posix.join("src", name, "index.ts"));

const rowOf = (part: string) => LAYERS.findIndex((row) => row.includes(part));
const partOf = (path: string) => /^src\/([^/]+)/.exec(path)?.[1];

/** Why `file` may not import `target`, or undefined if it may. */
function objection(file: string, target: string): string | undefined {
  const [from, to] = [partOf(file), partOf(target)];
  if (!from) return to && to !== "protocol" ? "of src, workers may import only protocol" : undefined;
  if (target.startsWith("workers/")) return "src may not import the workers' source";
  if (!to || to === from || rowOf(from) < 0 || rowOf(to) < 0) return;
  if (rowOf(to) <= rowOf(from)) return `${to} is not below ${from}`;
  const isListed = ENTRY_POINTS[from]?.some((it) => it === to || `src/${it}` === target) ?? true;
  const isPrivate = !isListed && !publicFiles.includes(target);
  return isPrivate ? `${from} must use the public API` : undefined;
}

/** The project's file that a specifier names, or undefined for a dependency. */
function resolve(file: string, specifier: string): string | undefined {
  if (/^sandtab(\/|$)/.test(specifier)) return posix.join(specifier.replace("sandtab", "src"), "index.ts");
  if (specifier.startsWith(".")) return posix.join(posix.dirname(file), specifier).replace(/\.js$/, ".ts");
}

function problemsOf(file: string): string[] {
  const problems: string[] = [];
  const check = (specifier: unknown, judge = objection) => {
    const target = typeof specifier === "string" && resolve(file, specifier);
    const reason = target && judge(file, target);
    if (reason) problems.push(`${file} imports ${target}: ${reason}`);
  };
  new Visitor({
    ImportDeclaration: ({ source }) => check(source.value),
    ExportAllDeclaration: ({ source }) => check(source.value),
    ExportNamedDeclaration: ({ source }) => check(source?.value),
    ImportExpression({ source }) {
      if (source.type === "Literal") check(source.value);
      if (source.type === "TemplateLiteral") check(source.quasis[0]?.value.raw);
    },
    TSImportType: ({ source }) => check(source.value, () => "use `import type`, so that Biome can see a circle"),
  }).visit(parseSync(file, readFileSync(file, "utf8")).program);
  return problems;
}

const files = ["src", "workers"]
  .flatMap((top) => readdirSync(top, { recursive: true, encoding: "utf8" }).map((path) => `${top}/${path}`))
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => /(?<!\.d)\.tsx?$/.test(path));
const unlisted = [...new Set(files.flatMap((file) => partOf(file) ?? []))].filter((part) => rowOf(part) < 0);
const problems = [
  ...unlisted.map((part) => `src/${part} has no row in LAYERS, in scripts/check-layers.ts`),
  ...files.flatMap(problemsOf),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
