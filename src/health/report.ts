import { ignore } from "../async/signals.js";
import type { Health, HealthRules } from "../protocol/health.js";
import type { ContextRecord } from "../storage/records.js";
import { assess } from "./rules.js";

const WORST_FIRST = ["critical", "error", "warning"] as const;

export async function healthReport(
  records: ContextRecord[],
  rules: HealthRules,
  memoryOf: (id: string) => number | null,
): Promise<Health> {
  const now = Date.now();
  const alerts: Health["alerts"] = [];
  const contexts = records.map(({ id, abortLog }) => {
    const { abortsLastHour, consecutiveAborts, alerts: own } = assess(id, abortLog, rules, now);
    alerts.push(...own);
    const aborts = abortLog.aborts.map((abort) => ({ ...abort, at: new Date(abort.at).toISOString() }));
    return { id, abortsLastHour, consecutiveAborts, recoveryMs: abortLog.recoveryMs, memoryMb: memoryOf(id), aborts };
  });
  // A browser that refuses storage refuses the estimate too, and WebKitGTK has none.
  const { usage = 0, quota = 0 } = (await navigator.storage?.estimate().catch(ignore)) ?? {};
  const status = WORST_FIRST.find((level) => alerts.some((alert) => alert.level === level)) ?? "ok";
  return { status, alerts, storage: { usedBytes: usage, quotaBytes: quota }, contexts };
}
