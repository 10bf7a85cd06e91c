// A page that ignores the client and posts what it likes to the real embed.html.

import fc from "fast-check";
import { expect, inject, onTestFinished, test } from "vitest";
import { errorCodes } from "../../src/protocol/errors.js";
import { Link } from "../../src/protocol/link.js";
import { EmbedFrame } from "../../src/remote/embed-frame.js";
import { methods } from "../../src/remote/messages.js";
import { pack } from "../../src/remote/stand-ins.js";

const seed = Number(import.meta.env.SANDTAB_FUZZ_SEED ?? 6);
const runs = Number(import.meta.env.SANDTAB_FUZZ_RUNS ?? 1500);
const args = (...values) => pack(values).packed;

async function connect() {
  const frame = new EmbedFrame(`${inject("siteUrl")}embed.html`);
  onTestFinished(() => frame.remove());
  const port = await frame.connect();
  const link = new Link(
    (message) => port.postMessage(message),
    () => null,
  );
  port.onmessage = ({ data }) => link.receive(data);
  return { port, link };
}

async function connectAndOpen() {
  const { port, link } = await connect();
  await link.call({ to: "open", args: args({ packagesUrl: inject("packagesUrl") }) });
  await link.call({ to: "createContext", newHandle: -1, args: args({ name: "bystander", language: "javascript" }) });
  const run = async (code) => (await link.call({ to: "run", handle: -1, args: args(code) })).result;
  await run("let kept = 42");
  return { port, link, run };
}

// Text comes from a list, so that no input can spell a URL.
const traps = ["__proto__", "constructor", "prototype", "toString", "then", "callTool", "on", "length"];
const words = ["", " ", "a", "a/b.txt", "../a", "\0", "1 + 1", "files", "x".repeat(2000), ...traps];
const fields = ["language", "description", "key", "functions", "signal", "onInput", "onOutput", "stdin", "filePath"];
const scalar = fc.constantFrom(null, undefined, true, 0, -1, 1.5, NaN, Infinity, 1n, ...words);
const key = fc.constantFrom(...fields, ...traps);
const junk = fc.anything({ key, values: [scalar], maxDepth: 2, withMap: true, withSet: true, withTypedArray: true });
const uncloneable = fc.constantFrom(() => 1, Symbol(), new AbortController().signal, Promise.resolve());
const value = fc.oneof(scalar, scalar, junk, uncloneable, fc.dictionary(key, uncloneable, { maxKeys: 2 }));
const mostly = (likely) => fc.oneof({ arbitrary: likely, weight: 12 }, { arbitrary: junk, weight: 1 });
const addresses = [
  ...Object.entries(methods).flatMap(([to, names]) =>
    [...names, ...traps.slice(0, 2)].map((method) => ({ to, method })),
  ),
  ...["open", "delete", "createContext", "getContext", "fork", "run", "dispose", "release"].map((to) => ({ to })),
].filter(({ method }) => !["close", "stop", "prefetch"].includes(method));
const request = fc
  .tuple(
    fc.constantFrom(...addresses),
    fc.record({
      handle: mostly(fc.constantFrom(1, 1, 1, 2)).filter((it) => it !== -1),
      newHandle: fc.constant(2),
      workspace: mostly(fc.constant("fuzz")),
      args: mostly(fc.array(value, { maxLength: 2 }).map((values) => args(...values))),
    }),
  )
  .map(([address, rest]) => ({ ...address, ...rest }))
  .filter(({ to, handle }) => to !== "release" || handle !== 1);

test("every request is answered with a result or a SandboxError, and other contexts are unharmed", async () => {
  const { link, run } = await connectAndOpen();
  const options = { name: "target", language: "javascript", workspace: "own" };
  await link.call({ to: "createContext", newHandle: 3, args: args(options) });
  const { id } = await link.call({ to: "context", method: "info", handle: 3, args: args() });
  await link.call({ to: "getContext", newHandle: 1, args: args(id) });

  const outcomes = new Set();
  const property = fc.asyncProperty(mostly(request), async (message) => {
    const error = await link.call(message).then(
      () => undefined,
      (error) => error,
    );
    if (error) expect(errorCodes, error.message).toContain(error.code);
    outcomes.add(error?.code ?? "success");
    if (!error && message.to === "fork") await link.call({ to: "dispose", handle: 2 });
  });
  await fc.assert(property, { seed, numRuns: runs });
  expect([...outcomes]).toEqual(
    expect.arrayContaining(["success", "INVALID_PARAMS", "CONTEXT_NOT_FOUND", "FILE_NOT_FOUND"]),
  );
  expect(await run("kept")).toBe("42");
});

test("malformed envelopes are ignored", async () => {
  const { port, run } = await connectAndOpen();
  const type = fc.constantFrom("call", "abort", "answer", "note", "question", "result", "APPLY", "GET");
  const id = mostly(fc.integer({ min: 1e6, max: 1e6 + 5 }));
  const envelope = fc.record(
    { type, id, questionId: id, value: junk, error: junk, aborted: junk },
    { requiredKeys: [] },
  );
  for (const message of fc.sample(mostly(envelope), { seed, numRuns: runs })) port.postMessage(message);
  expect(await run("kept")).toBe("42");
});

test("only listed methods can be called, and only on the one open sandbox", async () => {
  const { link } = await connect();
  const refusal = (request) => link.call(request).catch((error) => error.code);
  const open = { to: "open", args: args({ packagesUrl: inject("packagesUrl") }) };
  expect(await refusal({ to: "sandbox", method: "health", args: args() })).toBe("SANDBOX_CLOSED");
  await link.call(open);
  expect(await refusal(open)).toBe("INVALID_PARAMS");
  for (const method of traps) expect(await refusal({ to: "sandbox", method, args: args() })).toBe("INVALID_PARAMS");
});
