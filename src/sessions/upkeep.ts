import { languages } from "../languages.js";
import { hasCode } from "../protocol/errors.js";
import type { SessionRecord } from "../storage/records.js";
import { contextLock, sessionLock } from "../tabs/locks.js";
import type { SessionRunner } from "./runner.js";
import { failed, isFinished } from "./step.js";
import { type StoredSessions, sessionNotFound } from "./stored-sessions.js";

type OutOfDate = "tab closed" | "worker lost" | "waited too long" | "expired";

/**
 * A stored session can become untrue with nobody there to write it down: its tab closes, its worker ends, or its time
 * runs out. Whoever reads it next corrects it here.
 */
export class Upkeep {
  constructor(
    private readonly stored: StoredSessions,
    private readonly runner: SessionRunner,
    private readonly timeoutMs: number,
  ) {}

  /** Corrects each session that no tab is working on, and leaves out those that have expired. */
  async upToDate(sessions: SessionRecord[]): Promise<SessionRecord[]> {
    if (sessions.length === 0) return sessions;
    const isHeld = await this.stored.locks.survey();
    const corrected = sessions.map(async (session) => {
      const { sessionId } = session;
      if (isHeld(sessionLock(sessionId)) || !this.#whyOutOfDate(session, isHeld)) return session;
      return this.stored
        .waitForLock(sessionId, async () => this.bringUpToDate(await this.stored.load(sessionId)))
        .catch((error) => {
          if (!hasCode(error, "SESSION_NOT_FOUND")) throw error;
          return [];
        });
    });
    return (await Promise.all(corrected)).flat();
  }

  /** The caller holds the session's lock. A session that has expired is erased, and gives SESSION_NOT_FOUND. */
  async bringUpToDate(session: SessionRecord): Promise<SessionRecord> {
    const { label } = languages[session.language];
    const lose = (why: string) =>
      this.runner.storeAtRest({ ...failed(session, `${why} Start it again with its inputs.`), wasLost: true });
    switch (this.#whyOutOfDate(session, await this.stored.locks.survey())) {
      case "tab closed":
        return lose("The tab that was running the session closed.");
      case "worker lost":
        return lose(`The session's worker was ended, and a paused ${label} generator cannot be saved.`);
      case "waited too long":
        return this.runner.cancel(session);
      case "expired":
        await this.runner.erase(session);
        throw sessionNotFound(session.sessionId);
      default:
        return session;
    }
  }

  /** It assumes that no other caller holds the session's lock, as one that was running the session would. */
  #whyOutOfDate(session: SessionRecord, isHeld: (lock: string) => boolean): OutOfDate | undefined {
    if (session.status === "running") return "tab closed";
    if (Date.now() - session.updatedAt >= this.timeoutMs) return isFinished(session) ? "expired" : "waited too long";
    const needsWorker = !isFinished(session) && !languages[session.language].heapImages;
    return needsWorker && !isHeld(contextLock(session.contextId)) ? "worker lost" : undefined;
  }
}
