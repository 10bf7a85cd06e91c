import { expect, onTestFinished, test } from "vitest";
import { launchChromium, launchRealChromium, loadSandbox, runIn, serveLibrary } from "../support/pages.js";

const browser = await launchChromium();
const url = await serveLibrary();
const { origin } = new URL(url);

async function openTab(profile) {
  const context = profile ?? (await browser.newContext());
  if (!profile) onTestFinished(() => context.close());
  const page = await loadSandbox(await context.newPage(), url);
  return { page, context, devtools: await context.newCDPSession(page) };
}

const createJs = (page) =>
  page.evaluate(async () => (await sandbox.createContext({ name: "js", language: "javascript" })).id);
/** Random, so that no storage can compress it. */
const NOISE = `var noise = (mb) => {
  const bytes = new Uint8Array(mb * 2 ** 20);
  for (let at = 0; at < bytes.length; at += 65536) crypto.getRandomValues(bytes.subarray(at, at + 65536));
  return bytes;
}; 0`;

test("JavaScript that exhausts memory kills the frames' process, and every context recovers", async () => {
  // Playwright would report the whole page as crashed.
  const real = await launchRealChromium(["--js-flags=--max-old-space-size=256"], onTestFinished);
  const page = await loadSandbox(await real.newPage(), url);
  const [glutton, bystander] = [await createJs(page), await createJs(page)];
  for (const id of [glutton, bystander]) {
    await runIn(page, id, "var kept = 7");
    await page.evaluate(async (id) => (await sandbox.getContext(id)).checkpoint(), id);
  }
  const fatal = await runIn(page, glutton, "const hoard = []; for (;;) hoard.push(new Array(1e6).fill(0.5));");
  expect(fatal).toMatchObject({ abortReason: "crash", error: { message: expect.stringContaining("out of memory") } });
  expect(await runIn(page, glutton, "kept")).toMatchObject({
    result: "7",
    recovery: { lostRuns: 1, lostNames: ["hoard"] },
  });
  expect((await runIn(page, bystander, "kept")).result).toBe("7");
});

test("a full disk costs images, never files", async () => {
  const { page, devtools } = await openTab();
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 20 * 2 ** 20 });
  await page.evaluate(NOISE);
  const id = await createJs(page);
  const attempt = (code) =>
    page.evaluate(
      `(async () => { const context = await sandbox.getContext("${id}"); await ${code}; return "ok"; })().catch((error) => error.code)`,
    );
  await attempt(`sandbox.files().write("a", "old")`);
  await runIn(page, id, NOISE);

  expect(await attempt(`sandbox.files().write("a", noise(30))`)).toBe("STORAGE_FAILED");
  const run = await runIn(page, id, `await (await import("sandtab")).files.write("a", noise(30))`);
  expect(run).toMatchObject({ success: false, files: [], error: { message: expect.stringContaining("is full") } });
  expect((await runIn(page, id, `await (await import("sandtab")).files.readText("a")`)).result).toBe("'old'");

  await runIn(page, id, "var big = noise(30)");
  expect(await attempt("context.checkpoint()")).toBe("STORAGE_FAILED");
  await runIn(page, id, "big = noise(14)");
  expect(await attempt("context.checkpoint()")).toBe("ok");
  expect(await attempt(`sandbox.files().write("b", noise(10))`)).toBe("ok");
  await loadSandbox(page, url);
  expect((await runIn(page, id, "1")).recovery.lostNames).toContain("big");
  expect(await page.evaluate(() => sandbox.files().list())).toMatchObject([{ size: 3 }, { size: 10 * 2 ** 20 }]);
});

test("on a full disk, downloads make way before any variables do", async () => {
  const { page, devtools } = await openTab();
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 20 * 2 ** 20 });
  const id = await createJs(page);
  await runIn(page, id, `${NOISE}; var big = noise(2); 0`);
  await page.evaluate(async (id) => Promise.all([(await sandbox.getContext(id)).checkpoint(), sandbox.prefetch()]), id);
  await page.evaluate(`${NOISE}; sandbox.files().write("f", noise(12))`);
  await loadSandbox(page, url);
  expect(await runIn(page, id, "big.length")).toMatchObject({ result: String(2 * 2 ** 20) });
});

test("a tab closed in mid-write and mid-checkpoint leaves the old or the new, whole", async () => {
  const { page: witness, context } = await openTab();
  for (const waitMs of [0, 30, 120]) {
    const { page } = await openTab(context);
    const id = await createJs(page);
    await runIn(page, id, "var state = new Uint8Array(1).fill(1)");
    await page.evaluate(
      async ([id, waitMs]) => {
        const context = await sandbox.getContext(id);
        await Promise.all([context.checkpoint(), sandbox.files().write("f", "old")]);
        await context.run("state = new Uint8Array(40e6).fill(2)");
        void Promise.all([context.checkpoint(), sandbox.files().write("f", new Uint8Array(40e6))]);
        await new Promise((resolve) => setTimeout(resolve, waitMs));
      },
      [id, waitMs],
    );
    await page.close();
    const { result, recovery } = await runIn(witness, id, "[state.length, state.at(-1)].join()");
    expect([result, recovery?.lostNames]).toEqual(recovery ? ["'1,1'", ["state"]] : ["'40000000,2'", undefined]);
    expect([3, 40e6]).toContain(await witness.evaluate(async () => (await sandbox.files().read("f")).length));
  }
});

