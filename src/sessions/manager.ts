import { ignore } from "../async/signals.js";
import type { RunOrder } from "../context/caller.js";
import { type ContextDefaults, readContextOptions } from "../context/options.js";
import { languageNames, languages } from "../languages.js";
import { hasCode, messageOf, SandboxError } from "../protocol/errors.js";
import { type Answers, checkAnswers } from "../protocol/forms.js";
import { isWithin, normalizePath } from "../protocol/paths.js";
import type { SessionRequest } from "../protocol/sessions.js";
import type { Directory } from "../routing/directory.js";
import type { Router } from "../routing/router.js";
import type { SessionRecord } from "../storage/records.js";
import type { Workspaces } from "../storage/workspaces.js";
import { contextLock, sessionLock } from "../tabs/locks.js";
import { afterStep, failed, isFinished, Report } from "./step.js";
import { type StoredSessions, sessionNotFound } from "./stored-sessions.js";

/** For the generator's `finally` blocks. */
const CLEAN_UP_MS = 10_000;

/** Moves sessions on. Each has a hidden context of its own. */
export class SessionManager {
  constructor(
    private readonly stored: StoredSessions,
    private readonly router: Router,
    private readonly directory: Directory,
    private readonly workspaces: Workspaces,
    private readonly settings: ContextDefaults & { safeDirs: string[]; sessionTimeoutMs: number },
  ) {}

  async start(request: Required<SessionRequest>): Promise<SessionRecord> {
    const { sessionId, workspace, funcName, packages } = request;
    const duplicate = new SandboxError(
      "INVALID_PARAMS",
      `sessionId: a session named ${JSON.stringify(sessionId)} already exists`,
    );
    return this.stored.take(sessionId, duplicate, async (cancelled) => {
      if (await this.stored.has(sessionId)) throw duplicate;
      const { filePath, language } = await this.#findFile(workspace, request.filePath);
      const settings = readContextOptions({ name: "session", language, workspace, packages }, this.settings);
      const context = { ...this.directory.newRecord(settings), sessionId };
      const blank = { ui: null, outputs: [], html: "", inputs: [], uiSteps: 0, updatedAt: 0 };
      const session = await this.stored.save({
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
    return this.stored.take(sessionId, notWaiting("running"), async (cancelled) => {
      const stored = await this.stored.load(sessionId);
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
      const running = await this.stored.save(answered(session, answers));
      return this.#advance(running, { kind: "session-resume", answersJson: JSON.stringify(answers) }, [], cancelled);
    });
  }

  cancel(sessionId: string): Promise<SessionRecord> {
    return this.stored.cutIn(sessionId, async () => {
      const session = await this.stored.load(sessionId);
      return isFinished(session) ? session : this.#cancel(session);
    });
  }

  async get(sessionId: string): Promise<SessionRecord> {
    const [session] = await this.#refresh([await this.stored.load(sessionId)]);
    return session ?? this.stored.load(sessionId);
  }

  /** The most recently changed first. */
  async list(): Promise<SessionRecord[]> {
    return (await this.#refresh(await this.stored.list())).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async forgetWorkspace(workspace: string): Promise<void> {
    const inside = (await this.stored.list()).filter((session) => session.workspace === workspace);
    await Promise.all(inside.map(({ contextId }) => this.directory.stop(contextId)));
    await Promise.all(inside.map((session) => this.stored.waitFor(session.sessionId, () => this.#forget(session))));
  }

  /** Resolves once no session is being moved on from this tab. */
  settled(): Promise<void> {
    return this.stored.settled();
  }

  checkPath(filePath: string): string {
    const path = normalizePath(filePath);
    const { safeDirs } = this.settings;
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
    const file = await this.workspaces.get(workspace, filePath);
    if (file?.type !== "file") throw new SandboxError("FILE_NOT_FOUND", `File not found: ${given}`);
    return { filePath, language };
  }

  /** Runs on to a form that `replay` has no fitting answer for, or to the end. */
  async #advance(
    before: SessionRecord,
    task: RunOrder["task"],
    replay: Answers[],
    cancelled: AbortSignal,
  ): Promise<SessionRecord> {
    const { contextId } = before;
    let session = before;
    try {
      const report = new Report(session);
      const hooks = { signal: cancelled, onOutput: report.add };
      const run = await this.router.send(contextId, { type: "run", task, needsAllState: true }, hooks);
      if (cancelled.aborted) return await this.#cancel(report.finish());
      session = afterStep(report.finish(), run);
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
    const report = new Report(before);
    await this.router.send(before.contextId, command, { onOutput: report.add }).catch(ignore);
    return this.#publish({ ...report.finish(), status: "cancelled", ui: null });
  }

  /** Applies what time or a lost worker has done to each session that nobody is moving on. Cleared ones are left out. */
  async #refresh(sessions: SessionRecord[]): Promise<SessionRecord[]> {
    if (sessions.length === 0) return sessions;
    const isHeld = await this.stored.locks.survey();
    const refreshed = sessions.map(async (session) => {
      const { sessionId } = session;
      if (isHeld(sessionLock(sessionId)) || !this.#ailment(session, isHeld)) return session;
      return this.stored
        .waitFor(sessionId, async () => this.#review(await this.stored.load(sessionId)))
        .catch((error) => {
          if (!hasCode(error, "SESSION_NOT_FOUND")) throw error;
          return [];
        });
    });
    return (await Promise.all(refreshed)).flat();
  }

  /** Call it holding the session's lock. */
  async #review(session: SessionRecord): Promise<SessionRecord> {
    const restart = "Start it again with its inputs.";
    switch (this.#ailment(session, await this.stored.locks.survey())) {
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
        throw sessionNotFound(session.sessionId);
      default:
        return session;
    }
  }

  #ailment(session: SessionRecord, isHeld: (lock: string) => boolean) {
    if (session.status === "running") return "abandoned";
    if (Date.now() - session.updatedAt >= this.settings.sessionTimeoutMs)
      return isFinished(session) ? "stale" : "overdue";
    const needsWorker = !isFinished(session) && !languages[session.language].heapImages;
    return needsWorker && !isHeld(contextLock(session.contextId)) ? "lost" : undefined;
  }

  /** Stores a session that has come to rest, with its report rendered. A finished one gives up its context. */
  async #publish(session: SessionRecord): Promise<SessionRecord> {
    if (isFinished(session)) await this.directory.stop(session.contextId).catch(ignore);
    const { outputsToHtml } = await import("../render/index.js");
    return this.stored.save({ ...session, html: outputsToHtml(session.outputs) });
  }

  async #forget({ sessionId, contextId }: SessionRecord): Promise<void> {
    await this.stored.remove(sessionId);
    await this.directory.stop(contextId);
  }
}

function answered(session: SessionRecord, answers: Answers): SessionRecord {
  return { ...session, status: "running", ui: null, inputs: [...session.inputs, answers] };
}
