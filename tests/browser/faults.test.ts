import { deleteDB, openDB } from "idb";
import { createSandbox, deleteSandbox } from "sandtab";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { evaluate, openSandbox, UNSTOPPABLE } from "../support/sandbox.js";
import { frames, heldLocks, rewriteTable, withDatabase } from "../support/stored.js";

const js = { name: "js", language: "javascript" };
const { origin: packageOrigin } = new URL(inject("packagesUrl"));

async function flipByte(row) {
  const bytes = new Uint8Array(await row.data.arrayBuffer());
  bytes[bytes.length >> 1] ^= 0xff;
  return { ...row, data: new Blob([bytes]) };
}

test("an unusable image costs the variables only, and is reported", async () => {
  let sandbox = await openSandbox();
  const name = sandbox.testName;
  const { id } = await sandbox.createContext({ name: "py" });
  await sandbox.files().write("kept.txt", "file");
  const faults = [
    ["checkpoints", flipByte, "could not be read"],
    ["checkpoints", (row) => ({ ...row, build: "older" }), "another version"],
    ["images", flipByte, "could not be read"],
  ];
  for (const [table, damage, cause] of faults) {
    await evaluate(await sandbox.getContext(id), "x = 1");
    await sandbox.close();
    await rewriteTable(name, table, damage);
    sandbox = await openSandbox({ name });
    const { result, recovery } = await (await sandbox.getContext(id)).run("'x' in dir(), open('kept.txt').read()");
    expect(result).toBe("(False, 'file')");
    expect(recovery).toMatchObject({ lostNames: ["x"], message: expect.stringContaining(cause) });
  }
});

test("a damaged download in the cache is fetched again, and a reply that is no lock file replaces nothing", async () => {
  const first = await openSandbox();
  const name = first.testName;
  const context = await first.createContext({ name: "py", packages: ["tiny"] });
  await evaluate(context, "import tiny");
  await first.close();
  await rewriteTable(name, "assets", async (blob) => new Blob([(await blob.arrayBuffer()).slice(0, 5e6)]));
  const { fetch } = globalThis;
  const portal = (url, init) => (String(url).endsWith("-lock.json") ? new Response("<html>") : fetch(url, init));
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (...args) => portal(...args));
  onTestFinished(() => spy.mockRestore());
  const woken = await (await openSandbox({ name })).getContext(context.id);
  expect(await evaluate(woken, "tiny.ANSWER, tiny.lazy()")).toBe("(42, 'late')");
});

test("a worker that dies as it wakes does not cost the checkpoint", async () => {
  const ctx = await (await openSandbox({ idleTimeoutMs: 50 })).createContext(js);
  await evaluate(ctx, "let x = 1");
  await expect.poll(async () => (await ctx.info()).state).toBe("asleep");
  const observer = new MutationObserver(() => {
    observer.disconnect();
    frames()[0].remove();
  });
  observer.observe(document.documentElement, { childList: true });
  expect(await evaluate(ctx, "x")).toBe("1");
});

test("a frame that the page removes is noticed, in a run or between runs", async () => {
  const sandbox = await openSandbox();
  const ctx = await sandbox.createContext(js);
  await evaluate(ctx, "let x = 1");
  await ctx.checkpoint();
  const cut = await ctx.run("console.log(1); await new Promise(() => {})", { onOutput: () => frames()[0]?.remove() });
  expect(cut).toMatchObject({ abortReason: "crash", error: { message: expect.stringContaining("removed") } });
  expect(await ctx.run("x")).toMatchObject({ result: "1", recovery: { lostRuns: 1, lostNames: [] } });
  document.body.append(frames()[0]);
  expect(await evaluate(ctx, "x")).toBe("1");
});

test("a worker that hangs between runs is replaced unasked, and a run sent to one does not wait for ever", async () => {
  const sandbox = await openSandbox({ timeoutMs: Infinity });
  const [asked, ctx] = [await sandbox.createContext(js), await sandbox.createContext(js)];
  await evaluate(ctx, "let x = 1");
  await ctx.checkpoint();
  const [, hung] = frames();
  const hang = `setTimeout(() => console.log(1) ?? ${UNSTOPPABLE}, 50)`;
  const late = new Promise((resolve) => {
    sandbox.on("output", ({ contextId }) => contextId === asked.id && resolve(asked.run("1")));
  });
  await Promise.all([evaluate(asked, hang), evaluate(ctx, hang)]);
  // A ping may have found it out first, and then the run goes to its replacement.
  expect(await late).toSatisfy(({ abortReason, recovery }) => abortReason === "crash" || recovery.lostRuns === 1);
  await expect.poll(async () => !hung.isConnected && (await ctx.info()).state).toBe("idle");
  expect((await sandbox.health()).contexts[0].aborts).toMatchObject([
    { reason: "crash", message: expect.stringContaining("stopped responding") },
  ]);
  expect(await evaluate(ctx, "x")).toBe("1");
});

