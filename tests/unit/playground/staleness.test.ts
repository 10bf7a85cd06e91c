import { createCell } from "sandtab/notebook";
import { expect, test } from "vitest";
import { CellList } from "../../../src/app/notebook/cell-list.js";
import { Runner } from "../../../src/app/notebook/runner.js";
import { runStale } from "../../../src/app/stale/run-stale.js";
import { noteUndo, staleReason } from "../../../src/app/stale/staleness.js";

/** A notebook in a language where `a b = c d` reads c and d and binds a and b, and reading `fail` fails. */
function notebookOf(...sources) {
  const cells = new CellList(sources.map((source) => createCell("code", source)));
  const ran = [];
  async function run(code) {
    const [bound, read] = code.split("=").map((side) => side.match(/[a-z]+/g) ?? []);
    const executionCount = ran.push(code);
    return { success: !read.includes("fail"), outputs: [], executionCount, durationMs: 0, names: { read, bound } };
  }
  const runner = new Runner(cells, { connect: async () => ({ run, checkpoint: async () => {} }) });
  const all = cells.all.value;
  async function runs(start) {
    const from = ran.length;
    start();
    await expect.poll(() => runner.isBusy.value, { interval: 1 }).toBe(false);
    return ran.slice(from);
  }
  return {
    all,
    runAll: () => runs(() => runner.run(all)),
    runOne: (index) => runs(() => runner.run([all[index]])),
    refresh: () => runs(() => runStale({ cells, runner })),
    stale: () => all.flatMap((cell, index) => (staleReason(cell) ? index : [])),
  };
}

test("an edit marks its cell until it is taken back, and running the stale cells follows the change down", async () => {
  const { all, runAll, refresh, stale } = notebookOf("x = 1", "other = 2", "y = x", "= y", "= other");
  all[0].setSource("x = 0");
  expect(stale()).toEqual([]);
  await runAll();
  all[0].setSource("x = 2");
  expect(staleReason(all[0])).toBe("edited since it ran");
  all[0].setSource("x = 0\n");
  expect(stale()).toEqual([]);
  all[0].setSource("x = 2");
  expect(await refresh()).toEqual(["x = 2", "y = x", "= y"]);
  expect(stale()).toEqual([]);
});

test("a name that is bound again marks its readers, but a notebook that ran in order is up to date", async () => {
  const { all, runAll, runOne, refresh, stale } = notebookOf("df = 1", "= df", "df = df 1", "df = df 2", "= df");
  await runAll();
  expect(stale()).toEqual([]);
  await runOne(3);
  expect([stale(), staleReason(all[4])]).toEqual([[1, 4], "df changed since it ran"]);
  await runOne(0);
  expect(await refresh()).toEqual(["= df", "df = df 1", "df = df 2", "= df"]);
  expect(stale()).toEqual([]);
});

test("running the stale cells stops at an error", async () => {
  const { all, runAll, refresh, stale } = notebookOf("x = 1", "= x");
  await runAll();
  all[0].setSource("x = fail");
  expect([await refresh(), stale()]).toEqual([["x = fail"], [1]]);
});

test("an undo takes back the marks of its runs only, and is not offered to be run again", async () => {
  const { all, runAll, runOne, stale } = notebookOf("x = 1", "y = 1", "= x", "= y");
  await runAll();
  await runOne(0);
  await runOne(1);
  all[1].setSource("y = 2");
  noteUndo(all, 6, 6);
  expect([stale(), all[1].notes.value.undone]).toEqual([[2], true]);
});

test("notes from a file may hold anything", async () => {
  const { all, runOne, stale } = notebookOf("x = 1", "= x", "= x");
  all[1].note({ read: "x", rebound: { 0: 1 }, updated: 3 });
  all[2].note({ code_hash: "?", read: [null, "x"], rebound: [null, [{}], 7] });
  await runOne(0);
  expect(stale()).toEqual([2]);
});
