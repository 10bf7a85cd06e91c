import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { FileMirror } from "../../workers/javascript/files.js";
import { Contents } from "../../workers/shared/contents.js";

const PAGE = 2 ** 20;
const nearAnEdge = fc
  .tuple(fc.nat(2), fc.integer({ min: -2, max: 2 }))
  .map(([pages, off]) => Math.max(0, pages * PAGE + off));

test("paged contents hold what a plain array would", async () => {
  const steps = fc.array(fc.tuple(fc.boolean(), nearAnEdge, nearAnEdge), { maxLength: 6 });
  const property = fc.asyncProperty(steps, nearAnEdge, async (edits, start) => {
    const contents = new Contents();
    let plain = Buffer.alloc(0);
    for (const [index, [isWrite, at, length]] of edits.entries()) {
      const size = isWrite ? Math.max(plain.length, length && at + length) : at;
      plain = Buffer.concat([plain, Buffer.alloc(size)], size);
      if (!isWrite) contents.resize(at);
      else if (length > 0) contents.write(plain.fill(index + 1, at, at + length).subarray(at, at + length), at);
    }
    expect(plain.subarray(start).equals(contents.bytes(start))).toBe(true);
    expect(plain.equals(new Uint8Array(await contents.toBlob().arrayBuffer()))).toBe(true);
  });
  await fc.assert(property, { numRuns: 60 });
});

test("an append to a stored file reads none of it, and reports only what was added", async () => {
  const copy = new FileMirror();
  copy.apply([{ type: "file", path: "log", data: new Blob(["old"]), modifiedAt: 0, version: "1" }]);
  // Node has no FileReaderSync, so a read would throw.
  copy.write(copy.entries.get("log"), new TextEncoder().encode("+"));
  const [change] = copy.take();
  expect(change.from).toEqual({ path: "log", version: "1", modifiedAt: 0, size: 3 });
  expect([new TextDecoder().decode(change.appended), await copy.blobAt("log").text()]).toEqual(["+", "old+"]);
});

test("a small file is reported as plain bytes, which a later write leaves as they were", () => {
  const copy = new FileMirror();
  const file = copy.putFile("a", Uint8Array.of(1, 2, 3));
  const [first] = copy.take();
  copy.write(file, Uint8Array.of(9), 0);
  const [second] = copy.take();
  copy.resize(file, 1);
  copy.resize(file, 3);
  const reported = [first, second, ...copy.take()].map(({ data }) => new Uint8Array(data).join(""));
  expect(reported).toEqual(["123", "923", "900"]);
});

test("a file moves in from a volume of another bundle", async () => {
  vi.resetModules();
  const outside = new (await import("../../workers/javascript/files.js")).FileMirror();
  const copy = new FileMirror();
  outside.putFile("tmp/a", Uint8Array.of(1));
  outside.move("tmp/a", "a", copy);
  expect(copy.take()).toMatchObject([{ type: "file", path: "a", data: Uint8Array.of(1).buffer }]);
  expect(outside.isEmpty("tmp")).toBe(true);
});
