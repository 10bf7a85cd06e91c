import { Timer } from "../async/timer.js";
import type { Alert, HealthRules } from "../protocol/health.js";
import type { AbortLog } from "../storage/records.js";
import { assess } from "./rules.js";

/** Raises each alert once, when its rule becomes true, whether by a new abort or by the passing of time. */
export class HealthMonitor {
  readonly #watched = new Map<string, { raised: Alert["level"][]; review: Timer }>();

  constructor(
    private readonly rules: HealthRules,
    private readonly onAlert: (alert: Alert) => void,
  ) {}

  /** Takes a context's latest log, or none once it has stopped. */
  observe(contextId: string, log: AbortLog | undefined): void {
    const before = this.#watched.get(contextId);
    before?.review.cancel();
    this.#watched.delete(contextId);
    if (!log) return;
    const now = Date.now();
    const { alerts, reviewAt } = assess(contextId, log, this.rules, now);
    const review = new Timer(() => this.observe(contextId, log));
    review.start(reviewAt - now);
    this.#watched.set(contextId, { raised: alerts.map(({ level }) => level), review });
    for (const alert of alerts) if (!before?.raised.includes(alert.level)) this.onAlert(alert);
  }

  close(): void {
    for (const { review } of this.#watched.values()) review.cancel();
    this.#watched.clear();
  }
}
