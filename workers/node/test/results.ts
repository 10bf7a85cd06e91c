// What came of a test, as plain data that can pass between processes, and how Node's "spec" reporter shows it.

export interface Failure {
  /** Node's word for the cause, such as "testCodeFailure" or "subtestsFailed". */
  type: string;
  /** The error as `inspect` shows it. */
  shown?: string;
  /** Its message, code, stack and so on, under the names that TAP gives them. */
  facts: Record<string, unknown>;
}

export interface Result {
  kind: "suite" | "test";
  name: string;
  location?: string;
  durationMs: number;
  skip?: boolean | string;
  todo?: boolean | string;
  failure?: Failure;
  diagnostics: string[];
  children: Result[];
}

const CANCELLATIONS = ["cancelledByParent", "testTimeoutFailure", "testAborted"];

export const hasFailed = ({ failure, skip, todo }: Result): boolean => failure !== undefined && !skip && !todo;

/** Each comes after its children. */
export function everyResultIn(results: Result[]): Result[] {
  return results.flatMap((result) => [...everyResultIn(result.children), result]);
}

export function directiveOf({ skip, todo }: Result): [word: string, why: string] | undefined {
  const given = skip || todo;
  return given ? [skip ? "SKIP" : "TODO", given === true ? "" : given] : undefined;
}

const indented = (lines: string[]) => lines.map((line) => `  ${line}`);

export function specLines(result: Result): string[] {
  const { name, children, failure, skip, durationMs, diagnostics } = result;
  const [word, why] = directiveOf(result) ?? [];
  const sign = skip ? "﹣" : failure ? "✖" : "✔";
  return [
    ...(children.length > 0 ? [`▶ ${name}`, ...indented(children.flatMap(specLines))] : []),
    `${sign} ${name} (${durationMs.toFixed(1)}ms)${word ? ` # ${why || word}` : ""}`,
    ...indented(failure?.shown?.split("\n") ?? []),
    ...diagnostics.map((message) => `ℹ ${message}`),
  ];
}

function outcomeOf({ kind, skip, todo, failure }: Result): string {
  if (kind === "suite") return "suites";
  if (skip || todo) return skip ? "skipped" : "todo";
  return !failure ? "pass" : CANCELLATIONS.includes(failure.type) ? "cancelled" : "fail";
}

export function totalsOf(results: Result[], durationMs: number): string[] {
  const outcomes = everyResultIn(results).map(outcomeOf);
  const count = (outcome: string) => outcomes.filter((it) => it === outcome).length;
  return [
    `tests ${outcomes.length - count("suites")}`,
    ...["suites", "pass", "fail", "cancelled", "skipped", "todo"].map((it) => `${it} ${count(it)}`),
    `duration_ms ${durationMs.toFixed(1)}`,
  ];
}
