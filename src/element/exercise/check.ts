import type { Context, RunResult } from "../../protocol/api.js";
import type { Verdict } from "../events.js";
import type { CellMarkup } from "../markup.js";
import beginCheck from "./check.py?raw";
import { verdictOnAnswer, verdictOnCheck } from "./verdicts.js";

/** A static import, which may not stand in a block. */
const IMPORT = /^import\b[^(.;'"]*(["']).+?\1;?/gm;

/** What a JavaScript check has for `assert`, unless it imports or declares its own. */
const ASSERT = `(condition, message = "") => {
  if (!condition) throw Object.assign(new Error(message), { name: "AssertionError" });
}`;

/** Runs an exercise's check straight after its answer, in the same context. Nothing that the check prints is shown. */
export async function check(
  context: Context,
  { check, language, timeoutMs }: CellMarkup,
  code: string,
  answer: RunResult,
  signal: AbortSignal,
): Promise<Verdict> {
  if (!answer.success) return verdictOnAnswer(answer);
  const run = async (source: string) => verdictOnCheck(await context.run(source, { signal, timeoutMs }));
  // A JSON string is a literal in both languages.
  const [codeText, outputText] = [code, answer.stdout].map((text) => JSON.stringify(text));

  if (language !== "python") {
    const imports = check.match(IMPORT)?.join("\n") ?? "";
    const assert = /\bassert\b[^"']*\bfrom\b/.test(imports) ? "" : `, assert = ${ASSERT}`;
    const given = `_code = ${codeText}, _output = ${outputText}, _result = globalThis[Symbol.for("sandtab.result")]`;
    // The blocks keep the check's declarations from the reader's, and strict mode does so for functions too.
    return run(`"use strict";${imports}\n{ const ${given}${assert}; {\n${check.replace(IMPORT, "")}\n} }`);
  }

  const begun = await context.run(`${beginCheck}\n__begin_check(${codeText}, ${outputText}, ${answer.executionCount})`);
  if (!begun.success) return verdictOnCheck(begun);
  const verdict = await run(check);
  // A run now would wake a worker that had to be ended, and take the news of what it lost from the next Run.
  if ((await context.info()).state === "idle") await context.run("__end_check()");
  return verdict;
}
