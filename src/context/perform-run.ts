import type { Environment } from "../api/environment.js";
import { abortable } from "../async/signals.js";
import { logAbort, logSuccess } from "../health/abort-log.js";
import { Collector } from "../outputs/collector.js";
import type { ChangedFile, RunResult } from "../protocol/api.js";
import { messageOf } from "../protocol/errors.js";
import { limits } from "../protocol/limits.js";
import type { RunCommand, RunHooks, RunReport } from "../routing/commands.js";
import type { ContextRecord } from "../storage/records.js";
import { ActiveRun } from "./active-run.js";
import { noteBindings } from "./ledger.js";
import type { RecordKeeper } from "./record-keeper.js";
import { conclude, emptyRun, failure, unstartedRun } from "./results.js";
import type { Awake } from "./wake.js";

/**
 * A run from the files that it must see to the record of how it ended. Storage is awaited only for what a reload must
 * not miss, so a string of quick runs that bind no new name touches none.
 */
export async function performRun(
  env: Environment,
  keeper: RecordKeeper,
  { kernel, mirror, checkpointer }: Awake,
  command: RunCommand,
  hooks: RunHooks & { signal: AbortSignal },
): Promise<RunReport> {
  const { record } = keeper;
  const { worker } = kernel;
  if (command.needsAllState && record.recovery?.lostRuns) return emptyRun(failure("crash", record.recovery.message));
  const isCell = command.task.kind === "cell";
  const executionCount = record.executionCount + Number(isCell);
  if (hooks.begin) await abortable(hooks.begin(executionCount), hooks.signal);
  if (hooks.signal.aborted) return unstartedRun();
  const files = await mirror.incoming();

  const recovery = isCell ? record.recovery : undefined;
  const firstUnsaved = !checkpointer.isBehind;
  record.ledger.runs++;
  keeper.update({ state: "running", lastUsed: Date.now(), executionCount });
  // The store must know that the checkpoint is behind before any code has effects.
  if (firstUnsaved || hooks.begin) await keeper.flush();

  const maxChars = Math.min(command.maxOutputChars ?? limits.outputChars, limits.outputCharsCeiling);
  const collector = new Collector(maxChars);
  const request = {
    task: command.task.kind === "cell" ? { ...command.task, executionCount } : command.task,
    timeoutMs: command.timeoutMs ?? record.timeoutMs,
    outputChars: Math.max(maxChars, limits.outputChars),
    stdin: command.stdin ?? [],
    interactive: command.interactive ?? false,
    files,
  };
  const onWaitingForInput = (waiting: boolean) => keeper.update({ state: waiting ? "waiting_input" : "running" });
  const run = new ActiveRun(kernel, request, {
    hooks,
    collector,
    progress: env.progress(record.id),
    onWaitingForInput,
  });
  const idleListener = worker.listener;
  worker.listener = run;
  const startedAt = performance.now();
  let outcome = await run.execute(hooks.signal);
  const durationMs = performance.now() - startedAt;
  worker.listener = idleListener;

  let changed: ChangedFile[] = [];
  try {
    changed = await mirror.store(outcome.files);
  } catch (error) {
    const message = `The files that this run changed were not stored, and keep their old contents. ${messageOf(error)}`;
    outcome = { ...outcome, session: undefined, ...failure(outcome.abortReason ?? "error", message, "StorageError") };
  }

  const result = conclude(collector, outcome, { executionCount, durationMs, files: changed }, hooks.onOutput);
  const verdict = isCell ? judge(record, result) : {};
  const boundNews = noteBindings(record.ledger, outcome.names, checkpointer.takenAtRuns);
  keeper.update({
    ...verdict,
    ...(recovery && { recovery: undefined }),
    lastUsed: Date.now(),
    ...(!worker.endedBy && { state: "idle" }),
  });
  if (boundNews || recovery || keeper.storedAsRunning || "abortLog" in verdict) await keeper.flush();
  return { result: recovery ? { ...result, recovery } : result, session: outcome.session };
}

/** An abort is history: it is logged, and the next success clears it. */
function judge({ abortLog, abortReason }: ContextRecord, result: RunResult): Partial<ContextRecord> {
  if (result.error && result.abortReason) {
    const message = `${result.error.name}: ${result.error.message}`;
    return { abortReason: result.abortReason, abortLog: logAbort(abortLog, Date.now(), result.abortReason, message) };
  }
  return abortReason || abortLog.streak > 0
    ? { abortReason: undefined, abortLog: logSuccess(abortLog, Date.now()) }
    : {};
}
