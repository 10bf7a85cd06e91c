import fc from "fast-check";
import { expect, test } from "vitest";
import { launchChromium, loadSandbox, runIn, serveLibrary } from "../support/pages.js";

const browser = await launchChromium();
const url = await serveLibrary();
const RUNS = Number(process.env.SANDTAB_FUZZ_RUNS ?? 4);
const SEED = Number(process.env.SANDTAB_FUZZ_SEED ?? 20261225);

// A context's state is the list of the tokens of its runs, so a run that is lost, or happens twice, shows at once.
// Every cell starts by printing it.
const cells = {
  python: {
    show: `print(*globals().get("log", []))`,
    append: (token) => `log = [*globals().get("log", []), ${token}]`,
    spin: "while True: pass",
    read: (path) => `open("${path}").read()`,
  },
  javascript: {
    show: `console.log((globalThis.log ?? []).join(" "));`,
    append: (token) => `var log = [...(globalThis.log ?? []), ${token}]`,
    spin: "for (;;);",
    read: (path) => `await (await import("sandtab")).files.readText("${path}")`,
  },
};

const cellOf = ({ language }, pick) => `${cells[language].show}\n${pick(cells[language])}`;
const printed = (history) => `${history.filter((it) => it !== null).join(" ")}\n`;

/** Two tabs on one sandbox, beside what they should hold. */
class World {
  /** `history` has an entry for each run, null for one that appended nothing; the first `safe` are checkpointed. */
  contexts = [];
  files = new Map();
  tokens = 0;

  constructor(tabs, options) {
    Object.assign(this, { tabs, options });
  }

  call(page, { id }, method) {
    return page.evaluate(async ([id, method]) => (await (await sandbox.getContext(id))[method]())?.id, [id, method]);
  }

  /**
   * Runs may be lost only when a tab was reloaded, never from under a checkpoint, and only with a `recovery`. That may
   * not have counted the very last of them.
   */
  account(context, { recovery, stdout }, token) {
    const { history } = context;
    const least = context.exposed && recovery?.lostRuns ? context.safe : history.length;
    let kept = history.length - (recovery?.lostRuns ?? 0);
    while (kept > least && printed(history.slice(0, kept)) !== stdout) kept--;
    expect(kept).toBeGreaterThanOrEqual(least);
    expect(stdout).toBe(printed(history.slice(0, kept)));
    if (history.slice(kept).some((it) => it !== null)) expect(recovery.lostNames).toContain("log");
    Object.assign(context, { history: [...history.slice(0, kept), token], exposed: false });
  }

  async create(page, _, language) {
    const id = await page.evaluate(
      async (language) => (await sandbox.createContext({ name: "m", language })).id,
      language,
    );
    this.contexts.push({ id, language, history: [], safe: 0, exposed: false });
  }

  async run(page, context) {
    const token = ++this.tokens;
    const result = await runIn(
      page,
      context.id,
      cellOf(context, ({ append }) => append(token)),
    );
    this.account(context, result, token);
    expect(result.success, result.stderr).toBe(true);
  }

  async interrupt(page, context) {
    const result = await page.evaluate(
      async ([id, code]) => {
        const context = await sandbox.getContext(id);
        return context.run(code, { onOutput: () => void context.interrupt() });
      },
      [context.id, cellOf(context, ({ spin }) => spin)],
    );
    expect(result.abortReason).toBe("interrupt");
    this.account(context, result, null);
  }

  async checkpoint(page, context) {
    await this.call(page, context, "checkpoint");
    if (!context.exposed) context.safe = context.history.length;
  }

  async fork(page, context) {
    const id = await this.call(page, context, "fork");
    if (!context.exposed) context.safe = context.history.length;
    this.contexts.push({ ...structuredClone(context), id });
  }

  async stop(page, context) {
    await this.call(page, context, "stop");
    this.contexts.splice(this.contexts.indexOf(context), 1);
  }

  async write(page, context) {
    const [path, text] = [`f${this.tokens % 3}`, String(++this.tokens)];
    await page.evaluate(([path, text]) => sandbox.files().write(path, text), [path, text]);
    this.files.set(path, text);
    const result = await runIn(
      page,
      context.id,
      cellOf(context, ({ read }) => read(path)),
    );
    expect(result.result).toBe(`'${text}'`);
    this.account(context, result, null);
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
    for (const context of this.contexts) await this.run(this.tabs[0], context);
    for (const page of this.tabs) {
      const ids = await page.evaluate(async () => (await sandbox.listContexts()).map(({ id }) => id));
      expect(ids.sort()).toEqual(this.contexts.map(({ id }) => id).sort());
      for (const [path, text] of this.files)
        expect(await page.evaluate((path) => sandbox.files().readText(path), path)).toBe(text);
    }
  }
}

const step = fc.record({
  action: fc.constantFrom(
    "run",
    "run",
    "run",
    "create",
    "interrupt",
    "checkpoint",
    "fork",
    "stop",
    "write",
    "sleep",
    "reload",
  ),
  tab: fc.nat(1),
  target: fc.nat(7),
  language: fc.constantFrom("javascript", "javascript", "python"),
});

test("random use from two tabs matches the model", { timeout: RUNS * 60_000 }, async () => {
  const profile = await browser.newContext();
  const tabs = [await profile.newPage(), await profile.newPage()];
  let sandboxes = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), async (steps) => {
    const options = { name: `model-${sandboxes++}`, maxWorkers: 2 };
    for (const tab of tabs) await loadSandbox(tab, url, options);
    const world = new World(tabs, options);
    for (const { action, tab, target, language } of steps) {
      const context = world.contexts[target % world.contexts.length];
      await world[context ? action : "create"](tabs[tab], context, language);
    }
    await world.check();
    await tabs[0].evaluate((name) => sandtab.deleteSandbox(name), options.name);
  });
  await fc.assert(property, { numRuns: RUNS, seed: SEED, endOnFailure: true });
});
