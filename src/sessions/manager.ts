import { ignore } from "../async/signals.js";
import { languageNames, languages } from "../languages.js";
import { hasCode, messageOf, SandboxError } from "../protocol/errors.js";
import { type Answers, checkAnswers } from "../protocol/forms.js";
import { isWithin, normalizePath } from "../protocol/paths.js";
import type { SessionRequest } from "../protocol/sessions.js";
import type { RunCommand } from "../sandbox/commands.js";
import type { Directory } from "../sandbox/directory.js";
import type { Environment } from "../sandbox/environment.js";
import { readContextOptions } from "../sandbox/options.js";
import { newRecord } from "../sandbox/record.js";
import type { SessionRecord } from "../storage/records.js";
import { contextLock, sessionLock } from "../tabs/locks.js";
import type { Router } from "../tabs/router.js";
import { afterStep, failed, isFinished, withOutputs } from "./step.js";

/** How often a cancel is repeated to whichever tab is running the session, until that lets go of it. */
const CANCEL_REPEAT_MS = 100;
/** For the generator's `finally` blocks. */
const CLEAN_UP_MS = 10_000;

/**
 * Each session has a hidden context of its own. Whoever moves a session on holds its lock meanwhile, so that of two
 * resumes one wins, and a session stored as running whose lock is free has lost its tab.
 */
export class SessionManager {
  readonly #turns = new Set<Promise<unknown>>();

  constructor(
    private readonly env: Environment,
    private readonly router: Router,
    private readonly directory: Directory,
  ) {}

