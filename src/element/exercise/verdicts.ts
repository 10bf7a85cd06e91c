// What the reader is told. It never holds a traceback, which would quote the check.

import type { RunResult } from "../../protocol/api.js";
import { say } from "../../render/words.js";
import type { Verdict } from "../events.js";

/** What guest/judge.py found. */
interface Report {
  finding?: { kind: string } & Record<string, string | undefined>;
  /** The check has read its tests' outcome itself, and may have wanted them to fail. */
  decides?: boolean;
}

/** What is printed of a failure that raises nothing in the check: by a test runner, a child process, a thread or a task. */
const PRINTED_FAILURE =
  /^(FAILED \(|NO TESTS RAN|\*\*\*Test Failed\*\*\*|\*{70}\nFile |Uncaught |Exception in thread |Task exception was never retrieved|(=+ )?(\d+ (failed|errors?)\b.*|no tests ran) in [\d.]+s)|RuntimeWarning: coroutine .* was never awaited/m;

export const correct = (): Verdict => ({ passed: true, message: say("Correct.") });

export const failed = (message?: string): Verdict => ({
  passed: false,
  message: message?.trim() || say("That is not right yet."),
});

function ending(reason: Exclude<RunResult["abortReason"], "error" | undefined>): Verdict {
  const endings = {
    timeout: say("Your code took too long, and was stopped. Is there a loop that never ends?"),
    interrupt: say("Your code was stopped before the check could finish."),
    memory: say("Your code ran out of memory."),
    crash: say("Your code crashed."),
  };
  return failed(endings[reason]);
}

/** For an answer that did not finish. */
export function verdictOnAnswer({ abortReason = "error", error }: RunResult): Verdict {
  if (abortReason !== "error") return ending(abortReason);
  return failed(say("Your code ended with an error. {name}: {message}", { ...error }));
}

export function verdictOnCheck(run: RunResult, { finding, decides }: Report = {}): Verdict {
  const { success, abortReason = "error", error, result, stdout, stderr } = run;
  if (!success && abortReason !== "error") return ending(abortReason);
  if (finding) return failed([finding.test, inWords(finding)].filter(Boolean).join(": "));
  if (!success) {
    if (error?.name === "AssertionError" || error?.name === "Error") return failed(error.message);
    return failed(error && error.name !== "ExitError" ? inWords({ ...error, kind: "error" }) : undefined);
  }
  const logged = /^Assertion failed(?:: (.*))?$/m.exec(stderr);
  if (logged) return failed(logged[1]);
  const hasFailed =
    /^(false|False|np\.False_)$/.test(result ?? "") || (!decides && PRINTED_FAILURE.test(`${stdout}\n${stderr}`));
  return hasFailed ? failed() : correct();
}

function inWords(finding: NonNullable<Report["finding"]>): string {
  switch (finding.kind) {
    case "differs":
      return difference(finding);
    case "error":
      return say("That is not right yet. Trying your code gave {name}: {message}", finding);
    case "exit":
      return say("Your code ended the program before the check could finish.");
    case "no-tests":
      return say("No tests ran, so your code could not be checked.");
    case "not-run":
      return say("The check never ran its test {name}, so your code could not be checked.", finding);
    default:
      // unittest follows its first line with a diff, and then any message of the teacher's.
      return failed(finding.test ? finding.text?.replace(/\n.*?(?=( : [^\n]*)?$)/s, "") : finding.text).message;
  }
}

function difference({ sign = "==", code, got, expected: value }: Record<string, string | undefined>): string {
  const other = say("something other than {value}", { value });
  const wanted: Record<string, string> = {
    "!=": other,
    "is not": other,
    "<": say("less than {value}", { value }),
    "<=": say("at most {value}", { value }),
    ">": say("more than {value}", { value }),
    ">=": say("at least {value}", { value }),
    in: say("something in {value}", { value }),
    "not in": say("something that is not in {value}", { value }),
    has: say("something with {value}", { value }),
    lacks: say("something without {value}", { value }),
  };
  const values = { code, got, expected: wanted[sign] ?? value };
  if (code === "_code") return say("Your code should be {expected}.", values);
  if (code === "_result") return say("Your code gave {got}, but {expected} was expected.", values);
  if (code === "_output") return say("Your code printed {got}, but {expected} was expected.", values);
  return say("{code} gave {got}, but {expected} was expected.", values);
}