test("in a private window, a large file and checkpoint outlive a frame that ends as soon as they are stored", async () => {
  const { page } = await openTab();
  const outcome = await page.evaluate(
    async ([id, write]) => {
      const context = await sandbox.getContext(id);
      const endFrame = () => document.querySelector("iframe").remove();
      await context.run(write);
      endFrame();
      const { length } = await sandbox.files().read("f");
      await context.run("var state = new Uint8Array(40e6)");
      await context.checkpoint();
      endFrame();
      return [length, (await context.run("state.length")).result];
    },
    [await createJs(page), `await (await import("sandtab")).files.write("f", new Uint8Array(40e6))`],
  );
  expect(outcome).toEqual([40e6, "40000000"]);
});

test("storage cleared while open closes the sandbox and says why, and it opens again empty", async () => {
  const { page, devtools } = await openTab();
  const run = runIn(page, await createJs(page), "for (;;);");
  await expect.poll(() => page.evaluate(async () => (await sandbox.listContexts())[0].state)).toBe("running");
  await devtools.send("Storage.clearDataForOrigin", { origin, storageTypes: "indexeddb" });
  expect((await run).abortReason).toBe("interrupt");
  expect(await page.evaluate(() => sandbox.listContexts().catch((error) => error.message))).toContain(
    "cleared its storage",
  );
  expect(await page.evaluate(async () => (await sandtab.createSandbox()).listContexts())).toEqual([]);
});

test("where IndexedDB is refused the error points to persist: false, which works", async () => {
  const { page } = await openTab();
  const outcome = await page.evaluate(async () => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("The user denied permission to access the database.", "SecurityError");
    };
    const { code, message } = await sandtab.createSandbox().catch((error) => error);
    const context = await (await sandtab.createSandbox({ persist: false })).createContext({
      name: "a",
      language: "javascript",
    });
    return [code, message, (await context.run("1 + 1")).result];
  });
  expect(outcome).toEqual(["STORAGE_FAILED", expect.stringContaining("persist: false"), "2"]);
});

test("a sandbox or tool that is collected unclosed is freed with one warning, but not while a handle lives", async () => {
  const { page, devtools } = await openTab();
  const warnings = [];
  page.on("console", (message) => message.text().includes("garbage-collected") && warnings.push(message.text()));
  await page.evaluate(async () => {
    const make = async (name) =>
      (await sandtab.createSandbox({ name })).createContext({ name, language: "javascript" });
    globalThis.held = await make("held");
    await make("dropped");
    await new sandtab.SandboxTool({ language: "javascript" }).invoke({ action: "get_status" });
  });
  const collect = async () => {
    await devtools.send("HeapProfiler.collectGarbage");
    return page.locator("iframe").count();
  };
  await expect.poll(collect).toBe(1);
  await collect();
  expect(warnings.map((text) => text.split(" ")[2]).sort()).toEqual(["SandboxTool", "sandbox"]);
  expect(await page.evaluate(async () => (await held.run("1")).result)).toBe("1");
});

test("a stopped context leaves nothing in the page's heap, even if it was stopped in mid-run", async () => {
  const { page, devtools } = await openTab();
  await page.evaluate(async () => {
    const context = await sandbox.createContext({ name: "js", language: "javascript" });
    globalThis.frame = new WeakRef(document.querySelector("iframe"));
    await context.run("console.log(1); for (;;);", { onOutput: () => void context.stop() });
  });
  const isCollected = async () => {
    await devtools.send("HeapProfiler.collectGarbage");
    return page.evaluate(() => frame.deref() === undefined);
  };
  await expect.poll(isCollected, { timeout: 15_000 }).toBe(true);
});

test("`await using` frees everything, and the block's own error comes through", async () => {
  const { page } = await openTab();
  const caught = await page.evaluate(`(async () => {
    await using scoped = await sandtab.createSandbox({ name: "scoped" });
    await using context = await scoped.createContext({ name: "a", language: "javascript" });
    using tool = new sandtab.SandboxTool({ context });
    await context.stop();
    await scoped.createContext({ name: "b", language: "javascript" });
    throw new RangeError("mine");
  })().catch(String)`);
  expect([caught, await page.locator("iframe").count()]).toEqual(["RangeError: mine", 0]);
});
