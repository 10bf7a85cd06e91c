// What the reader is told. It never holds a traceback, which would quote the check.

import type { RunResult } from "../../protocol/api.js";
import type { Verdict } from "../events.js";

const NOT_YET = "That is not right yet.";

const ENDINGS = {
  timeout: "Your code took too long, and was stopped. Is there a loop that never ends?",
  interrupt: "Your code was stopped before the check could finish.",
  memory: "Your code ran out of memory.",
  crash: "Your code crashed.",
};

const failed = (message: string): Verdict => ({ passed: false, message });

/** For an answer that did not finish. */
export function verdictOnAnswer({ abortReason = "error", error }: RunResult): Verdict {
  if (abortReason !== "error") return failed(ENDINGS[abortReason]);
  return failed(`Your code ended with an error. ${error?.name}: ${error?.message}`);
}

export function verdictOnCheck({ success, abortReason = "error", error, result, stderr }: RunResult): Verdict {
  if (success) {
    // Two ways to write a check that throws nothing when it fails: console.assert, and a bare comparison at the end.
    const logged = /^Assertion failed(?:: (.*))?$/m.exec(stderr);
    if (logged) return failed(logged[1] || NOT_YET);
    return /^(false|False|np\.False_)$/.test(result ?? "") ? failed(NOT_YET) : { passed: true, message: "Correct." };
  }
  if (abortReason !== "error") return failed(ENDINGS[abortReason]);
  if (error?.name === "AssertionError" || error?.name === "Error") return failed(error.message.trim() || NOT_YET);
  return failed(`${NOT_YET} Trying your code gave ${error?.name}: ${error?.message}`);
}
