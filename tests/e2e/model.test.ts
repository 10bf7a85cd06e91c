import fc from "fast-check";
import { expect, test } from "vitest";
import { launchChromium, loadSandbox, runIn, serveLibrary } from "../support/pages.js";

const browser = await launchChromium();
const url = await serveLibrary();
const RUNS = Number(process.env.SANDTAB_FUZZ_RUNS ?? 4);
const SEED = Number(process.env.SANDTAB_FUZZ_SEED ?? 20261225);

// A context's state is the log of the tokens of its runs and messages. Each of those first reports the time and the log
// as it finds it, so one that is lost, reordered or carried out twice shows at once.
const guests = {
  python: {
    setUp: `import json, time
from sandtab import on, send
log = [0]
def step(token):
    global log
    seen = json.dumps({"at": round(time.time() * 1000), "log": log, "token": token})
    log = [*log, token]
    return seen
on("step", lambda token, _: send(f"seen {token}", step(token)))`,
    step: (token) => `print(step(${token}), flush=True)`,
    spin: "while True: pass",
    read: (path) => `open("${path}").read()`,
  },
  javascript: {
    setUp: `import { files, on, send } from "sandtab";
var log = [0];
function step(token) { const seen = JSON.stringify({ at: Date.now(), log, token }); log = [...log, token]; return seen; }
on("step", (token) => send("seen " + token, step(token))); 0`,
    step: (token) => `console.log(step(${token}));`,
    spin: "for (;;);",
    read: (path) => `await files.readText("${path}")`,
  },
};

/** Runs in each page. While `fault` names one, IndexedDB fails in that way. */
function installFaults() {
  const { get, put } = IDBObjectStore.prototype;
  const failure = () => new DOMException("Internal error", "UnknownError");
  const strikesOnce = (name) => globalThis.fault === name && delete globalThis.fault;
  IDBObjectStore.prototype.get = function (...args) {
    if (this.name === "checkpoints" && strikesOnce("read")) throw failure();
    return get.apply(this, args);
  };
  IDBObjectStore.prototype.put = function (...args) {
    if (globalThis.fault === "write") throw failure();
    if (strikesOnce("close")) {
      this.transaction.db.close();
      this.transaction.abort();
    }
    return put.apply(this, args);
  };
}

/** Runs in a page. It starts all the calls at once. */
function makeCalls(calls) {
  async function make({ kind, id, code, token }) {
    const context = await sandbox.getContext(id);
    if (kind === "checkpoint") return context.checkpoint().then(() => ({}));
    if (kind === "send") {
      const seen = new Promise((resolve) => context.on(`seen ${token}`, resolve));
      await context.send("step", token);
      return { stdout: await seen };
    }
    const onOutput = ({ name }) => kind === "interrupt" && name === "stdout" && void context.interrupt();
    return context.run(code, { onOutput });
  }
  return Promise.all(calls.map((call) => make(call).catch(({ code, message }) => ({ rejected: code ?? message }))));
}

/** Two tabs on one sandbox, beside what they should hold. */
class World {
  /**
   * The first `safe` entries of a context's `log` are checkpointed. The rest may be lost only while it is `exposed`, by
   * a reload or a failing disk. `unreported` counts the entries that are lost, until a result says so.
   */
  contexts = [];
  files = new Map();
  tokens = 0;

  constructor(tabs, options) {
    Object.assign(this, { tabs, options });
  }

  /** Follows the reports of overlapping calls in the order in which the guest made them. */
  account(context, outcomes, staysExposed) {
    const reports = outcomes.map((outcome) => ({ ...outcome, ...JSON.parse(outcome.stdout) }));
    for (const { log, token, recovery, executionCount } of reports.sort(
      (a, b) => a.at - b.at || a.log.length - b.log.length,
    )) {
      expect(log).toEqual(context.exposed ? context.log.slice(0, Math.max(log.length, context.safe)) : context.log);
      context.unreported += context.log.length - log.length;
      context.log = [...log, token];
      context.exposed = staysExposed;
      if (executionCount === undefined) continue;
      const lost = { lostRuns: context.unreported, lostNames: ["log"], message: expect.any(String) };
      expect([executionCount, recovery]).toEqual([++context.cells, context.unreported > 0 ? lost : undefined]);
      context.unreported = 0;
    }
  }

