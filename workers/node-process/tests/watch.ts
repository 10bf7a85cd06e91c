// `node:test` in a process: which tests run, when they are over, and where their results go.

import { process } from "../../node/lifetime.js";
import { stdout } from "../../node/stdio.js";
import { strayResult } from "../../node/test/index.js";
import { hasFailed, type Result } from "../../node/test/results.js";
import { cancelWaiting, testing } from "../../node/test/tree.js";
import type { Life } from "../life.js";
import type { Options } from "../options.js";
import { REPORTERS } from "./reporters.js";

/** Set for a process that `node --test` has started. It prints each result as JSON, after this mark. */
export const [CHILD_VARIABLE, RESULT_MARK] = ["NODE_TEST_CONTEXT", "\0test\0"];

export function watchTests(options: Options, main: Promise<unknown>, life: Life): void {
  const isChild = process.env[CHILD_VARIABLE] !== undefined;
  // A test may replace `write` to hear what it prints.
  const print = stdout.write;
  const reporter = REPORTERS[options.reporter]?.(print);
  const patterns = options.namePatterns.map((it) => /^\/(.*)\/([a-z]*)$/s.exec(it)?.slice(1) ?? [it]);
  const names = patterns.map(([source = "", flags]) => new RegExp(source, flags));
  let isUsed = false;

  function report(result: Result): void {
    if (hasFailed(result)) process.exitCode = 1;
    if (isChild) print(`${RESULT_MARK}${JSON.stringify(result)}\n`);
    else reporter?.add(result);
  }

  life.onIdle = cancelWaiting;
  Object.assign(testing, {
    report,
    timeout: options.testTimeout,
    whySkipped(line) {
      if (options.onlyMarked && !line.some((it) => it.options.only)) return "'only' option not set";
      const isNamed = names.length === 0 || line.some(({ name }) => names.some((it) => it.test(name)));
      return isNamed || line.at(-1)?.kind === "suite" ? undefined : "test name does not match pattern";
    },
    onStart(finish) {
      if (!isUsed && !isChild) process.prependListener("exit", () => reporter?.end());
      isUsed = true;
      life.onStray = (error) => report(strayResult(error));
      void main.then(finish, () => {}).then(() => options.forcesExit && life.exit());
    },
  } satisfies Partial<typeof testing>);
}
