import { ignore } from "../async/signals.js";
import type { RunOrder } from "../context/caller.js";
import { languages } from "../languages.js";
import { messageOf } from "../protocol/errors.js";
import { type Answers, checkAnswers } from "../protocol/forms.js";
import type { Directory } from "../routing/directory.js";
import type { Router } from "../routing/router.js";
import type { SessionRecord } from "../storage/records.js";
import { answersToRepeat } from "./earlier-answers.js";
import { ProgressSaver } from "./progress.js";
import { afterStep, answered, failed, isFinished, Report } from "./step.js";
import type { StoredSessions } from "./stored-sessions.js";

type Task = RunOrder["task"];

/** The time that a cancelled generator gets for its `finally` blocks. */
const CLEAN_UP_MS = 10_000;

export function resumeTask(answers: Answers): Task {
  return { kind: "session-resume", answersJson: JSON.stringify(answers) };
}

/** Runs a session's code in its hidden context, and stores what comes of it. The caller holds the session's lock. */
export class SessionRunner {
  constructor(
    private readonly stored: StoredSessions,
    private readonly router: Router,
    private readonly directory: Directory,
  ) {}

  /** Runs `task`, and then on to the end or to a form that neither `inputs` nor an earlier answer can fill. */
  async advance(session: SessionRecord, task: Task, inputs: Answers[], cancelled: AbortSignal): Promise<SessionRecord> {
    const reached = await this.#runSteps(session, task, inputs, cancelled);
    if (reached.status === "running") return this.cancel(reached);
    // It is stored as waiting only once a reload would find it so. One too large to save can still go on in this tab.
    if (reached.ui && languages[reached.language].heapImages)
      await this.router.send(reached.contextId, { type: "checkpoint" }).catch(ignore);
    return this.storeAtRest(reached);
  }

  async cancel(session: SessionRecord): Promise<SessionRecord> {
    const task = { kind: "session-cancel" } as const;
    const command = { type: "run", task, timeoutMs: CLEAN_UP_MS, needsAllState: true } as const;
    const report = new Report(session);
    await this.router.send(session.contextId, command, { onOutput: report.add }).catch(ignore);
    return this.storeAtRest({ ...report.session(), status: "cancelled", ui: null });
  }

  /** Stores a session that is waiting or finished, with its report as HTML. A finished one gives up its context. */
  async storeAtRest(session: SessionRecord): Promise<SessionRecord> {
    if (isFinished(session)) await this.directory.stop(session.contextId).catch(ignore);
    const { outputsToHtml } = await import("../render/index.js");
    return this.stored.save({ ...session, html: outputsToHtml(session.outputs) });
  }

  async erase({ sessionId, contextId }: SessionRecord): Promise<void> {
    await this.stored.remove(sessionId);
    await this.directory.stop(contextId);
  }

  /** The session that this gives is still "running" only if it was cancelled on the way. */
  async #runSteps(start: SessionRecord, first: Task, inputs: Answers[], signal: AbortSignal): Promise<SessionRecord> {
    let report = new Report(start);
    const progress = new ProgressSaver(() => this.stored.amend(report.session()));
    const onOutput: Report["add"] = (output) => {
      report.add(output);
      progress.schedule();
    };
    try {
      for (let task = first, step = 0; ; step++) {
        const command = { type: "run", task, needsAllState: true } as const;
        const run = await this.router.send(start.contextId, command, { signal, onOutput });
        if (signal.aborted) return report.session();
        const session = afterStep(report.session(), run);
        const answers = fitting(session, inputs[step]) ?? answersToRepeat(session);
        if (!answers) return session;
        task = resumeTask(answers);
        report = new Report(answered(session, answers));
        progress.schedule();
      }
    } catch (error) {
      return failed(report.session(), messageOf(error));
    } finally {
      await progress.stop();
    }
  }
}

function fitting({ ui }: SessionRecord, given: Answers | undefined): Answers | undefined {
  const checked = ui && given && checkAnswers(ui, given);
  return checked?.problems.size === 0 ? checked.answers : undefined;
}
