import { describe, expect, test } from "vitest";
import { evaluate, openSandbox, sharedSandbox, UNSTOPPABLE } from "../../support/sandbox.js";

const { sandbox, context } = await sharedSandbox();
const undoable = { undoable: true };
const refused = (words) => ({ code: "NOTHING_TO_UNDO", message: expect.stringContaining(words) });

test("Python's variables go back run by run, changes in place included, and files stay", async () => {
  const python = await context();
  await evaluate(python, "rows = [1, None, 3]; kept = {'n': 1}; gone = 5", undoable);
  await evaluate(python, "rows = [1, 3]; kept['n'] = 2; new = 1; del gone; open('f', 'w').write('x')", undoable);
  expect(await python.undo()).toEqual({
    executionCount: 2,
    lastExecutionCount: 2,
    names: ["gone", "new", "rows"],
    message: "The variables are back as they were before run 2: gone, new, rows. Files are not rolled back.",
  });
  const { result, recovery, executionCount } = await python.run("rows, kept, gone, 'new' in dir(), open('f').read()");
  expect([result, recovery, executionCount]).toEqual(["([1, None, 3], {'n': 1}, 5, False, 'x')", undefined, 3]);
  await python.undo({ executionCount: 1 });
  expect(await python.variables()).toEqual([]);
  await expect(python.undo()).rejects.toMatchObject(refused("no run to undo"));
});

describe.each([{}, { temporary: true }])("in a context with %o", (options) => {
  test("five points are kept, and a run without one is never skipped over", async () => {
    const js = await context("javascript", options);
    for (const n of [1, 2, 3, 4, 5, 6, 7]) await evaluate(js, `var n = ${n}`, undoable);
    await evaluate(js, "n = 8");
    await expect(js.undo()).rejects.toMatchObject(refused("no undo point from before run 8"));
    await expect(js.undo({ executionCount: 2 })).rejects.toMatchObject(refused("before run 2"));
    await expect(js.undo({ executionCount: 9 })).rejects.toMatchObject(refused("no run 9"));
    await expect(js.undo({ executionCount: "3" })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
    expect(await js.variables()).toMatchObject([{ name: "n", preview: "8" }]);

    const twice = await Promise.allSettled([js.undo({ executionCount: 5 }), js.undo({ executionCount: 5 })]);
    expect(twice).toMatchObject([{ value: { executionCount: 5 } }, { reason: refused("undone already") }]);
    expect(await js.undo()).toMatchObject({ executionCount: 4 });
    expect(await evaluate(js, "n", undoable)).toBe("3");
    await js.restart();
    await expect(js.undo()).rejects.toMatchObject(refused("no run to undo"));
  });
});

test("points outlive a reload, and another tab can use them", async () => {
  const first = await openSandbox();
  const name = first.testName;
  const js = await first.createContext({ name: "js", language: "javascript" });
  for (const n of [1, 2, 3]) await evaluate(js, `var n = ${n}`, undoable);
  await js.undo();
  await first.close();
  const [owner, other] = [await openSandbox({ name }), await openSandbox({ name })];
  const [here, there] = [await owner.getContext(js.id), await other.getContext(js.id)];
  expect(await here.variables()).toMatchObject([{ preview: "2" }]);
  expect(await there.undo()).toMatchObject({ executionCount: 2 });
  await evaluate(there, "n = 9", undoable);
  await here.undo();
  expect(await here.run("n")).toSatisfy(({ result, recovery }) => result === "1" && !recovery);
});

test("a point holds what a timer did after the last checkpoint", async () => {
  const js = await context("javascript");
  let seen = 0;
  js.on("tick", (n) => (seen = n));
  await evaluate(js, "import { send } from 'sandtab'; var n = 0; void setInterval(() => send('tick', ++n), 5)");
  await js.checkpoint();
  const later = seen + 30;
  await expect.poll(() => seen).toBeGreaterThan(later);
  await evaluate(js, "n = -1e6", undoable);
  await js.undo();
  expect(Number(await evaluate(js, "n"))).toBeGreaterThan(later);
});

test("undoing a run that ended its worker goes back no further than that run", async () => {
  const js = await context("javascript");
  await evaluate(js, "var n = 1", undoable);
  expect((await js.run(`n = 2; ${UNSTOPPABLE}`, { ...undoable, timeoutMs: 50 })).success).toBe(false);
  expect(await js.undo()).toMatchObject({ executionCount: 2 });
  expect(await evaluate(js, "n")).toBe("1");
});

test("a model undoes its last run_code, and is told what did not come back", async () => {
  const { id: context_id } = await context("javascript");
  const run = (code) => sandbox.callTool("run_code", { context_id, code });
  expect(await sandbox.callTool("undo_run", { context_id })).toMatchObject({ code: "NOTHING_TO_UNDO" });
  await run("var rows = [1, 2], wait = new Promise(() => {})");
  await run("rows.pop(); throw new Error('half done')");
  const { message } = await sandbox.callTool("undo_run", { context_id });
  expect(message).toMatch(/before run 2.*wait.*Files are not rolled back/s);
  expect(await run("rows.length")).toMatchObject({ result: "2" });
});
