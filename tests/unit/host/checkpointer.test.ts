import { expect, test, vi } from "vitest";
import { CheckpointSchedule } from "../../../src/context/checkpoint-schedule.js";
import { Checkpointer } from "../../../src/context/checkpointer.js";
import { OwnershipLost } from "../../../src/protocol/errors.js";
import { Images } from "../../../src/storage/images.js";
import { storedContext } from "./support.js";

async function setUp() {
  const stored = await storedContext();
  const { keeper } = stored;
  const checkpoints = new Images(stored.store, false).checkpointsOf(keeper.record, keeper.fence);
  const snapshot = vi.fn(async () => ({ build: "b", data: new Blob(["state"]), wheels: [], savedAt: 0 }));
  const checkpointer = new Checkpointer({ worker: {}, snapshot }, keeper, checkpoints);
  await keeper.countRun();
  const save = async () => (await checkpointer.take()).stored;
  const savedRuns = async () => (await checkpoints.get())?.runs;
  return { ...stored, checkpointer, snapshot, save, savedRuns };
}

test("a checkpoint counts the runs before its snapshot, not those that start while it is stored", async () => {
  const { checkpointer, keeper, records, savedRuns } = await setUp();
  expect(checkpointer.isBehind).toBe(true);
  const { stored } = await checkpointer.take();
  expect(checkpointer.isBehind).toBe(false);
  await Promise.all([keeper.countRun(), stored]);
  const { ledger } = await records.get(keeper.record.id);
  expect([await savedRuns(), ledger.runs, checkpointer.isBehind]).toEqual([1, 2, true]);
});

test("a failed store is due again, later each time, and its cause is kept until one succeeds", async () => {
  const { checkpointer, keeper, disk, save, savedRuns } = await setUp();
  const waits = [checkpointer.schedule.quietMs];
  disk.fails = true;
  for (const _ of [1, 2]) {
    await expect(save()).rejects.toMatchObject({ code: "STORAGE_FAILED" });
    waits.push(checkpointer.schedule.quietMs);
  }
  expect(waits.map(Math.round)).toEqual([750, 1500, 3000]);
  expect([checkpointer.isBehind, keeper.record.lossCause]).toEqual([true, expect.stringContaining("the disk failed")]);
  disk.fails = false;
  await save();
  expect([checkpointer.isBehind, keeper.record.lossCause, await savedRuns()]).toEqual([false, undefined, 1]);
});

test("a state that cannot be saved leaves the last checkpoint alone", async () => {
  const { keeper, snapshot, save, savedRuns } = await setUp();
  await save();
  await keeper.countRun();
  snapshot.mockRejectedValueOnce(new Error("The state is over the limit."));
  await expect(save()).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  expect(await savedRuns()).toBe(1);
});

test("a save that gave way leaves the context behind, and the next one stores the pieces of both", async () => {
  const { checkpointer, snapshot, store, save, savedRuns } = await setUp();
  const piece = (id) => ({ id, size: 1, data: new Blob([id]) });
  snapshot.mockResolvedValueOnce({ isPartial: true, pieces: [piece("a")] });
  expect(await checkpointer.take(new AbortController().signal)).toBeUndefined();
  expect([checkpointer.isBehind, await savedRuns()]).toEqual([true, undefined]);
  snapshot.mockImplementationOnce(async (_base, held) => ({ data: new Blob(), pieces: [...held, piece("b")] }));
  await save();
  const stored = await Promise.all((await store.list("pieces")).map((it) => it.text()));
  expect([checkpointer.isBehind, await savedRuns(), stored]).toEqual([false, 1, ["a", "b"]]);
});

test("a tab whose context was taken over stores nothing, and learns of it", async () => {
  const { keeper, records, save, savedRuns } = await setUp();
  keeper.onFenced = vi.fn(() => keeper.disown());
  await records.takeOver(keeper.record.id);
  await expect(save()).rejects.toBeInstanceOf(OwnershipLost);
  await expect(keeper.countRun()).rejects.toBeInstanceOf(OwnershipLost);
  const { ledger } = await records.get(keeper.record.id);
  expect([await savedRuns(), ledger.runs, keeper.onFenced.mock.calls.length]).toEqual([undefined, 1, 1]);
});

test("earlier work is saved before a run that may be long, but quick runs are not slowed by it", () => {
  const schedule = new CheckpointSchedule();
  const isDue = (code, placeInQueue) => schedule.isDueBefore({ task: { kind: "cell", code }, placeInQueue });
  expect([isDue("print(1)"), isDue("x = 1", "last"), isDue("fit()", "middle"), isDue("while True: pass")]).toEqual([
    false,
    false,
    true,
    true,
  ]);
  schedule.noteSnapshot(1000, 0, 20);
  expect([isDue("fit()", "middle"), isDue("while True: pass"), isDue("fit()", "last")]).toEqual([false, false, true]);
  schedule.noteSnapshot(1000, 0, 1024);
  expect(isDue("fit()", "last")).toBe(false);
  schedule.noteRun(10_000);
  expect(isDue("x = 1")).toBe(true);
});