  async start(request: Required<SessionRequest>): Promise<SessionRecord> {
    const { sessionId, workspace, funcName, packages } = request;
    const { filePath, language } = await this.#findFile(workspace, request.filePath);
    const context = {
      ...newRecord(
        readContextOptions({ name: "session", language, workspace, packages }, this.env.settings),
        this.env.tabId,
      ),
      sessionId,
    };
    const duplicate = new SandboxError(
      "INVALID_PARAMS",
      `sessionId: a session named ${JSON.stringify(sessionId)} already exists`,
    );
    return this.#takeTurn(sessionId, duplicate, async (cancelled) => {
      if (await this.env.store.get("sessions", sessionId)) throw duplicate;
      const blank = { ui: null, outputs: [], html: "", inputs: [], uiSteps: 0, updatedAt: 0 };
      const session = await this.#save({
        ...blank,
        sessionId,
        filePath,
        workspace,
        language,
        contextId: context.id,
        status: "running",
      });
      await this.directory.add(context).catch(async (error) => {
        await this.#forget(session).catch(ignore);
        throw error;
      });
      const task = { kind: "session-start", filePath, funcName, paramsJson: JSON.stringify(request.params) } as const;
      return this.#advance(session, task, request.inputs, cancelled);
    });
  }

  async resume(sessionId: string, given: Answers): Promise<SessionRecord> {
    const notWaiting = (status: string) =>
      new SandboxError("SESSION_NOT_WAITING", `The session ${sessionId} is not waiting for input: it is ${status}`);
    return this.#takeTurn(sessionId, notWaiting("running"), async (cancelled) => {
      const stored = await this.#load(sessionId);
      const session = await this.#review(stored);
      // The caller could not have known of a loss found only now, so it gets the session with its inputs.
      if (session.status === "error" && stored.status === "waiting_input") return session;
      if (session.status !== "waiting_input" || !session.ui) throw notWaiting(session.status);
      const { answers, problems } = checkAnswers(session.ui, given);
      if (problems.size > 0)
        throw new SandboxError(
          "INVALID_PARAMS",
          [...problems].map(([name, problem]) => `${name}: ${problem}`).join("; "),
        );
      const running = await this.#save(answered(session, answers));
      return this.#advance(running, { kind: "session-resume", answersJson: JSON.stringify(answers) }, [], cancelled);
    });
  }

  async cancel(sessionId: string): Promise<SessionRecord> {
    const ask = () => this.env.bus.publish("cancelSession", { sessionId });
    const repeat = setInterval(ask, CANCEL_REPEAT_MS);
    ask();
    return this.#inTurn(sessionId, async () => {
      clearInterval(repeat);
      const session = await this.#load(sessionId);
      return isFinished(session) ? session : this.#cancel(session);
    }).finally(() => clearInterval(repeat));
  }

  async get(sessionId: string): Promise<SessionRecord> {
    const [session] = await this.#refresh([await this.#load(sessionId)]);
    return session ?? this.#load(sessionId);
  }

  /** The most recently changed first. */
  async list(): Promise<SessionRecord[]> {
    return (await this.#refresh(await this.env.store.list("sessions"))).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async forgetWorkspace(workspace: string): Promise<void> {
    const inside = (await this.env.store.list("sessions")).filter((session) => session.workspace === workspace);
    await Promise.all(inside.map(({ contextId }) => this.directory.stop(contextId)));
    await Promise.all(inside.map((session) => this.#inTurn(session.sessionId, () => this.#forget(session))));
  }

  /** Resolves once no session is being moved on from this tab. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#turns);
  }

  checkPath(filePath: string): string {
    const path = normalizePath(filePath);
    const { safeDirs } = this.env.settings;
    if (safeDirs.some((folder) => isWithin(path, folder))) return path;
    throw new SandboxError(
      "PATH_NOT_ALLOWED",
      `Sessions may load only from ${JSON.stringify(safeDirs)}, and ${JSON.stringify(filePath)} is outside them`,
    );
  }

  async #findFile(workspace: string, given: string) {
    const filePath = this.checkPath(given);
    const language = languageNames.find((name) => languages[name].extensions.some((it) => filePath.endsWith(it)));
    if (!language) throw new SandboxError("INVALID_PARAMS", "filePath: expected a .py or .js file");
    const file = await this.env.workspaces.get(workspace, filePath);
    if (file?.type !== "file") throw new SandboxError("FILE_NOT_FOUND", `File not found: ${given}`);
    return { filePath, language };
  }

  /** Runs on to a form that `replay` has no fitting answer for, or to the end. */
  async #advance(
    before: SessionRecord,
    task: RunCommand["task"],
    replay: Answers[],
    cancelled: AbortSignal,
  ): Promise<SessionRecord> {
    const { contextId } = before;
    let session = before;
    try {
      const report = await this.router.send(
        contextId,
        { type: "run", task, needsAllState: true },
        { signal: cancelled },
      );
      if (cancelled.aborted) return await this.#cancel(withOutputs(session, report));
      session = afterStep(session, report);
      const [next, ...later] = replay;
      const checked = session.ui && next && checkAnswers(session.ui, next);
      if (checked?.problems.size === 0) {
        const resume = { kind: "session-resume", answersJson: JSON.stringify(checked.answers) } as const;
        return await this.#advance(answered(session, checked.answers), resume, later, cancelled);
      }
      // Stored as waiting only once a reload would find it so. One too large to save can still go on in this tab.
      if (session.ui && languages[session.language].heapImages)
        await this.router.send(contextId, { type: "checkpoint" }).catch(ignore);
    } catch (error) {
      session = failed(session, messageOf(error));
    }
    return this.#publish(session);
  }

  async #cancel(before: SessionRecord): Promise<SessionRecord> {
    const command = {
      type: "run",
      task: { kind: "session-cancel" },
      timeoutMs: CLEAN_UP_MS,
      needsAllState: true,
    } as const;
    const report = await this.router.send(before.contextId, command).catch(ignore);
    return this.#publish({ ...(report ? withOutputs(before, report) : before), status: "cancelled", ui: null });
  }

  /** Applies what time or a lost worker has done to each session that nobody is moving on. Cleared ones are left out. */
  async #refresh(sessions: SessionRecord[]): Promise<SessionRecord[]> {
    if (sessions.length === 0) return sessions;
    const isHeld = await this.env.locks.survey();
    const refreshed = sessions.map(async (session) => {
      const { sessionId } = session;
      if (isHeld(sessionLock(sessionId)) || !this.#ailment(session, isHeld)) return session;
      return this.#inTurn(sessionId, async () => this.#review(await this.#load(sessionId))).catch((error) => {
        if (!hasCode(error, "SESSION_NOT_FOUND")) throw error;
        return [];
      });
    });
    return (await Promise.all(refreshed)).flat();
  }

  /** Call it holding the session's lock. */
  async #review(session: SessionRecord): Promise<SessionRecord> {
    const restart = "Start it again with its inputs.";
    switch (this.#ailment(session, await this.env.locks.survey())) {
      case "abandoned":
        return this.#publish(failed(session, `The tab that was running the session closed. ${restart}`));
      case "lost":
        return this.#publish(
          failed(
            session,
            `The session's worker was ended, and a paused ${languages[session.language].label} generator cannot be saved. ${restart}`,
          ),
        );
      case "overdue":
        return this.#cancel(session);
      case "stale":
        await this.#forget(session);
        throw notFound(session.sessionId);
      default:
        return session;
    }
  }

  #ailment(session: SessionRecord, isHeld: (lock: string) => boolean) {
    if (session.status === "running") return "abandoned";
    if (Date.now() - session.updatedAt >= this.env.settings.sessionTimeoutMs)
      return isFinished(session) ? "stale" : "overdue";
    const needsWorker = !isFinished(session) && !languages[session.language].heapImages;
    return needsWorker && !isHeld(contextLock(session.contextId)) ? "lost" : undefined;
  }

  /** Stores a session that has come to rest, with its report rendered. A finished one gives up its context. */
  async #publish(session: SessionRecord): Promise<SessionRecord> {
    if (isFinished(session)) await this.directory.stop(session.contextId).catch(ignore);
    const { outputsToHtml } = await import("../render/index.js");
    return this.#save({ ...session, html: outputsToHtml(session.outputs) });
  }

  async #save(changed: SessionRecord): Promise<SessionRecord> {
    const session = { ...changed, updatedAt: Date.now() };
    const { sessionId, status, html } = session;
    await this.env.store.writeDurable(["sessions"], 2 * html.length, (tx) => tx.put("sessions", sessionId, session));
    this.env.bus.publish("session", { sessionId, status });
    return session;
  }

  async #load(sessionId: string): Promise<SessionRecord> {
    const session = await this.env.store.get("sessions", sessionId);
    if (!session) throw notFound(sessionId);
    return session;
  }

  async #forget({ sessionId, contextId }: SessionRecord): Promise<void> {
    await this.env.store.write(["sessions"], (tx) => tx.delete("sessions", sessionId));
    await this.directory.stop(contextId);
  }

  /** Throws `busy` rather than wait for the lock. `work` is told of a cancel from any tab. */
  async #takeTurn<T>(sessionId: string, busy: Error, work: (cancelled: AbortSignal) => Promise<T>): Promise<T> {
    const release = await this.env.locks.tryAcquire(sessionLock(sessionId));
    if (!release) throw busy;
    const cancelled = new AbortController();
    const unsubscribe = this.env.bus.on("cancelSession", (asked) => asked.sessionId === sessionId && cancelled.abort());
    return this.#track(work(cancelled.signal).finally(unsubscribe).finally(release));
  }

  #inTurn<T>(sessionId: string, work: () => Promise<T>): Promise<T> {
    return this.#track(this.env.locks.holding(sessionLock(sessionId), work, this.env.closing));
  }

  #track<T>(turn: Promise<T>): Promise<T> {
    this.#turns.add(turn);
    return turn.finally(() => this.#turns.delete(turn));
  }
}

function answered(session: SessionRecord, answers: Answers): SessionRecord {
  return { ...session, status: "running", ui: null, inputs: [...session.inputs, answers] };
}

function notFound(sessionId: string): SandboxError {
  return new SandboxError("SESSION_NOT_FOUND", `Session not found: ${sessionId}`);
}
