import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packImage, unpackImage } from "../../src/protocol/image-packing.js";

async function roundTrip(words: Uint32Array): Promise<Buffer> {
  const packed = await packImage(new Uint8Array(words.buffer)).arrayBuffer();
  return Buffer.concat([...unpackImage(packed)].map(({ buffer }) => Buffer.from(buffer)));
}

const near = (bound: number) => fc.integer({ min: -1100, max: 1100 }).map((offset) => (bound + offset) >>> 0);
const word = fc.oneof(
  fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  fc.string({ minLength: 4, maxLength: 4 }).map((text) => Buffer.from(text).readUInt32LE()),
  ...[0, 2 ** 16, 2.9e6, 4.2e6, 14e6, 2 ** 24, 2 ** 27].flatMap((it) => [near(it), near(it).map((n) => n - (n % 8))]),
);

test("any words come back as they were", () =>
  fc.assert(
    fc.asyncProperty(fc.array(word, { size: "large" }), async (list) => {
      const words = Uint32Array.from(list);
      expect((await roundTrip(words)).equals(Buffer.from(words.buffer))).toBe(true);
    }),
  ));

test("objects that point to their neighbours come back from several blocks, and gzip better", async () => {
  const fields = [() => 1, () => 3_000_000, (at: number) => 20e6 + 4 * (at - 2) + 16 * (at % 7)];
  const words = Uint32Array.from({ length: 600_000 }, (_, at) => fields[at % 4]?.(at) ?? 0);
  expect((await roundTrip(words)).equals(Buffer.from(words.buffer))).toBe(true);
  const packed = await packImage(new Uint8Array(words.buffer)).arrayBuffer();
  expect(gzipSync(packed).length).toBeLessThan(gzipSync(words).length / 2);
});
