import { expect, test, vi } from "vitest";
import { OwnershipLost, SandboxError } from "../../../src/protocol/errors.js";
import { limits } from "../../../src/protocol/limits.js";
import { Router } from "../../../src/routing/router.js";
import { TabSilent } from "../../../src/tabs/peers.js";
import { deferred } from "./support.js";

const run = (code) => ({ type: "run", task: { kind: "cell", code } });
const send = (topic, json = "0") => ({ type: "send", message: { topic, json, buffers: [] } });
const nextTask = () => new Promise((resolve) => setTimeout(resolve));
const tabClosed = () => new SandboxError("SANDBOX_CLOSED", "closed");

/** `owners` are what the searches find in turn: another tab, as a function that takes its call, or "here". */
function setUp(...owners) {
  const calls = [];
  const hold = (name) => (what, caller) => {
    const call = { name: name(what), what, caller, ...deferred() };
    calls.push(call);
    return call.promise;
  };
  const context = {
    run: hold(({ task }) => task.code),
    send: hold(({ topic }) => topic),
    interrupt: async () => false,
    restart: async () => {},
    checkpoint: async () => {},
    flush: async () => {},
  };
  let tab = "here";
  const owned = new Map(owners.length === 0 ? [["id", context]] : []);
  const locate = vi.fn(async () => {
    tab = owners.shift();
    return tab === "here" ? owned.set("id", context).get("id") : "other tab";
  });
  const peers = { call: (_tab, request, exchange) => tab(request, exchange) };
  const router = new Router({ owned, locate }, peers, ["https://a.example"], new AbortController().signal);
  return { router, peers, owned, locate, calls, names: () => calls.map(({ name }) => name) };
}

test("runs go one at a time, and messages pass a run under way but not each other", async () => {
  const { router, calls, names } = setUp();
  const all = [run("first"), run("second"), send("a"), send("b"), run("third")].map((it) => router.send("id", it));
  for (const [finished, expected] of [
    [undefined, "first a"],
    ["first", "first a second"],
    ["second", "first a second"],
    ["a", "first a second b"],
    ["b", "first a second b third"],
    ["third", "first a second b third"],
  ]) {
    calls.find(({ name }) => name === finished)?.resolve();
    await nextTask();
    expect(names().join(" ")).toBe(expected);
  }
  await Promise.all(all);
  expect(calls.map(({ what }) => what.placeInQueue)).toEqual([undefined, undefined, "middle", undefined, "last"]);
  expect(router.hasCommandsFor("id")).toBe(false);
});

test("a run that is aborted in the queue, or overtaken by a restart, never reaches the owner", async () => {
  const { router, calls, names } = setUp();
  const impatient = new AbortController();
  void router.send("id", run("first"));
  const aborted = router.send("id", run("aborted"), { signal: impatient.signal });
  const overtaken = router.send("id", run("overtaken"));
  impatient.abort();
  expect((await aborted).result.abortReason).toBe("interrupt");
  await router.send("id", { type: "restart" });
  expect((await overtaken).result.abortReason).toBe("interrupt");
  expect([names(), calls[0].caller.signal.aborted]).toEqual([["first"], true]);
});

test("a command that its owner never began goes to the next one, which is found sooner after a silence", async () => {
  const gone = (error) => () => Promise.reject(error);
  const { router, calls, locate } = setUp(gone(tabClosed()), gone(new TabSilent()), "here");
  const result = router.send("id", run("once"));
  await nextTask();
  calls[0].resolve("done");
  expect([await result, locate.mock.calls.map(([, wasSilent]) => wasSilent)]).toEqual(["done", [false, false, true]]);
});

test("a run or a message that its owner had begun is never sent again", async () => {
  const diesAfterBeginning = async (_request, { ask }) => {
    ask({ kind: "begin", executionCount: 7 });
    throw new TabSilent();
  };
  const takenOver = vi.fn(async () => {});
  const { router, calls, locate } = setUp(diesAfterBeginning, takenOver, diesAfterBeginning, "here");
  expect((await router.send("id", run("once"))).result).toMatchObject({ abortReason: "crash", executionCount: 7 });
  await expect(router.send("id", send("once"))).rejects.toMatchObject({ code: "CONTEXT_CREATION_FAILED" });
  expect([calls, locate.mock.calls.map(([, wasSilent]) => wasSilent)]).toEqual([[], [false, true, false, true]]);
  expect(takenOver.mock.calls.map(([{ command }]) => command.type)).toEqual(["checkpoint"]);
});

test("a command that its sender confirmed too late is sent again", async () => {
  const owner = setUp();
  vi.spyOn(AbortSignal, "timeout").mockReturnValueOnce(AbortSignal.abort());
  const forward = (request, exchange) =>
    owner.peers.serve(request, { ...exchange, ask: async (it) => exchange.ask(it) });
  const sent = setUp(forward, forward).router.send("id", send("late"));
  for (const index of [0, 1]) {
    await nextTask();
    const { caller, resolve, reject } = owner.calls[index];
    caller.begin(0).then(() => resolve(`try ${index}`), reject);
  }
  expect(await sent).toBe("try 1");
});

test("a context that this tab loses with a command in hand passes it on, with this tab's ceiling", async () => {
  const { router, calls, owned } = setUp("here", async (request) => request.maxNetwork);
  const result = router.send("id", run("moved"));
  await nextTask();
  owned.clear();
  calls[0].reject(new OwnershipLost());
  expect(await result).toEqual(["https://a.example"]);
});

test("another tab's command runs under that tab's ceiling", async () => {
  const { peers, calls } = setUp();
  void peers.serve({ id: "id", command: run("theirs"), maxNetwork: [] }, {});
  expect(calls[0].caller.maxNetwork).toEqual([]);
  await expect(peers.serve({ id: "unknown", command: run("lost") }, {})).rejects.toBeInstanceOf(OwnershipLost);
});

test("messages past what may be waiting are refused at once", async () => {
  const { router, calls } = setUp();
  const large = send("large", "x".repeat(limits.messageBurst.bytes / 4));
  for (const _ of [1, 2, 3, 4]) void router.send("id", large);
  await expect(router.send("id", send("one more"))).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  calls[0].resolve();
  await nextTask();
  const fits = router.send("id", send("fits"));
  for (const index of [1, 2, 3, 4]) {
    calls[index].resolve(calls[index].name);
    await nextTask();
  }
  expect(await fits).toBe("fits");
});
