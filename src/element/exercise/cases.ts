// Judges a program by what it prints for a given input.

import type { Context, RunResult } from "../../protocol/api.js";
import { say } from "../../render/words.js";
import type { Verdict } from "../events.js";
import type { CellMarkup } from "../markup.js";
import echo from "./guest/echo.py?raw";
import { defineModule, runIfAwake } from "./python-module.js";
import { failed, verdictOnAnswer } from "./verdicts.js";

export type Case = CellMarkup["cases"][number];

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are a terminal's styles
/** A prompt and its answer, as echo.py prints them. */
const EXCHANGE = /\x1b\[2m((?:(?!\x1b\[2m).)*?)\x1b\[22;1m([^\n]*?)\x1b\[22m\n/gs;
const STYLE = /\x1b\[[\d;]*[A-Za-z]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: as above

const MOST_QUOTED_CHARS = 200;

const linesOf = (input = "") => (input === "" ? [] : input.replace(/\n$/, "").split("\n"));

/** Runs the answer on a case's input. */
export async function withCase(
  { context, markup, run }: { context: Context; markup: CellMarkup; run(stdin: string[]): Promise<RunResult> },
  { input }: Case,
): Promise<RunResult> {
  if (markup.language !== "python") return run(linesOf(input));
  await context.run(`${defineModule("__echo__", echo)}__echo__.begin()`);
  try {
    return await run(linesOf(input));
  } finally {
    await runIfAwake(context, "__echo__.end()");
  }
}

/** What the code itself printed, prompts included. */
export function printedIn(stdout: string): string {
  return stdout.replace(EXCHANGE, "$1");
}

/** Undefined if the run gave what the case expects. */
export function verdictOnCase({ input, output }: Case, result: RunResult): Verdict | undefined {
  const typed = linesOf(input).map(quote).join(", ");
  const fail = (problem: string) =>
    failed(typed ? `${say("The input was {input}.", { input: typed })} ${problem}` : problem);
  if (result.error?.name === "EOFError") return fail(say("Your code asked for more input than that."));
  if (!result.success) return fail(verdictOnAnswer(result).message);
  if (output === undefined) return;

  // The teacher may have left the prompts out, or pasted the output from a pipe or from a terminal.
  const expected = tidy(output);
  const readings = ["", "$1", "$1$2\n"].map((form) => tidy(result.stdout.replace(EXCHANGE, form)));
  const places = readings.map((lines) => firstDifference(lines, expected));
  if (places.includes(Number.POSITIVE_INFINITY)) return;
  const index = Math.max(...places);
  const [got, wanted] = [readings[places.indexOf(index)]?.[index], expected[index]].map((it) =>
    it === undefined ? it : quote(it),
  );
  if (!got) return fail(say("Your output ended where {expected} was expected.", { expected: wanted }));
  if (!wanted) return fail(say("Your code also printed {got}, which was not expected.", { got }));
  return fail(say("Your code printed {got}, but {expected} was expected.", { got, expected: wanted }));
}

/** Spaces at the end of a line, and blank lines at the very start and end, cannot be seen and so do not count. */
function tidy(text: string): string[] {
  const lines = text
    .replace(STYLE, "")
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.trimEnd());
  const first = lines.findIndex(Boolean);
  return first < 0 ? [] : lines.slice(first);
}

function firstDifference(a: string[], b: string[]): number {
  const index = (a.length > b.length ? a : b).findIndex((_, at) => a[at] !== b[at]);
  return index < 0 ? Number.POSITIVE_INFINITY : index;
}

function quote(line: string): string {
  return `“${line.length > MOST_QUOTED_CHARS ? `${line.slice(0, MOST_QUOTED_CHARS)}…` : line}”`;
}
