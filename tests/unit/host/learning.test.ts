import { describe, expect, test } from "vitest";
import { languages } from "../../../src/languages.js";
import { bestFit } from "../../../src/learning/fit.js";
import { keepImage, keepPack } from "../../../src/learning/room.js";
import { packKey, Shelf } from "../../../src/learning/shelf.js";
import { listEvictable } from "../../../src/storage/eviction.js";
import { openMemoryDb } from "../../../src/storage/memory-db.js";
import { Store } from "../../../src/storage/store.js";

const { build } = languages.python;
const bytes = (size) => new Blob([new Uint8Array(size)]);
const wheel = (name, sha256 = name) => ({ name, sha256, imports: [name] });

function image(id, savedAt, more = {}) {
  const learned = { modules: [id], sought: [], moduleCount: 200, memoryMb: 50 };
  return { id, packageSet: id, build, savedAt, data: bytes(10), wheels: [], learned, ...more };
}

async function storeWith(rows = []) {
  const store = new Store(openMemoryDb());
  for (const [table, key, row] of rows) await store.write([table], (tx) => tx.put(table, key, row));
  return store;
}

const checkpointOn = (baseId) => ({ contextId: "chat", baseId, data: bytes(1), wheels: [], savedAt: 0 });
const keysOf = (store, table) => store.read([table], (tx) => tx.keys(table));

describe("the caps", () => {
  test("push out the oldest image on which no variables rest, and never a shipped one", async () => {
    const store = await storeWith([
      ["images", "shipped", image("shipped", 0, { learned: undefined })],
      ["checkpoints", "chat", checkpointOn("a")],
    ]);
    for (const [time, id] of ["a", "b", "c", "d"].entries()) await keepImage(store, image(id, time), 30);
    expect(await keysOf(store, "images")).toEqual(["a", "c", "d", "shipped"]);
    expect(await keepImage(store, image("large", 9, { data: bytes(21) }), 30)).toBe(false);
    expect(await keysOf(store, "images")).toEqual(["a", "c", "d", "shipped"]);
  });

  test("push out the oldest pack, and no download", async () => {
    const store = await storeWith([["assets", "wheel", bytes(100)]]);
    const order = [];
    for (const archive of ["c", "a", "b", "b"]) {
      await keepPack(store, packKey(archive), bytes(10), order, 20);
      order.push(packKey(archive));
    }
    expect(await keysOf(store, "assets")).toEqual([packKey("a"), packKey("b"), "wheel"]);
  });
});

test("on a full disk what was learned goes before all else, but not from under variables", async () => {
  const point = { contextId: "chat", executionCount: 1, checkpoint: checkpointOn("under a point") };
  const store = await storeWith([
    ["checkpoints", "chat", checkpointOn("under variables")],
    ["undoPoints", "chat\0", point],
    ["assets", "a download", bytes(1)],
    ["assets", packKey("a"), bytes(1)],
    ["images", "shipped", image("shipped", 0, { learned: undefined })],
    ...["unused", "under a point", "under variables"].map((id) => ["images", id, image(id, 1)]),
  ]);
  const order = (await store.read([], listEvictable)).map(({ table, key }) => (table === "undoPoints" ? table : key));
  expect(order).toEqual(["unused", packKey("a"), "undoPoints", "shipped", "under a point", "a download", "chat"]);
});

test("an image that would not start is offered no more, but stays under its variables", async () => {
  const images = ["used", "unused"].map((id) => image(id, 0));
  const store = await storeWith([
    ["checkpoints", "chat", checkpointOn("used")],
    ...images.map((it) => ["images", it.id, it]),
  ]);
  const shelf = new Shelf({ lasts: false, find: async () => store, create: async () => store });
  expect(await shelf.images()).toHaveLength(2);
  for (const it of images) await shelf.withdraw(it);
  expect([await shelf.images(), await keysOf(store, "images")]).toEqual([[], ["used"]]);
});

describe("the image that fits", () => {
  const [numpy, pandas] = [wheel("numpy"), wheel("pandas")];
  const images = [
    image("numpy", 0, { wheels: [numpy], learned: { modules: ["numpy"], sought: ["numpy"], moduleCount: 150 } }),
    image("pandas", 0, {
      wheels: [numpy, pandas],
      learned: { modules: ["pandas"], sought: ["numpy", "pandas", "pyarrow"], moduleCount: 500 },
    }),
  ];

  test.for([
    ["is the one that has done the most", {}, "pandas"],
    ["holds nothing that the cell does not import", { modules: ["numpy"] }, "numpy"],
    ["has the context's own versions", { wheels: [numpy, wheel("pandas", "older")] }, "numpy"],
    ["did not look for a package that is now there", { wheels: [numpy, pandas, wheel("pyarrow")] }, "numpy"],
    ["need not hold a package that it never looked for", { wheels: [numpy, pandas, wheel("rich")] }, "pandas"],
    ["gives way to the workspace", { local: ["numpy"] }, undefined],
  ])("%s", ([, differences, expected]) => {
    const situation = { modules: ["numpy", "pandas"], wheels: [numpy, pandas], local: [], ...differences };
    expect(bestFit(images, situation)?.id).toBe(expected);
  });
});