  async overlap(_page, _context, { calls: wanted, fault }) {
    const calls = wanted.map(({ kind, tab, target }) => {
      const context = this.contexts[target % this.contexts.length];
      const { step, spin } = guests[context.language];
      const token = ++this.tokens;
      return { kind, tab, token, id: context.id, code: `${step(token)}\n${kind === "interrupt" ? spin : ""}` };
    });
    const diskFails = fault === "write";
    const setFault = (name) =>
      Promise.all(this.tabs.map((page) => page.evaluate((it) => void Object.assign(globalThis, { fault: it }), name)));
    await setFault(fault);
    const batches = this.tabs.map(async (page, tab) => {
      const own = calls.filter((call) => call.tab === tab);
      return (await page.evaluate(makeCalls, own)).map((outcome, index) => ({ ...own[index], ...outcome }));
    });
    const outcomes = (await Promise.all(batches)).flat();
    await setFault(undefined);

    for (const { kind, rejected, abortReason } of outcomes) {
      expect(
        kind === "checkpoint" && diskFails && rejected === "STORAGE_FAILED" ? undefined : rejected,
      ).toBeUndefined();
      expect(abortReason).toBe(kind === "interrupt" ? "interrupt" : undefined);
    }
    for (const context of this.contexts) {
      const own = outcomes.filter(({ id }) => id === context.id);
      context.exposed ||= diskFails;
      if (!context.exposed && own.some(({ kind }) => kind === "checkpoint")) context.safe = context.log.length;
      this.account(
        context,
        own.filter(({ kind }) => kind !== "checkpoint"),
        diskFails,
      );
    }
  }

  async create(page, _context, { language }) {
    const id = await page.evaluate(
      async ([language, setUp]) => {
        const context = await sandbox.createContext({ name: "m", language });
        await context.run(setUp);
        await context.checkpoint();
        return context.id;
      },
      [language, guests[language].setUp],
    );
    this.contexts.push({ id, language, log: [0], safe: 1, cells: 1, exposed: false, unreported: 0 });
  }

  async fork(page, context) {
    const id = await page.evaluate(async (id) => (await (await sandbox.getContext(id)).fork()).id, context.id);
    if (!context.exposed) context.safe = context.log.length;
    this.contexts.push({ ...structuredClone(context), id });
  }

  async stop(page, context) {
    await page.evaluate(async (id) => (await sandbox.getContext(id)).stop(), context.id);
    this.contexts.splice(this.contexts.indexOf(context), 1);
  }

  async write(page, context) {
    const { step, read } = guests[context.language];
    const [path, text] = [`f${this.tokens % 3}`, String(++this.tokens)];
    await page.evaluate(([path, text]) => sandbox.files().write(path, text), [path, text]);
    this.files.set(path, text);
    const result = await runIn(page, context.id, `${step(text)}\n${read(path)}`);
    expect(result.result).toBe(`'${text}'`);
    this.account(context, [result], false);
  }

  /** Closing a sandbox puts its contexts to sleep, and so does `maxWorkers`. */
  async sleep(page) {
    await page.evaluate(() => sandbox.close());
    await loadSandbox(page, url, this.options);
  }

  async reload(page) {
    await loadSandbox(page, url, this.options);
    for (const context of this.contexts) context.exposed = true;
  }

  async check() {
    for (const context of this.contexts) await this.write(this.tabs[0], context);
    for (const page of this.tabs) {
      const ids = await page.evaluate(async () => (await sandbox.listContexts()).map(({ id }) => id));
      expect(ids.sort()).toEqual(this.contexts.map(({ id }) => id).sort());
      for (const [path, text] of this.files)
        expect(await page.evaluate((path) => sandbox.files().readText(path), path)).toBe(text);
    }
  }
}

const place = { tab: fc.nat(1), target: fc.nat(7) };
const call = fc.record({ ...place, kind: fc.constantFrom("run", "run", "run", "send", "interrupt", "checkpoint") });
const step = fc.record({
  ...place,
  action: fc.constantFrom(...Array(6).fill("overlap"), "create", "fork", "stop", "write", "sleep", "reload", "reload"),
  language: fc.constantFrom("javascript", "javascript", "python"),
  calls: fc.array(call, { minLength: 1, maxLength: 5 }),
  fault: fc.constantFrom(undefined, undefined, "read", "write", "close"),
});

test("overlapping use from two tabs, with storage faults, matches the model", { timeout: RUNS * 90_000 }, async () => {
  const profile = await browser.newContext();
  await profile.addInitScript(installFaults);
  const tabs = [await profile.newPage(), await profile.newPage()];
  let sandboxes = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), async (steps) => {
    const options = { name: `model-${sandboxes++}`, maxWorkers: 2 };
    for (const tab of tabs) await loadSandbox(tab, url, options);
    const world = new World(tabs, options);
    for (const step of steps) {
      const context = world.contexts[step.target % world.contexts.length];
      await world[context ? step.action : "create"](tabs[step.tab], context, step);
    }
    await world.check();
    await tabs[0].evaluate((name) => sandtab.deleteSandbox(name), options.name);
  });
  await fc.assert(property, { numRuns: RUNS, seed: SEED, endOnFailure: true });
});
