import fc from "fast-check";
import { expect, test } from "vitest";
import { compareCells, withCellRestored } from "../../src/app/history/compare.js";
import { dueToGo } from "../../src/archive/retention.js";
import { listEvictable } from "../../src/storage/eviction.js";
import { openMemoryDb } from "../../src/storage/memory-db.js";
import { Store } from "../../src/storage/store.js";

// Node 20 lacks it.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const it of items) (groups.get(keyOf(it)) ?? groups.set(keyOf(it), []).get(keyOf(it))).push(it);
  return groups;
};

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const NOW = 1000 * DAY;

const item = (age, more = {}) => ({
  workspace: "w",
  path: "a",
  reason: "version",
  keptAt: NOW - age,
  data: { size: 1 },
  ...more,
});
function staying(items, now = NOW, budget = undefined) {
  const going = new Set(dueToGo(items, now, budget));
  return items.filter((it) => !going.has(it));
}

test("a version a minute for 100 days thins to one an hour, a day and a week, and the first stays", () => {
  const all = Array.from({ length: 100 * 24 * 60 }, (_, index) => item((index + 0.5) * MINUTE));
  const ages = staying(all).map(({ keptAt }) => NOW - keptAt);
  const between = (from, to) => ages.filter((age) => age >= from && age < to).length;
  expect([between(0, HOUR), between(HOUR, DAY), between(DAY, 30 * DAY), between(30 * DAY, 99 * DAY)]).toEqual([
    60, 23, 29, 11,
  ]);
  expect(ages.at(-1)).toBe(NOW - all.at(-1).keptAt);
});

test("the newest ten versions stay, however old", () => {
  const all = Array.from({ length: 30 }, (_, index) => item(200 * DAY + (index + 1) * MINUTE));
  expect(staying(all)).toEqual([...all.slice(0, 10), all.at(-1)]);
});

test("past the budget, the largest history loses its oldest first", () => {
  const small = [item(50 * MINUTE), item(55 * MINUTE)];
  const large = [1, 2, 3].map((age) => item(age * MINUTE, { path: "b", data: { size: 40 } }));
  expect(staying([...small, ...large], NOW, 100)).toEqual([...small, ...large.slice(0, 2)]);
});

test("the bin keeps for 30 days, what code deleted pushes out only its like, and what is unwritten stays", () => {
  const deleted = (age, more) => item(age * DAY, { reason: "deleted", data: { size: 60 }, ...more });
  const kept = [deleted(29), deleted(28), deleted(1, { byCode: true }), deleted(99, { reason: "unwritten" })];
  expect(staying([...kept, deleted(30), deleted(2, { byCode: true })], NOW, 100)).toEqual(kept);
});

test("on a full disk the archive goes oldest first, after downloads and before any variables", async () => {
  const store = new Store(openMemoryDb());
  const data = new Blob(["x"]);
  await store.write(["archive", "assets", "checkpoints"], async (tx) => {
    await tx.put("checkpoints", "variables", { contextId: "variables", data, wheels: [], savedAt: 0 });
    await tx.put("assets", "download", data);
    for (const [id, age, reason] of [
      ["newer", 1, "deleted"],
      ["older", 2, "version"],
      ["only copy", 3, "unwritten"],
    ])
      await tx.put("archive", id, { ...item(age), id, reason, data });
  });
  expect((await store.read([], listEvictable)).map(({ key }) => key)).toEqual([
    "download",
    "older",
    "newer",
    "variables",
  ]);
});

const cell = (id, source = id, outputs = []) => ({ id, cell_type: "code", source, outputs, metadata: {} });
const summary = (rows) => rows.map(({ was, now, differences }) => `${(now ?? was).source} ${differences}`.trim());

test("cells are compared by id, or by text and order where a tool wrote no ids", () => {
  const was = ["a", "b", "c", "d", "e"].map((id) => cell(id));
  const now = [cell("e"), cell("a", "A"), cell("new"), cell("c", "c", [{}]), cell("d")];
  expect(summary(compareCells(was, now))).toEqual(["e moved", "A text", "b deleted", "new added", "c outputs", "d"]);
  expect(summary(compareCells(was.slice(0, 3), [cell("1", "a"), cell("2", "B"), cell("3", "c")]))).toEqual([
    "a",
    "B text",
    "c",
  ]);
});

test("restoring one cell brings back its text, changes no other, and leaves ids unique", () => {
  const cells = fc
    .uniqueArray(fc.tuple(fc.constantFrom(..."abcdef"), fc.constantFrom(..."xyz")), { selector: ([id]) => id })
    .map((all) => all.map(([id, source]) => cell(id, source)));
  fc.assert(
    fc.property(cells, cells, (was, now) => {
      const rows = compareCells(was, now);
      expect(rows.flatMap((row) => row.now ?? [])).toEqual(now);
      expect(new Set(rows.flatMap((row) => row.was ?? []))).toEqual(new Set(was));
      for (const row of rows.filter((it) => it.was)) {
        const restored = withCellRestored(rows, row);
        expect(restored.filter((it) => now.includes(it))).toEqual(now.filter((it) => it !== row.now));
        expect(restored.filter((it) => !now.includes(it)).map(({ source }) => source)).toEqual([row.was.source]);
        expect(new Set(restored.map(({ id }) => id)).size).toBe(restored.length);
      }
    }),
  );
});
