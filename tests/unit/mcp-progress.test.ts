import { expect, onTestFinished, test, vi } from "vitest";
import { ProgressReporter } from "../../src/mcp/progress.js";

test("progress is prompt, batched, kept up in silence, and stops", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const reports = [];
  const reporter = new ProgressReporter((report) => reports.push(report));
  for (const text of ["a", "b", "c"]) reporter.add({ output_type: "stream", name: "stdout", text });
  expect(reports).toHaveLength(1);
  vi.advanceTimersByTime(6000);
  expect(reports).toEqual(["a", "bc", "Still working"].map((message, index) => ({ progress: index + 1, message })));
  reporter.stop();
  expect(vi.getTimerCount()).toBe(0);
});
