import { expect, onTestFinished, test, vi } from "vitest";
import { walkSteps } from "../../../src/carrying/steps.js";

/** Each step is a kind, which says what it does. Gives the places of the steps that the last worker took. */
async function walk(kinds, { waitsMs = 0, bytes = 0 } = {}) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let workers = 0;
  async function start() {
    const isFirst = workers++ === 0;
    const worker = {};
    const ended = new Promise((_, reject) => {
      worker.end = (reason) => {
        worker.endedBy ??= reason;
        reject(reason);
      };
    });
    ended.catch(() => {});
    const [taken, startedAt] = [[], Date.now()];
    async function call({ do: what, step }) {
      if (what !== "take") return what === "begin" ? kinds.map((kind) => ({ name: "x", kind })) : taken;
      const kind = kinds[step];
      if (kind === "dies" || (kind === "dies once" && isFirst)) throw new Error("died");
      if (kind.startsWith("hangs")) await ended;
      if (kind === "takes a minute") await Promise.race([ended, new Promise((done) => setTimeout(done, 60_000))]);
      taken.push(step);
    }
    return { worker, call, isWaiting: () => Date.now() - startedAt < waitsMs };
  }
  const walking = walkSteps(start, { bytes, signal: new AbortController().signal, onProgress() {} });
  const outcome = walking.then(({ outcome }) => outcome, String);
  await vi.runAllTimersAsync();
  return { taken: await outcome, workers };
}

test("a step that hangs is left out, and one that ends its worker gets a second chance", async () => {
  expect(await walk(["list", "dies once", "hangs", "dies", "list"])).toEqual({ taken: [0, 1, 4], workers: 5 });
});

test("many variables of a type that hangs cost only a few tries", async () => {
  expect(await walk([...Array(100).fill("hangs"), "list"])).toEqual({ taken: [100], workers: 4 });
});

test("the tries come to an end", async () => {
  const kinds = Array.from({ length: 100 }, (_, n) => `hangs ${n}`);
  expect(await walk(kinds)).toEqual({ taken: "Error: it took too long", workers: 13 });
});

test("a large state gets more time, and a download takes none", async () => {
  expect((await walk(["takes a minute"])).taken).toEqual([]);
  expect((await walk(["takes a minute"], { bytes: 2 ** 28 })).taken).toEqual([0]);
  expect((await walk(["takes a minute"], { waitsMs: 50_000 })).taken).toEqual([0]);
});
