import { describe, expect, inject, test } from "vitest";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const outside = inject("outsideOrigin");
const { context } = await sharedSandbox({ maxNetwork: [outside] });
const hits = async (token) => Number(await (await fetch(`${outside}/hits/${token}`)).text());

const inWorker = (body) => `new Promise((done, fail) => {
  const source = ${JSON.stringify(`(async () => { ${body} })().then(() => postMessage(1), () => postMessage(0))`)};
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  worker.onmessage = ({ data }) => (data ? done() : fail());
  worker.onerror = fail;
})`;

/** Each is an expression that settles once its request has been answered or refused. */
const routes = {
  fetch: (url) => `fetch("${url}", { mode: "no-cors" })`,
  XMLHttpRequest: (url) => `{ const r = new XMLHttpRequest(); r.open("GET", "${url}", false); r.send(); }`,
  import: (url) => `import("${url}")`,
  importScripts: (url) => `importScripts("${url}")`,
  WebSocket: (url) => `new Promise((done) => { new WebSocket("${url.replace("http", "ws")}").onerror = done; })`,
  EventSource: (url) =>
    `new Promise((done) => { const s = new EventSource("${url}"); s.onerror = () => done(s.close()); })`,
  "nested worker": (url) => inWorker(`await fetch("${url}")`),
};

describe.each(Object.entries(routes))("%s", (_, route) => {
  test("reaches an allowed origin, and no other", async () => {
    const [closed, open] = await Promise.all([context("javascript"), context("javascript", { network: [outside] })]);
    const [refused, allowed] = [crypto.randomUUID(), crypto.randomUUID()];
    const attempt = (token) => `await (async () => ${route(`${outside}/hit/${token}`)})().catch(() => {}); 0`;
    await evaluate(closed, attempt(refused));
    await evaluate(open, attempt(allowed));
    await expect.poll(() => hits(allowed)).toBeGreaterThan(0);
    expect(await hits(refused)).toBe(0);
  });
});

test("an allowed origin does not open the rest of its host, and fonts are no way out", async () => {
  const ctx = await context("javascript", { network: [outside] });
  expect(
    await evaluate(
      ctx,
      `await fetch("${inject("packagesUrl")}pyodide-lock.json").then(() => "reached", () => "refused")`,
    ),
  ).toBe("'refused'");
  const token = crypto.randomUUID();
  await evaluate(ctx, `await new FontFace("f", "url(${outside}/hit/${token})").load().catch(() => {}); 0`);
  expect(await hits(token)).toBe(0);
});

test("Python is under the same policy", async () => {
  const [closed, open] = await Promise.all([context("python"), context("python", { network: [outside] })]);
  const [refused, allowed] = [crypto.randomUUID(), crypto.randomUUID()];
  const code = (token) => `from pyodide.http import pyfetch\n(await pyfetch("${outside}/hit/${token}")).status`;
  expect(await evaluate(open, code(allowed))).toBe("200");
  expect((await closed.run(code(refused))).success).toBe(false);
  expect([await hits(allowed), await hits(refused)]).toEqual([1, 0]);
});

test("guest code has an opaque origin, with none of the page's storage", async () => {
  const ctx = await context("javascript");
  const secret = await new Promise((resolve) => {
    indexedDB.open("page-secret").onsuccess = ({ target }) => resolve(target.result);
  });
  const probes = `[
    globalThis.origin,
    typeof document, typeof localStorage, typeof parent,
    await (async () => (await indexedDB.databases()).length)().catch(() => 0),
    await (async () => (await cookieStore.getAll()).length)().catch(() => 0),
    await (async () => (await navigator.locks.query()).held.length)().catch(() => 0),
    await fetch("${URL.createObjectURL(new Blob(["secret"]))}").then(() => "read", () => "refused"),
  ].join()`;
  expect(await evaluate(ctx, probes)).toBe("'null,undefined,undefined,undefined,0,0,0,refused'");
  secret.close();
});

