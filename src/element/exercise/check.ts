import type { Context, RunResult } from "../../protocol/api.js";
import type { Verdict } from "../events.js";
import type { CellMarkup } from "../markup.js";
import { type Case, printedIn, verdictOnCase, withCase } from "./cases.js";
import judge from "./guest/judge.py?raw";
import rewriter from "./guest/rewrite.py?raw";
import { defineModule, emit, runIfAwake } from "./python-module.js";
import { correct, verdictOnAnswer, verdictOnCheck } from "./verdicts.js";

/** A static import, which may not stand in a block. */
const IMPORT = /^import\b[^(.;'"]*(["']).+?\1;?/gm;

/** What a JavaScript check has for `assert`, unless it imports or declares its own. */
const ASSERT = `(condition, message = "") => {
  if (!condition) throw Object.assign(new Error(message), { name: "AssertionError" });
}`;

const REAL_EXIT = 'process[Symbol.for("sandtab.exit")]';

type Judged = { result: RunResult; verdict: Verdict };

export interface Attempt {
  context: Context;
  markup: CellMarkup;
  code: string;
  signal: AbortSignal;
  /** Runs the answer where the reader sees it. With `stdin`, nobody is asked for input. */
  run(stdin?: string[]): Promise<RunResult>;
}

/** Runs an answer, once for each of its cases, and then the check. It stops at the first failure. */
export async function judgeAttempt(attempt: Attempt): Promise<Judged> {
  if (attempt.markup.language !== "python") return judgeCases(attempt);
  // A turtle that crawls would use up the time limit, and one that waits for keys would never be judged.
  await attempt.context.run('__import__("os").environ["SANDTAB_TURTLE"] = "instant"');
  try {
    return await judgeCases(attempt);
  } finally {
    await runIfAwake(attempt.context, '__import__("os").environ.pop("SANDTAB_TURTLE", None);');
  }
}

async function judgeCases(attempt: Attempt): Promise<Judged> {
  const { cases } = attempt.markup;
  for (let index = 0; ; index++) {
    const given = cases[index];
    const result = await (given ? withCase(attempt, given) : attempt.run());
    const verdict =
      (given && verdictOnCase(given, result)) ??
      (result.success ? await check(attempt, result, given) : verdictOnAnswer(result));
    if (!verdict.passed || index >= cases.length - 1) return { result, verdict };
  }
}

/** The check runs straight after its answer, in the same context. Nothing that it prints is shown. */
function check(attempt: Attempt, answer: RunResult, given?: Case): Promise<Verdict> | Verdict {
  if (!attempt.markup.check) return correct();
  const variables = { _code: attempt.code, _input: given?.input ?? "", _output: printedIn(answer.stdout) };
  return (attempt.markup.language === "python" ? checkPython : checkJavaScript)(attempt, variables, answer);
}

async function checkPython({ context, markup, signal }: Attempt, variables: object, answer: RunResult) {
  const [source, starter, given] = [markup.check, markup.source, variables].map((it) => JSON.stringify(it));
  const begun = await context.run(
    defineModule("__rewriter__", rewriter) +
      defineModule("__judge__", judge) +
      emit(`__judge__.begin(*__rewriter__.rewrite(${source}), ${starter}, ${given}, ${answer.executionCount})`),
  );
  if (!begun.success) return verdictOnCheck(begun);
  const result = await context.run(begun.stderr, { signal, timeoutMs: markup.timeoutMs });
  const ended = await runIfAwake(context, emit(`__judge__.end(${result.success ? "False" : "True"})`));
  if (result.success && !ended?.success) return verdictOnCheck(ended ?? { ...result, success: false });
  return verdictOnCheck(result, ended?.success ? JSON.parse(ended.stderr) : undefined);
}

async function checkJavaScript({ context, markup: { check, timeoutMs }, code, signal }: Attempt, variables: object) {
  const imports = check.match(IMPORT)?.join("\n") ?? "";
  const assert = /\bassert\b[^"']*\bfrom\b/.test(imports) ? "" : `, assert = ${ASSERT}`;
  const given = `{ ${Object.keys(variables)} } = ${JSON.stringify(variables)}, _result = globalThis[Symbol.for("sandtab.result")]`;
  // An answer that exits would end the check early, and with success.
  const mayExit = code.includes("process.exit") && !check.includes("process.exit");
  const trap = mayExit ? `${REAL_EXIT} = process.exit; process.exit = () => ${REAL_EXIT}(1);` : "";
  // The blocks keep the check's declarations from the reader's, and strict mode does so for functions too.
  const source = `"use strict";${imports}\n${trap}{ const ${given}${assert}; {\n${check.replace(IMPORT, "")}\n} }`;
  const result = await context.run(source, { signal, timeoutMs, untilIdle: true });
  if (mayExit) await runIfAwake(context, `void (process.exit = ${REAL_EXIT} ?? process.exit)`);
  return verdictOnCheck(result);
}
