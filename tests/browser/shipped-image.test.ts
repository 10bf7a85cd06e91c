import * as shipped from "virtual:python-image";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { IsolatedWorker } from "../../src/isolation/isolated-worker.js";
import { evaluate, openSandbox } from "../support/sandbox.js";
import { withDatabase } from "../support/stored.js";

const storedImages = ({ testName }) => withDatabase(testName, (db) => db.getAllKeys("images"));

/** Gives the requests for the image. With `answer`, the server never sees them. */
function watchImage(answer) {
  const { fetch } = globalThis;
  const requests = [];
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    if (url !== shipped.url) return fetch(url, init);
    requests.push(url);
    return answer?.() ?? fetch(url, init);
  });
  onTestFinished(() => spy.mockRestore());
  return requests;
}

test("a first visit starts from the shipped image, which is downloaded once, and each copy has its own chance", async () => {
  const requests = watchImage();
  const sandbox = await openSandbox();
  const reports = [];
  sandbox.on("progress", (report) => reports.push(report));
  const pair = await Promise.all(["a", "b"].map((name) => sandbox.createContext({ name })));
  const draws = "import os, random, tempfile\nf'{random.random()} {os.urandom(8).hex()} {tempfile.mktemp()}'";
  const [first, second] = await Promise.all(pair.map(async (it) => (await evaluate(it, draws)).split(" ")));
  expect(first.filter((draw) => second.includes(draw))).toEqual([]);
  expect(reports.at(-1).loaded).toBe(reports.at(-1).total);
  await expect.poll(() => storedImages(sandbox)).toEqual([shipped.sha256]);
  await sandbox.close();

  await evaluate(await (await openSandbox({ name: sandbox.testName })).createContext({ name: "c" }), "1");
  expect(requests).toHaveLength(1);
});

test("the core is compiled while the image is still on its way", async () => {
  const { fetch } = globalThis;
  const call = vi.spyOn(IsolatedWorker.prototype, "call");
  onTestFinished(() => call.mockRestore());
  const methods = () => call.mock.calls.map(([method]) => method);
  watchImage(() => vi.waitUntil(() => methods().length > 0, 20_000).then(() => fetch(shipped.url)));
  const sandbox = await openSandbox();
  expect(await evaluate(await sandbox.createContext({ name: "a" }), "6 * 7")).toBe("42");
  expect(methods().slice(0, 2)).toEqual(["compile", "boot"]);
  await expect.poll(() => storedImages(sandbox)).toEqual([shipped.sha256]);
});

test("an image that is missing or damaged costs a boot, and no more", async () => {
  const answers = [new Response("damaged"), new Response(null, { status: 404 })];
  const requests = watchImage(() => answers.shift());
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const sandbox = await openSandbox();
  for (const name of ["a", "b"]) expect(await evaluate(await sandbox.createContext({ name }), "6 * 7")).toBe("42");
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/slow way.*404/)]]);
  expect(requests).toHaveLength(2);
});

test("each copy hashes strings its own way, finds all that the image holds, and keeps its way in a fork", async () => {
  const sandbox = await openSandbox();
  const [first, second] = await Promise.all(["a", "b"].map((name) => sandbox.createContext({ name })));
  const hashes = "' '.join(str(hash(it)) for n in range(50) for it in (f'word {n}', b'bytes %d' % n))";
  const [ours, theirs] = await Promise.all([first, second].map(async (it) => (await evaluate(it, hashes)).split(" ")));
  expect(ours.filter((hash, index) => hash === theirs[index]).length).toBeLessThan(15);

  const lookUps = `import sys
anew = lambda text: text.encode().decode()
names = [(vars(module), name) for module in [*sys.modules.values()] for name in getattr(module, "__dict__", ())]
len(names) > 5000 and all(anew(name) in table for table, name in names)`;
  expect(await evaluate(first, lookUps)).toBe("True");

  await evaluate(first, "table = {f'key {n}': n for n in range(100)}");
  const fork = await first.fork();
  expect(await evaluate(fork, "sum(table[f'key {n}'] for n in range(100))")).toBe("4950");
  expect((await evaluate(fork, hashes)).split(" ")).toEqual(ours);
});

/** Holds each request for the standard library until `answer` is called, with a response or with none for the real one. */
function holdLibrary() {
  const { fetch } = globalThis;
  const held = [];
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    const answer = String(url).includes("python_stdlib") && (await new Promise((resolve) => held.push(resolve)));
    return answer || fetch(url, init);
  });
  onTestFinished(() => spy.mockRestore());
  return async function answer(response) {
    await expect.poll(() => held.length).toBe(1);
    held.pop()(response);
  };
}

describe.runIf("Suspending" in WebAssembly)("while the standard library is downloading", () => {
  test("a cell that does not need it runs, fails and stops as ever, and all else waits off the clock", async () => {
    const answer = holdLibrary();
    const sandbox = await openSandbox();
    const [plain, ...others] = await Promise.all([..."abcd"].map((name) => sandbox.createContext({ name })));
    const imports = "import collections, datetime, functools, itertools, json, math, random, re, string, time";
    expect(await evaluate(plain, `${imports}\nx = math.factorial(5)\nx`)).toBe("120");
    expect((await plain.run("def f(): 1 / 0\nf()")).error.traceback).toContain("def f(): 1 / 0");
    expect((await plain.run("while True: pass", { timeoutMs: 100 })).error.traceback).toContain("while True: pass");
    const stopped = await plain.run("import fractions", { signal: AbortSignal.timeout(100) });
    expect(stopped.abortReason).toBe("interrupt");

    const waiting = Promise.all([
      evaluate(plain, "from fractions import Fraction\nstr(Fraction(x, 7))", { timeoutMs: 1000 }),
      evaluate(others[0], "'é'.encode('cp850')"),
      evaluate(others[1], "lines = !python -c 'import this'\nlines[0][:7]"),
      others[2].exec("wc -c < /lib/python314.zip").then(({ stdout }) => Number(stdout) > 0),
    ]);
    await new Promise((resolve) => setTimeout(resolve, 1500));
    await answer();
    expect(await waiting).toEqual(["'120/7'", "b'\\x82'", "'The Zen'", true]);
  });

  test("a download that fails is named by the cell that needs it, and is tried again", async () => {
    const answer = holdLibrary();
    const context = await (await openSandbox()).createContext({ name: "a" });
    await evaluate(context, "x = 3");
    const missing = () => new Response(null, { status: 404 });
    await answer(missing());
    await evaluate(context, "x");
    const [{ error }] = await Promise.all([context.run("import fractions"), answer(missing())]);
    expect(error.message).toMatch(/standard library is missing.*python_stdlib.*404/);
    const [result] = await Promise.all([evaluate(context, "import fractions\nfractions.Fraction(x)"), answer()]);
    expect(result).toBe("Fraction(3, 1)");
  });
});
