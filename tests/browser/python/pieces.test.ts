import { expect, onTestFinished, test, vi } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";
import { rewriteTable, withDatabase } from "../../support/stored.js";

const MB = 2 ** 20;
const FILL = `
import random, zlib
data = bytearray(random.randbytes(1021) * 40_000)
with open('/tmp/large', 'wb') as file: file.write(data[:9_000_000])
total = lambda: (zlib.adler32(data), zlib.adler32(open('/tmp/large', 'rb').read()))`;

test("a checkpoint writes what changed, and counts only once all of that is stored", async () => {
  let sandbox = await openSandbox();
  const name = sandbox.testName;
  let python = await sandbox.createContext({ name: "py" });
  async function reopen() {
    await sandbox.close();
    sandbox = await openSandbox({ name });
    python = await sandbox.getContext(python.id);
  }
  const disk = { written: 0, room: Infinity };
  const { put } = IDBObjectStore.prototype;
  const spy = vi.spyOn(IDBObjectStore.prototype, "put").mockImplementation(function (value, key) {
    if (this.name === "pieces") disk.written += value.size;
    if (this.name === "pieces" && disk.written > disk.room) throw new DOMException("Refused", "UnknownError");
    return put.call(this, value, key);
  });
  onTestFinished(() => spy.mockRestore());
  async function writtenBy(code) {
    disk.written = 0;
    await evaluate(python, code);
    await python.checkpoint();
    return disk.written;
  }
  const pieceKeys = () => withDatabase(name, (db) => db.getAllKeys("pieces"));

  expect(await writtenBy(FILL)).toBeGreaterThan(45 * MB);
  expect(await writtenBy("data[5] ^= 1")).toBeLessThan(3 * MB);
  await reopen();
  expect(await writtenBy("data[20_000_000:20_004_096] = bytes(4096)")).toBeLessThan(3 * MB);

  // What another tab has evicted is written again.
  await withDatabase(name, (db) => db.clear("pieces"));
  const total = await evaluate(python, "total()");
  await python.checkpoint();
  const keys = await pieceKeys();

  disk.room = 20 * MB;
  await expect(writtenBy("data.reverse()")).rejects.toMatchObject({ code: "STORAGE_FAILED" });
  await reopen();
  disk.room = Infinity;
  expect(await pieceKeys()).toEqual(keys);
  expect(await python.run("total()")).toMatchObject({ result: total, recovery: { lostRuns: 1 } });

  await sandbox.close();
  await rewriteTable(name, "pieces", async (blob) =>
    blob.size === 8 * MB ? new Blob([new Uint8Array(await blob.arrayBuffer()).reverse()]) : blob,
  );
  await reopen();
  expect((await python.run("1")).recovery.message).toContain("damaged");
  await python.checkpoint();
  await python.stop();
  expect(await pieceKeys()).toEqual([]);
});
