import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { logAbort, logSuccess } from "../../src/health/abort-log.js";
import { HealthMonitor } from "../../src/health/monitor.js";
import { assess } from "../../src/health/rules.js";

const MINUTE = 60_000;
const defaults = { abortsPerHour: 3, unrecoveredMs: 60 * MINUTE, consecutiveAborts: 2, reasons: ["error", "timeout"] };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watch(rules = defaults) {
  const fired = [];
  const monitor = new HealthMonitor(rules, ({ level }) => fired.push(level));
  const context = {
    fired,
    monitor,
    log: { aborts: [], streak: 0, recoveryMs: null },
    abort: (reason = "error") => set(logAbort(context.log, Date.now(), reason, "message")),
    succeed: () => set(logSuccess(context.log, Date.now())),
    levels: () => assess("ctx", context.log, rules, Date.now()).alerts.map(({ level }) => level),
  };
  function set(log) {
    context.log = log;
    monitor.observe("ctx", log);
  }
  return context;
}

test("more than three aborts in an hour warn once, until the hour has passed, and can warn again", () => {
  const context = watch();
  const stumble = (times) => {
    for (let n = 0; n < times; n++) {
      context.abort();
      context.succeed();
    }
  };
  stumble(3);
  expect(context.fired).toEqual([]);
  stumble(2);
  expect([context.fired, context.levels()]).toEqual([["warning"], ["warning"]]);
  vi.advanceTimersByTime(60 * MINUTE);
  expect(context.levels()).toEqual([]);
  stumble(4);
  expect(context.fired).toEqual(["warning", "warning"]);
});

test("an abort that no success follows becomes an error with time alone", () => {
  const context = watch();
  context.abort();
  vi.advanceTimersByTime(30 * MINUTE);
  context.abort();
  vi.advanceTimersByTime(30 * MINUTE - 1);
  expect(context.fired).toEqual([]);
  vi.advanceTimersByTime(1);
  expect(context.fired).toEqual(["error"]);
  vi.advanceTimersByTime(600 * MINUTE);
  context.succeed();
  expect([context.fired, context.levels(), context.log.recoveryMs]).toEqual([["error"], [], 660 * MINUTE]);
});

test("more than two in a row are critical, counting only the chosen reasons", () => {
  const context = watch();
  for (const reason of ["error", "interrupt", "timeout", "interrupt"]) context.abort(reason);
  expect(context.fired).toEqual([]);
  context.abort();
  expect(context.fired).toEqual(["critical"]);
});

test("a stopped context raises nothing later, and a log stays bounded", () => {
  const context = watch({ ...defaults, abortsPerHour: Infinity, consecutiveAborts: Infinity });
  for (let n = 0; n < 1000; n++) context.abort();
  expect(context.log.aborts).toHaveLength(100);
  context.monitor.observe("ctx", undefined);
  expect([vi.getTimerCount(), context.fired]).toEqual([0, []]);
});

test("no number of ordinary errors pushes a fault out of the log, or out of its streak", () => {
  const context = watch({ ...defaults, reasons: ["crash"] });
  context.abort("error");
  context.succeed();
  context.abort("crash");
  context.abort("crash");
  for (let n = 0; n < 300; n++) context.abort("error");
  expect([context.log.aborts.length, context.log.streak, context.fired]).toEqual([102, 102, []]);
  context.abort("crash");
  expect(context.fired).toEqual(["critical"]);
});
