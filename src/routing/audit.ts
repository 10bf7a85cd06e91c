import type { RunOrder, RunReport } from "../context/caller.js";
import { messageOf } from "../protocol/errors.js";
import type { RunEvent } from "../protocol/run-event.js";

/** Tells of a run once it has ended, however it does, and just before its caller hears. */
export function audit(
  contextId: string,
  { task }: RunOrder,
  running: Promise<RunReport>,
  tell: (event: RunEvent) => void,
): void {
  const [requestedAt, start] = [new Date().toISOString(), performance.now()];
  const end = (ending: Ending) =>
    tell({ contextId, ...describe(task), requestedAt, durationMs: performance.now() - start, ...ending });
  running.then(
    (report) => end(endingOf(report)),
    (error) => end({ outcome: "rejected", error: messageOf(error), files: [] }),
  );
}

type Ending = Pick<RunEvent, "outcome" | "error" | "exitCode" | "files">;

function endingOf({ result: { abortReason, error, files }, exitCode }: RunReport): Ending {
  return {
    outcome: abortReason ?? (exitCode ? "error" : "success"),
    ...(error && { error: `${error.name}: ${error.message}` }),
    ...(exitCode !== undefined && { exitCode }),
    files: files.map(({ path }) => path),
  };
}

function describe(task: RunOrder["task"]): Pick<RunEvent, "kind" | "source"> {
  switch (task.kind) {
    case "cell":
      return { kind: "cell", source: task.code };
    case "exec":
      return { kind: "command", source: task.command };
    case "install":
      return { kind: "install", source: task.requirements.join("\n") };
    case "chore":
    case "unpack":
    case "preload":
      return { kind: "install", source: "" };
    case "session-start":
      return { kind: "session", source: `start ${task.filePath} ${task.funcName} ${task.paramsJson}` };
    case "session-resume":
      return { kind: "session", source: `resume ${task.answersJson}` };
    case "session-cancel":
      return { kind: "session", source: "cancel" };
  }
}
