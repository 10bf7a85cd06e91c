// Calls that overlap. "Two tabs" here are two sandboxes of one name, which know each other only as tabs would.

import { expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const js = (sandbox, more) => sandbox.createContext({ name: "js", language: "javascript", ...more });
const FILES = 'import { files } from "sandtab";';

/** Resolves once the code has printed, with the promise of its result. */
function begin(context, code) {
  return new Promise((resolve) => {
    const result = context.run(code, { onOutput: () => resolve({ result }) });
  });
}

test.each(["interrupt", "restart", "stop"])("%s keeps the files that the run had written", async (method) => {
  const context = await js(await openSandbox());
  const { result } = await begin(context, `${FILES} await files.write("f", "x"); console.log(1); for (;;);`);
  await context[method]();
  expect(await result).toMatchObject({ abortReason: "interrupt", files: [{ path: "f" }] });
  expect(await context.files.readText("f")).toBe("x");
});

test("what a timer writes is stored by itself and at a stop, but never over a later write", async () => {
  const sandbox = await openSandbox();
  const context = await js(sandbox);
  const writeLater = async (path) => {
    const written = new Promise((resolve) => sandbox.on("output", resolve));
    await evaluate(
      context,
      `${FILES} setTimeout(() => files.write("${path}", "timer").then(() => console.log(1)), 20)`,
    );
    await written;
  };
  await writeLater("a");
  await expect.poll(() => context.files.readText("a")).toBe("timer");
  await writeLater("b");
  await context.files.write("b", "page");
  await context.checkpoint();
  await writeLater("c");
  await context.stop();
  expect(await Promise.all(["b", "c"].map((path) => context.files.readText(path)))).toEqual(["page", "timer"]);
});

test("a fork takes its place in call order, and overwrites no workspace", async () => {
  const sandbox = await openSandbox();
  const context = await js(sandbox);
  await Promise.all([context.files.write("f", "parent"), sandbox.files("used").write("f", "precious")]);
  const [, fork] = await Promise.all([
    context.run("let x = 1"),
    context.fork({ workspace: "used" }),
    context.run("x = 2"),
  ]);
  const { result, recovery } = await fork.run("x");
  expect([result, recovery, await fork.files.readText("f")]).toEqual(["1", undefined, "precious"]);
});

test("a context with runs queued is not evicted between them", async () => {
  const sandbox = await openSandbox({ maxWorkers: 1 });
  const [waiting, busy] = [await js(sandbox), await js(sandbox)];
  const unsavable =
    "const next = ((n) => () => ++n)(0).bind(); await new Promise((resolve) => setTimeout(resolve, 100))";
  const results = await Promise.all([busy.run(unsavable), busy.run("next()"), waiting.run("2")]);
  expect(results.map(({ result }) => result)).toEqual([null, "1", "2"]);
});

test("an interrupt from a second tab ends the current run, and not its own queued one", async () => {
  const first = await openSandbox();
  const context = await js(first);
  const other = await (await openSandbox({ name: first.testName })).getContext(context.id);
  const { result } = await begin(context, "console.log(1); for (;;);");
  const queued = other.run("42");
  await other.interrupt();
  expect([(await result).abortReason, (await queued).result]).toEqual(["interrupt", "42"]);
});

test("a temporary context is the same from two tabs, however it sleeps", async () => {
  const first = await openSandbox({ idleTimeoutMs: 50 });
  const context = await js(first, { temporary: true });
  const other = await (await openSandbox({ name: first.testName, idleTimeoutMs: 50 })).getContext(context.id);
  await evaluate(context, "let n = 0");
  for (const [index, handle] of [other, context, other].entries()) {
    await expect.poll(async () => (await handle.info()).state).toBe("asleep");
    expect(await evaluate(handle, "++n")).toBe(String(index + 1));
  }
  await context.fork();
  await first.close();
  expect(await (await openSandbox({ name: first.testName })).listContexts()).toEqual([]);
});

test("closing finishes a write, which other tabs then see, and leaves no half-made context", async () => {
  const first = await openSandbox();
  const context = await js(first);
  for (const waitMs of [0, 10]) {
    const second = await openSandbox({ name: first.testName });
    const made = js(second).catch(() => undefined);
    await new Promise((resolve) => setTimeout(resolve, waitMs));
    await Promise.all([second.files().write("f", String(waitMs)), second.close()]);
    expect(await evaluate(context, `${FILES} await files.readText("f")`)).toBe(`'${waitMs}'`);
    const id = (await made)?.id;
    if (id) await (await first.getContext(id)).stop();
    expect(await first.listContexts()).toHaveLength(1);
  }
});

test("a session can be resumed from its own event, and its report edited across forms", async () => {
  const sandbox = await openSandbox();
  const source = `import { UI } from "sandtab";
    export function* main() {
      yield "cleared"; yield UI("a", []); display.clear();
      const status = display("pending", { id: true }); yield UI("b", []); status.update("done");
    }`;
  await sandbox.files().write("s.js", source);
  const completed = new Promise((resolve, reject) => {
    sandbox.on("session", ({ sessionId, status }) => {
      if (status === "waiting_input") sandbox.sessions.resume(sessionId, {}).catch(reject);
      else if (status !== "running") resolve(sandbox.sessions.get(sessionId));
    });
  });
  await sandbox.sessions.start({ filePath: "s.js" });
  expect(await completed).toMatchObject({ status: "completed", outputs: [{ data: { "text/plain": "done" } }] });
});

test("a session whose start is given up at once is cancelled", async () => {
  const sandbox = await openSandbox();
  await sandbox.files().write("s.js", "export function main() { for (;;); }");
  const giveUp = new AbortController();
  const started = sandbox.callTool("start_session", { file_path: "s.js" }, { signal: giveUp.signal });
  giveUp.abort();
  expect(await started).toMatchObject({ status: "cancelled" });
});
