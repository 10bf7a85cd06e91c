import { expect, test, vi } from "vitest";
import { Lifecycle } from "../../../src/context/lifecycle.js";
import { WorkerSlots } from "../../../src/kernel/worker-slots.js";
import { deferred, storedContext } from "./support.js";

/** A lifecycle whose starts the test finishes by hand. */
async function setUp(slots = new WorkerSlots(1)) {
  const { keeper } = await storedContext();
  const starts = [];
  const waker = {
    wake(_keeper, _network, life) {
      const { promise, resolve, reject } = deferred();
      const saved = deferred();
      const awake = { kernel: { worker: {} }, checkpointer: { settled: () => saved.promise } };
      life.addEventListener("abort", () => reject(life.reason));
      starts.push({ life, awake, reject, finish: () => resolve(awake), finishSaving: saved.resolve });
      return promise;
    },
  };
  const listener = { onStarted: vi.fn(), onDied: vi.fn() };
  const lifecycle = new Lifecycle(keeper, waker, slots, listener);
  const started = (count) =>
    vi.waitFor(() => expect(starts).toHaveLength(count), { interval: 1 }).then(() => starts.at(-1));
  async function wake() {
    const waking = lifecycle.wake([]);
    const start = await started(starts.length + 1);
    start.finish();
    await waking;
    return start;
  }
  return { lifecycle, listener, slots, starts, started, wake, record: keeper.record };
}

test("callers that come while it starts share one worker", async () => {
  const { lifecycle, started, starts, record } = await setUp();
  const both = Promise.all([lifecycle.wake([]), lifecycle.wake([])]);
  expect([lifecycle.phase, record.state]).toEqual(["starting", "starting"]);
  const { finish, awake } = await started(1);
  finish();
  expect(await both).toEqual([awake, awake]);
  expect([lifecycle.phase, record.state, starts.length]).toEqual(["awake", "idle", 1]);
});

test("a failed start leaves it asleep with its slot free, and says why", async () => {
  const { lifecycle, started, slots, listener } = await setUp();
  const waking = lifecycle.wake([]);
  const { reject, life } = await started(1);
  reject(new Error("no frame"));
  await expect(waking).rejects.toMatchObject({
    code: "CONTEXT_CREATION_FAILED",
    message: expect.stringContaining("no frame"),
  });
  expect([lifecycle.phase, life.aborted, slots.hasRoom]).toEqual(["asleep", true, true]);
  expect(listener.onStarted.mock.calls).toEqual([[undefined]]);
});

test("a worker's death is reported, and a discard is not", async () => {
  const { lifecycle, wake, listener, record } = await setUp();
  const first = await wake();
  first.finishSaving();
  lifecycle.discard(new Error("it went to sleep"));
  first.awake.kernel.worker.onEnd(first.life.reason);
  expect([listener.onDied.mock.calls, record.lossCause]).toEqual([[], undefined]);

  const crash = new Error("it crashed");
  (await wake()).awake.kernel.worker.onEnd(crash);
  expect([listener.onDied.mock.calls, record.lossCause, record.state]).toEqual([
    [[crash, false]],
    "it crashed",
    "asleep",
  ]);
});

test("the next worker waits for the last one's checkpoint to be stored", async () => {
  const { lifecycle, wake, started, starts } = await setUp();
  const { finishSaving } = await wake();
  lifecycle.discard(new Error("it went to sleep"));
  void lifecycle.wake([]);
  await new Promise((resolve) => setTimeout(resolve));
  expect(starts).toHaveLength(1);
  finishSaving();
  await started(2);
});

test("stop is final, also while it waits for a slot", async () => {
  const holder = await setUp();
  await holder.wake();
  const { lifecycle, starts } = await setUp(holder.slots);
  const waiting = lifecycle.wake([]);
  await new Promise((resolve) => setTimeout(resolve));
  lifecycle.stop();
  await expect(waiting).rejects.toMatchObject({ code: "CONTEXT_NOT_FOUND" });
  lifecycle.discard(new Error("too late"));
  await expect(lifecycle.wake([])).rejects.toMatchObject({ code: "CONTEXT_NOT_FOUND" });
  holder.lifecycle.stop();
  expect([lifecycle.phase, starts, holder.slots.hasRoom]).toEqual(["stopped", [], true]);
});
