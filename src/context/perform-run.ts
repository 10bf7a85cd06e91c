import { abortable } from "../async/signals.js";
import { logAbort, logSuccess } from "../health/abort-log.js";
import type { ChangedFile, RunResult } from "../protocol/api.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { RunOutcome, RunRequest, Task } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import type { ContextRecord } from "../storage/records.js";
import { ActiveRun } from "./active-run.js";
import type { Caller, RunOrder, RunReport } from "./caller.js";
import type { RecordKeeper } from "./record-keeper.js";
import { collectorFor, conclude, emptyRun, failure, unstartedRun } from "./results.js";
import type { Awake } from "./waker.js";

/**
 * One run, from the files that it must see to the record of how it ended. Storage is awaited only for what a reload must
 * not miss, so a string of quick runs that bind no new name waits for none. `onSent` is called once the worker has been
 * sent the run, with a promise of its end there.
 */
export async function performRun(
  keeper: RecordKeeper,
  { kernel, mirror, checkpointer, inbox }: Awake,
  order: RunOrder,
  caller: Caller,
  onSent: (ended: Promise<unknown>) => void,
): Promise<RunReport> {
  const { record } = keeper;
  const { worker } = kernel;
  if (order.needsAllState && record.recovery?.lostRuns) return emptyRun(failure("crash", record.recovery.message));
  const isCell = order.task.kind === "cell";
  const isForUser = isCell || order.task.kind === "exec";
  const executionCount = record.executionCount + Number(isCell);
  if (caller.begin && !(await isConfirmed(caller.begin(executionCount), caller.signal))) return unstartedRun();
  // What timers wrote is stored first, so that the run sees it joined with what others wrote.
  if (mirror.isBehind) await worker.collectFiles();
  const files = await worker.sendAhead(await mirror.incoming());
  await keeper.countRun({ state: "running", executionCount }, caller.begin !== undefined).catch((error) => {
    mirror.sendAgain(files);
    throw error;
  });

  const recovery = isForUser ? record.recovery : undefined;
  const collector = collectorFor(order);
  const request: RunRequest = {
    runId: isCell ? executionCount : 0,
    task: taskOf(order, executionCount, record),
    // A worker that has ended has no signal, and the call that follows reports that.
    signalUrl: await Promise.all([worker.signalUrl().catch(() => ""), worker.pinging]).then(([url]) => url),
    timeoutMs: order.timeoutMs ?? record.timeoutMs,
    outputChars: Math.max(collector.maxChars, limits.outputChars),
    stdin: order.stdin ?? [],
    interactive: order.interactive ?? false,
    files,
  };
  if (isCell) caller.onStart?.(executionCount);
  const startedAt = performance.now();
  inbox.run = new ActiveRun(kernel, request, caller, collector, (waiting) =>
    keeper.update({ state: waiting ? "waiting_input" : "running" }),
  );
  const ended = inbox.run.execute();
  onSent(ended);
  let outcome: RunOutcome = await ended;
  inbox.run = undefined;
  const durationMs = performance.now() - startedAt;
  checkpointer.schedule.noteRun(durationMs);

  // A run that could not say what it bound is taken to have bound all that it might.
  const names = outcome.names ?? { bound: record.ledger.unconfirmed ?? [], deleted: [] };
  record.ledger.unconfirmed = undefined;
  const boundNews = keeper.noteNames(names);
  let changed: ChangedFile[] = [];
  try {
    changed = await mirror.store(outcome.files);
  } catch (error) {
    // A folder on disk may take some of them, and its error says what became of the rest.
    const isInPart = error instanceof SandboxError && error.details?.problem === "unwritten";
    const what = isInPart
      ? "Not all that this run changed was stored."
      : "The files that this run changed were not stored, and keep their old contents.";
    const message = `${what} ${messageOf(error)}`;
    outcome = { ...outcome, session: undefined, ...failure(outcome.abortReason ?? "error", message, "StorageError") };
  }

  const conflicts = isForUser ? mirror.takeConflicts() : [];
  const facts = { executionCount, durationMs, files: changed, ...(conflicts.length > 0 && { conflicts }) };
  const result = conclude(collector, outcome, facts, caller.onOutput);
  const verdict = isCell ? judge(record, result) : {};
  const { exitCode, sessionJson: shellJson = record.shellJson } = outcome.shell ?? {};
  const isShellNews = shellJson !== record.shellJson;
  keeper.update({
    ...verdict,
    ...(isShellNews && { shellJson }),
    ...(recovery && { recovery: undefined }),
    lastUsed: Date.now(),
    ...(!worker.endedBy && { state: "idle" }),
  });
  if (boundNews || isShellNews || recovery || keeper.storedAsRunning || "abortLog" in verdict) await keeper.flush();
  return { result: recovery ? { ...result, recovery } : result, session: outcome.session, exitCode };
}

function taskOf({ task }: RunOrder, executionCount: number, { shellJson }: ContextRecord): Task {
  if (task.kind === "exec") return { ...task, sessionJson: shellJson };
  return task.kind === "cell" ? { ...task, executionCount } : task;
}

function isConfirmed(begun: Promise<void>, signal: AbortSignal | undefined): Promise<boolean> {
  return abortable(begun, signal).then(
    () => true,
    () => false,
  );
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
