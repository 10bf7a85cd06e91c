// Large state: what saving it costs, and what many files do to the main thread.

import type { Context } from "sandtab";
import { evaluate, openSandbox, quiet, repeat, time } from "./runners.js";

/** A different pattern in each megabyte, and no page of zeros. */
const fill = (megabytes: number) => `
import random, zlib
blocks = [bytearray(random.randbytes(1021) * 1028)[:2**20] for _ in range(${megabytes})]
total = lambda: sum(map(zlib.adler32, blocks))
n = 0`;
const SMALL_RUN = "n += 1; blocks[n][n] ^= 1";

/** The longest that a quick run takes, when sent at each of these times after the one before it. */
async function longestRun(context: Context, waits: number[]): Promise<number> {
  let longest = 0;
  for (const wait of waits) {
    await quiet(wait);
    longest = Math.max(longest, await time(() => evaluate(context, SMALL_RUN)));
  }
  return longest;
}

/** Times in milliseconds. It throws if the state comes back wrong. */
export async function largeState(megabytes: number) {
  let sandbox = await openSandbox();
  let context = await sandbox.createContext({ name: "large", memoryLimitMb: megabytes + 512 });
  async function expectTotal(expected: unknown, after: string) {
    if ((await evaluate(context, "total()")) !== expected) throw new Error(`The state is wrong after ${after}`);
  }
  try {
    await evaluate(context, fill(megabytes));
    const full = await time(() => context.checkpoint());
    const smalls: number[] = [];
    await repeat(5, async () => {
      await evaluate(context, SMALL_RUN);
      smalls.push(await time(() => context.checkpoint()));
    });
    // The context begins to save itself after 750 ms.
    const afterSmall = await longestRun(context, [0, 770, 790, 820, 860, 900]);
    await evaluate(context, "for block in blocks: block.reverse()");
    const afterLarge = await longestRun(context, [900, 1200, 1500, 2000]);
    await context.checkpoint();

    const expected = await evaluate(context, "total()");
    const undoable = await time(() => context.run("blocks[0].reverse(); del blocks", { undoable: true }));
    const undo = await time(() => context.undo());
    await expectTotal(expected, "an undo");
    await sandbox.close();
    sandbox = await openSandbox();
    context = await sandbox.getContext(context.id);
    const wake = await time(() => evaluate(context, "n"));
    await expectTotal(expected, "a reload");
    return { full, small: smalls.sort((a, b) => a - b)[2] as number, afterSmall, afterLarge, undoable, undo, wake };
  } finally {
    await context.stop();
    await sandbox.close();
  }
}

/** For each step, the longest time in which the page's own timers could not run. */
export async function manyFiles(count: number): Promise<Record<string, number>> {
  await using sandbox = await openSandbox();
  const files = sandbox.files("many");
  const pauses: Record<string, number> = {};
  async function step<T>(name: string, work: () => Promise<T>): Promise<T> {
    let last = performance.now();
    const timer = setInterval(() => {
      pauses[name] = Math.max(pauses[name] ?? 0, performance.now() - last);
      last = performance.now();
    });
    const result = await work();
    await quiet(50);
    clearInterval(timer);
    return result;
  }
  const writeAll = (data: Uint8Array | Blob | string) =>
    Promise.all(Array.from({ length: count }, (_, n) => files.write(`all/d${n % 10}/f${n}`, data)));
  await (await sandbox.createContext({ name: "first", workspace: "many" })).stop();

  await step("write Blobs at once", () => writeAll(new Blob([new Uint8Array(1000)])));
  await step("write bytes at once", () => writeAll(new Uint8Array(1000)));
  await step("list", () => files.list());
  const context = await step("start a context", () => sandbox.createContext({ name: "files", workspace: "many" }));
  await step("write text at once", () => writeAll("text"));
  await step("a run that is sent them", () => evaluate(context, "1"));
  await step("a run that writes them", () =>
    evaluate(context, `for n in range(${count}): open(f"{n}", "w").write("x")`),
  );
  await step("move", () => files.move("all", "moved"));
  await step("remove", () => files.remove("moved"));
  await sandbox.deleteWorkspace("many");
  return pauses;
}
