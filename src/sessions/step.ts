import { messageOf } from "../protocol/errors.js";
import type { RunError } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import { Collector } from "../sandbox/collector.js";
import type { RunReport } from "../sandbox/commands.js";
import type { SessionRecord } from "../storage/records.js";
import { readForm } from "./form-schema.js";

export function isFinished({ status }: SessionRecord): boolean {
  return status !== "running" && status !== "waiting_input";
}

export function failed(session: SessionRecord, message: string): SessionRecord {
  const error: RunError = { name: "SessionError", message, traceback: `SessionError: ${message}` };
  return { ...session, status: "error", ui: null, error };
}

/** The session with a run's output added to its report, which as a whole keeps to the caps of one run. */
export function withOutputs(session: SessionRecord, { result }: RunReport): SessionRecord {
  const report = new Collector(limits.outputChars);
  for (const output of [...session.outputs, ...result.outputs]) if (output.output_type !== "error") report.add(output);
  return { ...session, outputs: report.finish().outputs };
}

/** The session once its function has run on to a form, to its end, or into an error. */
export function afterStep(before: SessionRecord, report: RunReport): SessionRecord {
  const session = withOutputs(before, report);
  const { error } = report.result;
  if (error) return { ...session, status: "error", ui: null, error };
  try {
    if (report.session?.status === "waiting") {
      return {
        ...session,
        status: "waiting_input",
        ui: readForm(report.session.formJson),
        uiSteps: session.uiSteps + 1,
      };
    }
    const json = report.session?.resultJson;
    return { ...session, status: "completed", ui: null, ...(json !== undefined && { result: JSON.parse(json) }) };
  } catch (cause) {
    return failed(session, `The session gave a form or result that cannot be used. ${messageOf(cause)}`);
  }
}