test("contexts cannot talk to each other or to the page", async () => {
  const [a, b] = await Promise.all([context("javascript"), context("javascript")]);
  const heard = [];
  const channel = new BroadcastChannel("room");
  channel.onmessage = ({ data }) => heard.push(data);
  const listen = `var heard = [];
    try { var room = new BroadcastChannel("room"); room.onmessage = ({ data }) => heard.push(data); } catch {}`;
  await Promise.all([evaluate(a, listen), evaluate(b, listen)]);
  await evaluate(a, `try { new BroadcastChannel("room").postMessage("a"); } catch {}`);
  expect(await evaluate(b, "await new Promise((r) => setTimeout(r, 300)); heard")).toBe("[]");
  expect(heard).toEqual([]);
  channel.close();
});

/** Takes the kernel's own port, as a guest can, when the kernel next replies. */
const STEAL_PORT = `var port; {
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (message, transfer) {
    if (message?.id) port = this;
    return postMessage.call(this, globalThis.forge && message?.value?.files ? forge(message) : message, transfer);
  };
}`;

test("forged messages run nothing in the page", async () => {
  const ctx = await context("javascript");
  await evaluate(ctx, STEAL_PORT);
  const code = `
    const source = [{ type: "RAW", value: "globalThis.forged = true" }];
    for (const send of [(m) => port.postMessage(m), (m) => postMessage(m)]) {
      for (const type of ["APPLY", "CONSTRUCT", "SET", "GET", "ENDPOINT"]) {
        send({ id: "1", type, path: ["constructor", "constructor"], argumentList: source, value: source[0] });
      }
      send(null);
      send({ type: "output", outputs: [{ output_type: "stream", name: "__proto__", text: 1 }] });
      send({ type: "request", requestId: -1, request: { kind: "call", name: "__proto__", argsJson: "{}" } });
      send({ type: "request", requestId: -2, request: { kind: "packages", names: ["${outside}/hit/wheel/x-1-py3-none-any.whl"], installed: [] } });
    }
    await new Promise((r) => setTimeout(r, 200)); "sent"`;
  expect(await ctx.run(code)).toMatchObject({ result: "'sent'", stdout: "" });
  expect([globalThis.forged, await hits("wheel")]).toEqual([undefined, 0]);
});

test.each([
  ["a path outside the workspace", `{ type: "file", path: "../other", data: new Blob(["x"]), modifiedAt: 0 }`],
  ["a path into another workspace", `{ type: "file", path: "a\\0b", data: new Blob(["x"]), modifiedAt: 0 }`],
  ["contents that are no Blob", `{ type: "file", path: "a", data: { size: 1 }, modifiedAt: 0 }`],
])("a forged reply with %s costs the guest its worker and nothing else", async (_, change) => {
  const ctx = await context("javascript");
  await evaluate(ctx, STEAL_PORT);
  const result = await ctx.run(`globalThis.forge = (m) => ({ ...m, value: { ...m.value, files: [${change}] } })`);
  expect(result).toMatchObject({ abortReason: "crash", files: [] });
  expect(await ctx.files.list()).toEqual([]);
  expect(await evaluate(ctx, "1")).toBe("1");
});

test("a guest that floods the port loses its worker", async () => {
  const ctx = await context("javascript");
  await evaluate(ctx, STEAL_PORT);
  const result = await ctx.run(`for (let n = 1; ; n++) {
    port.postMessage({ type: "output", outputs: [] });
    if (n % 50000 === 0) await new Promise((r) => setTimeout(r, 200));
  }`);
  expect(result.error.message).toContain("flooded");
});

test("code that is merely chatty is not taken for a flood", async () => {
  const python = await context("python");
  const printed = await python.run(
    "import time\nfor n in range(4000):\n    print(n, flush=True)\n    time.sleep(1e-5)",
  );
  expect(printed).toMatchObject({ success: true, stdout: expect.stringMatching(/\n3999\n$/) });

  const slow = () => new Promise((resolve) => setTimeout(resolve, 1500, 1));
  const script = await context("javascript", { functions: { slow } });
  const calls = `import { call } from "sandtab";
    (await Promise.all(Array.from({ length: 3000 }, (_, n) => (console.log(n), call("slow"))))).length`;
  expect(await evaluate(script, calls)).toBe("3000");
});
