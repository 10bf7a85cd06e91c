import { expect, test } from "vitest";
import { emptyLedger } from "../../../src/context/ledger.js";
import { evict, listEvictable } from "../../../src/storage/eviction.js";
import { Images } from "../../../src/storage/images.js";
import { storedContext } from "./support.js";

const MB = 2 ** 20;

/** Pieces are given as `{ id: megabytes }`. The sizes are only claimed, and so cost the test nothing. */
async function setUp() {
  const { store, keeper } = await storedContext();
  const checkpoints = new Images(store, false).checkpointsOf(keeper.record, keeper.fence);
  let runs = 0;
  async function save(sizes, { asPoint = true } = {}) {
    const pieces = Object.entries(sizes).map(([id, size]) => ({ id, size: size * MB, data: new Blob([id]) }));
    await checkpoints.put({ build: "b", data: new Blob(), wheels: [], savedAt: 0, runs: ++runs, pieces });
    const ledger = { ...emptyLedger(), runs };
    if (asPoint) await checkpoints.addPoint({ executionCount: runs + 1, lastCell: runs, ledger });
  }
  const points = async () => (await checkpoints.points()).map((it) => it.executionCount);
  const pieces = async () => (await Promise.all((await store.list("pieces")).map((it) => it.text()))).join("");
  return { store, checkpoints, save, points, pieces };
}

test("undo points pay only for what they do not share, and the oldest go when they pass the budget", async () => {
  const { checkpoints, save, points, pieces } = await setUp();
  await save({ a: 900, b: 600 });
  await save({ a: 900, c: 400 });
  await save({ a: 900, d: 100 });
  expect([await points(), await pieces()]).toEqual([[2, 3, 4], "abcd"]);
  await save({ a: 900, e: 1 }, { asPoint: false });
  expect([await points(), await pieces()]).toEqual([[3, 4], "acde"]);
  expect([await checkpoints.revertTo(2), await checkpoints.revertTo(3)]).toEqual([false, true]);
  expect([await points(), await pieces(), (await checkpoints.get()).runs]).toEqual([[], "ac", 2]);
});

test("a checkpoint that lacks a run is no undo point, and one that lacks a piece is not stored", async () => {
  const { checkpoints, save, points } = await setUp();
  await save({ a: 1 }, { asPoint: false });
  await checkpoints.addPoint({ executionCount: 3, lastCell: 2, ledger: { ...emptyLedger(), runs: 2 } });
  const lacking = { ...(await checkpoints.get()), runs: 2, pieces: [{ id: "gone", size: 1 }] };
  await expect(checkpoints.put(lacking)).rejects.toThrow("evicted");
  expect([await points(), (await checkpoints.get()).runs]).toEqual([[], 1]);
});

test("a full disk takes undo points first, and never a piece that a newer state needs", async () => {
  const { store, save, pieces } = await setUp();
  await save({ a: 1, b: 2 });
  await save({ a: 1, c: 4 });
  await save({ c: 4, d: 8 }, { asPoint: false });
  const steps = [];
  for (const item of await store.read([], listEvictable)) {
    await store.write([], (tx) => evict(tx, item));
    steps.push([item.table, item.size / MB, await pieces()]);
  }
  expect(steps).toEqual([
    ["undoPoints", 2, "acd"],
    ["undoPoints", 1, "cd"],
    ["checkpoints", 12, ""],
  ]);
});

test("a full disk spares what an earlier build's variables need, for as long as they are there", async () => {
  const { store, checkpoints } = await setUp();
  const carry = { format: 1, core: { "python.wasm": "core" } };
  const checkpoint = { build: "b", carry, data: new Blob(), wheels: [{ sha256: "wheel" }], savedAt: 0, runs: 1 };
  await checkpoints.put(checkpoint);
  await checkpoints.keepEngine(checkpoint, new Blob());
  for (const key of ["core", "other", "wheel"]) await store.write([], (tx) => tx.put("assets", key, new Blob()));
  async function downloadsFor(build) {
    const items = await store.read([], (tx) => listEvictable(tx, undefined, build));
    return items.flatMap(({ table, key }) => (table === "assets" ? key : []));
  }
  expect(await downloadsFor("b")).toEqual(["core", "other", "wheel"]);
  expect(await downloadsFor("later")).toEqual(["other"]);
  await checkpoints.drop();
  expect(await downloadsFor("later")).toEqual(["core", "engine:b:core", "other", "wheel"]);
});
