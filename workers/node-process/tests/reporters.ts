// What Node's reporters print.

import paths from "node:path";
import { process } from "../../node/lifetime.js";
import { directiveOf, everyResultIn, hasFailed, type Result, specLines, totalsOf } from "../../node/test/results.js";

export interface Reporter {
  /** For each test at the top. */
  add(result: Result): void;
  /** A line that a test file printed. */
  print(line: string): void;
  end(): void;
}

interface Style {
  start?: string;
  add(result: Result, number: number): string;
  print(line: string): string;
  end(results: Result[], totals: string[]): string;
}

const text = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
const indented = (lines: string[], by: number) => lines.map((line) => " ".repeat(by) + line);
const escaped = (name: string) => name.replace(/[\\#]/g, "\\$&").replaceAll("\n", "\\n");

function tapLines(result: Result, number: number): string[] {
  const { kind, name, children, failure, durationMs, location, diagnostics } = result;
  const facts = {
    duration_ms: Number(durationMs.toFixed(3)),
    ...(kind === "suite" && { type: "suite" }),
    ...(failure && { location, failureType: failure.type, ...failure.facts }),
  };
  const [word, why] = directiveOf(result) ?? [];
  const nested = children.flatMap((child, index) => tapLines(child, index + 1));
  return [
    `# Subtest: ${escaped(name)}`,
    ...(children.length > 0 ? indented([...nested, `1..${children.length}`], 4) : []),
    `${failure ? "not ok" : "ok"} ${number} - ${escaped(name)}${word ? ` # ${word}` : ""}${why ? ` ${escaped(why)}` : ""}`,
    ...indented(["---", ...yamlLines(facts), "..."], 2),
    ...diagnostics.map((message) => `# ${escaped(message)}`),
  ];
}

function yamlLines(facts: object): string[] {
  return Object.entries(facts).flatMap(([key, value]) => {
    if (value === undefined) return [];
    if (value === null) return `${key}: ~`;
    if (typeof value === "object") return [`${key}:`, ...indented(yamlLines(value), 2)];
    if (typeof value !== "string") return `${key}: ${value}`;
    if (value.includes("\n") || key === "stack") return [`${key}: |-`, ...indented(value.split("\n"), 2)];
    return value.includes("'") ? `${key}: ${JSON.stringify(value)}` : `${key}: '${value}'`;
  });
}

/** Those that failed by their own doing, each alone. */
function failuresIn(results: Result[]): Result[] {
  const failed = everyResultIn(results).filter((it) => hasFailed(it) && it.failure?.type !== "subtestsFailed");
  return failed.map((it) => ({ ...it, children: [], diagnostics: [] }));
}

const STYLES: Record<string, Style> = {
  tap: {
    start: "TAP version 13\n",
    add: (result, number) => text(tapLines(result, number)),
    print: (line) => (line ? `# ${escaped(line)}\n` : ""),
    end: (results, totals) => text([`1..${results.length}`, ...totals.map((it) => `# ${it}`)]),
  },
  spec: {
    add: (result) => text(specLines(result)),
    print: (line) => `${line}\n`,
    end(results, totals) {
      const placeOf = ({ location = "" }: Result) => `test at ${paths.relative(process.cwd(), location)}`;
      const failures = failuresIn(results).flatMap((it) => ["", placeOf(it), ...specLines(it)]);
      return text([
        ...totals.map((it) => `ℹ ${it}`),
        ...(failures.length > 0 ? ["", "✖ failing tests:", ...failures] : []),
      ]);
    },
  },
  dot: {
    add: (result) =>
      everyResultIn([result])
        .map((it) => (it.failure ? "X" : "."))
        .join(""),
    print: () => "",
    end(results) {
      const failures = failuresIn(results).flatMap(specLines);
      return text(["", ...(failures.length > 0 ? ["", "Failed tests:", "", ...failures] : [])]);
    },
  },
};

function reporterIn(style: Style, write: (text: string) => unknown): Reporter {
  const results: Result[] = [];
  const started = performance.now();
  let start = style.start ?? "";
  function send(more: string): void {
    write(start + more);
    start = "";
  }
  return {
    add: (result) => send(style.add(result, results.push(result))),
    print: (line) => send(style.print(line)),
    end: () => send(style.end(results, totalsOf(results, performance.now() - started))),
  };
}

export const REPORTERS = Object.fromEntries(
  Object.entries(STYLES).map(([name, style]) => [name, (write: (text: string) => unknown) => reporterIn(style, write)]),
);