test("a download that is refused, cut or corrupt says so, and a later try works", async () => {
  const token = crypto.randomUUID();
  const fault = (kind) => fetch(`${packageOrigin}/fault/${token}/${kind}`);
  const flaky = `${packageOrigin}/flaky/${token}`;
  const sandbox = await openSandbox({ assetsUrl: `${flaky}/core`, packagesUrl: `${flaky}/packages` });
  const faults = Object.entries({ down: "unreachable", cut: /cut short|unreachable/, corrupt: "sha256" });
  for (const [kind, cause] of faults) {
    await fault(kind);
    const creating = sandbox.createContext({ name: "py" });
    await expect(creating).rejects.toMatchObject({
      code: "CONTEXT_CREATION_FAILED",
      message: expect.stringMatching(cause),
    });
  }
  expect([await sandbox.listContexts(), frames()]).toEqual([[], []]);

  await fault("none");
  const labels = new Set();
  sandbox.on("progress", ({ label }) => labels.add(label));
  const ctx = await sandbox.createContext({ name: "py" });
  for (const [kind, cause] of faults) {
    await fault(kind);
    expect((await ctx.run("import tiny")).stderr).toMatch(cause);
  }
  await fault("none");
  await sandbox.prefetch(["tiny"]);
  expect([...labels].sort()).toEqual(["Python", "tiny", "tiny-dep"]);
  await sandbox.close();

  await fault("down");
  const offline = await openSandbox({
    name: sandbox.testName,
    assetsUrl: `${flaky}/core`,
    packagesUrl: `${flaky}/packages`,
  });
  expect(await evaluate(await offline.createContext({ name: "py" }), "import tiny; tiny.ANSWER")).toBe("42");
  await expect(offline.createContext({ name: "py", packages: ["other-name"] })).rejects.toMatchObject({
    code: "PACKAGE_UNAVAILABLE",
  });
});

test("an open sandbox steps aside for a newer schema, and an old one does not touch it", async () => {
  const sandbox = await openSandbox();
  const name = sandbox.testName;
  const ctx = await sandbox.createContext(js);
  await sandbox.files().write("a", "1");
  const newer = await openDB(`sandtab:${name}`, 99);
  expect(await newer.count("files")).toBe(1);
  newer.close();
  await expect(ctx.run("1")).rejects.toMatchObject({
    code: "SANDBOX_CLOSED",
    message: expect.stringContaining("reload"),
  });
  await expect(createSandbox({ name })).rejects.toMatchObject({
    code: "STORAGE_FAILED",
    message: expect.stringContaining("newer version"),
  });
  await deleteDB(`sandtab:${name}`);
});

test("deleteSandbox closes it and leaves nothing", async () => {
  const sandbox = await openSandbox();
  await (await sandbox.createContext(js)).files.write("a", "1");
  await deleteSandbox(sandbox.testName);
  await expect(sandbox.listContexts()).rejects.toMatchObject({ code: "SANDBOX_CLOSED" });
  await sandbox.close();
  expect((await indexedDB.databases()).map(({ name }) => name)).not.toContain(`sandtab:${sandbox.testName}`);
  expect(frames()).toEqual([]);
});

test("stop erases a context's image, and close frees every frame and lock, even in mid-start", async () => {
  const sandbox = await openSandbox({ preload: {}, maxWorkers: 2 });
  const name = sandbox.testName;
  const ctx = await sandbox.createContext(js);
  await evaluate(ctx, "let x = 1");
  await ctx.checkpoint();
  const counts = () => withDatabase(name, (db) => Promise.all([db.count("contexts"), db.count("checkpoints")]));
  expect(await counts()).toEqual([1, 1]);
  await ctx.stop();
  expect(await counts()).toEqual([0, 0]);

  const starting = [1, 2, 3].map(() => sandbox.createContext({ name: "py" }).catch((error) => error.code));
  await expect.poll(() => frames().length).toBeGreaterThan(0);
  await sandbox.close();
  for (const outcome of await Promise.all(starting)) expect(outcome.id ?? outcome).toMatch(/^ctx-|SANDBOX_CLOSED/);
  expect(frames()).toEqual([]);
  await expect.poll(() => heldLocks(name)).toEqual([]);
});

test("code gets the network of the sandbox that sent it, whichever one owns the context", async () => {
  const outside = inject("outsideOrigin");
  const wide = await openSandbox({ network: [outside] });
  const narrow = await openSandbox({ name: wide.testName });
  const { id } = await wide.createContext(js);
  const [fromWide, fromNarrow] = [await wide.getContext(id), await narrow.getContext(id)];
  const token = crypto.randomUUID();
  const reach = `fetch("${outside}/hit/${token}").then(() => "reached", () => "refused")`;
  const probe = async (context) =>
    JSON.parse((await evaluate(context, `JSON.stringify([++n, await ${reach}])`)).slice(1, -1));
  await evaluate(
    fromWide,
    `import { on, send } from "sandtab"; var n = 0; on("try", async () => send("tried", await ${reach}))`,
  );
  expect([await probe(fromWide), await probe(fromNarrow), await probe(fromWide)]).toEqual([
    [1, "reached"],
    [2, "refused"],
    [3, "reached"],
  ]);
  const tried = new Promise((resolve) => fromNarrow.on("tried", resolve));
  await fromNarrow.send("try", null);
  expect(await tried).toBe("refused");

  await wide.close();
  expect(await probe(fromNarrow)).toEqual([4, "refused"]);
  const again = await openSandbox({ name: wide.testName, network: [outside] });
  expect(await probe(await again.getContext(id))).toEqual([5, "reached"]);
  expect(await (await fetch(`${outside}/hits/${token}`)).text()).toBe("3");
});
