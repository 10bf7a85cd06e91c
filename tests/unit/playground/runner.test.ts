import { createCell } from "sandtab/notebook";
import { expect, test } from "vitest";
import { CellList } from "../../../src/app/notebook/cell-list.js";
import { Runner } from "../../../src/app/notebook/runner.js";

const printed = (text) => ({ output_type: "stream", name: "stdout", text });

test("a timer's output that overtakes the result of its run is kept after that run's own", async () => {
  const cells = new CellList([createCell("code", "first"), createCell("code", "second")]);
  async function run(code) {
    runner.showLateOutput(printed(`, after ${code}`));
    return { success: true, outputs: [printed(code)], executionCount: 1, durationMs: 0 };
  }
  const runner = new Runner(cells, { connect: async () => ({ run }) });
  runner.run(cells.all.value);
  await expect.poll(() => runner.isBusy.value).toBe(false);
  expect(cells.snapshot().map((cell) => cell.outputs)).toEqual([
    [printed("first, after first")],
    [printed("second, after second")],
  ]);
});
