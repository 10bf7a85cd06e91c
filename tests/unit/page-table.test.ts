import fc from "fast-check";
import { expect, test } from "vitest";
import { PageTable } from "../../workers/python/image/page-table.js";

const MB = 2 ** 20;
const PAGES = 20 * 1024;

function newHeap() {
  const memory = new WebAssembly.Memory({ initial: PAGES / 64 });
  const heap = { memory, bytes: new Uint8Array(memory.buffer), top: PAGES * 1024, stack: { from: 0, to: 0 } };
  return { bytes: Buffer.from(memory.buffer), table: new PageTable(heap) };
}

/** Saves as a snapshot does, but leaves off after that many steps. Gives the image if it got to the end. */
function save(table, pieces, steps = Infinity) {
  for (const _ of table.scan()) if (steps-- <= 0) return;
  table.tidy();
  for (const { id, data } of table.writeLayers()) {
    pieces.set(id, data);
    if (steps-- <= 0) return;
  }
  return table.describe(table.layers);
}

async function restored(heap, pieces) {
  const read = async ({ id }) => [id, new Uint8Array(await pieces.get(id).arrayBuffer())];
  const data = new Map(await Promise.all(heap.layers.map(read)));
  const copy = newHeap();
  copy.bytes.fill(7, 0, MB);
  const mend = copy.table.restore(undefined, { manifest: { heap }, read: (id) => data.get(id) });
  copy.bytes.fill(9, 3 * MB, 4 * MB);
  mend();
  return copy;
}

const edit = fc.record({
  at: fc.nat(PAGES * 1024),
  length: fc.oneof(fc.nat(4096), fc.nat(12 * MB)),
  byte: fc.nat(3),
  steps: fc.nat(9),
  losesLayer: fc.boolean(),
});

test("the heap comes back whole after any edits, lost layers and saves that were left off", () =>
  fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 4, maxLength: 8 }), async (edits) => {
      const { bytes, table } = newHeap();
      const pieces = new Map();
      for (const { at, length, byte, steps, losesLayer } of edits) {
        bytes.subarray(at, at + length).fill(byte);
        if (losesLayer) pieces.delete(table.layers[0]?.id);
        table.keepLayers(new Set(pieces.keys()));
        save(table, pieces, steps);
      }
      expect((await restored(save(table, pieces), pieces)).bytes.equals(bytes)).toBe(true);
    }),
    { numRuns: 10, seed: 1 },
  ));

test("many small saves leave few layers, of which at most half is outdated", () => {
  const { bytes, table } = newHeap();
  const pieces = new Map();
  for (let round = 0; round < 40; round++) {
    const at = ((round * 7) % 30) * 640 * 1024;
    bytes.fill(round + 1, at, at + 1100 * 1024);
    const { layers } = save(table, pieces);
    expect(layers.length).toBeLessThanOrEqual(18);
    expect(layers.reduce((sum, { id }) => sum + pieces.get(id).size, 0)).toBeLessThanOrEqual(2 * table.ownBytes);
  }
});

test("a change to any one bit of a page is seen", () => {
  const { bytes, table } = newHeap();
  for (let bit = 0; bit < 8192; bit++) bytes[bit * 1024 + (bit >> 3)] = 1 << (bit & 7);
  save(table, new Map());
  expect(table.ownPages()).toEqual([[0, 8192]]);
});
