import { expect, test } from "vitest";
import { evaluate, sharedSandbox, UNSTOPPABLE } from "../support/sandbox.js";

const { context } = await sharedSandbox();
const unanswered = () => new Promise(() => {});
const ASK_IN_BACKGROUND = `import asyncio, time
async def ask(): return input("Anyone? ")
task = asyncio.ensure_future(ask())
await asyncio.sleep(0.02)
`;

test("the timeout fires for code that holds the thread while a question is open", async () => {
  const options = { timeoutMs: 300, onInput: unanswered };
  const script = await context("javascript");
  const python = await context("python");
  for (const [ctx, code] of [
    [script, "var kept = 1; (async () => { prompt() })(); for (;;);"],
    [python, `kept = 1\n${ASK_IN_BACKGROUND}while True: pass`],
    [python, `${ASK_IN_BACKGROUND}while True: time.sleep(0.1)`],
  ]) {
    expect((await ctx.run(code, options)).abortReason).toBe("timeout");
    expect(await ctx.run("kept")).toSatisfy(({ result, recovery }) => result === "1" && !recovery);
  }
  const killed = await script.run(`(async () => { prompt() })(); ${UNSTOPPABLE}`, options);
  expect(killed).toMatchObject({ abortReason: "timeout", error: { message: expect.stringContaining("was ended") } });
});

test("a background task's question is closed with its run, and holds up nothing", async () => {
  const ctx = await context("python");
  await evaluate(ctx, ASK_IN_BACKGROUND, { onInput: unanswered });
  await ctx.checkpoint();
  expect(await evaluate(ctx, "input(), type(task.exception()).__name__", { stdin: ["a"] })).toBe("('a', 'EOFError')");

  const onInput = (prompt, details) => (details?.secret ? "hidden" : prompt === "Mine? " ? "mine" : unanswered());
  const both = `${ASK_IN_BACKGROUND}import getpass\ninput("Mine? "), getpass.getpass()`;
  expect(await evaluate(ctx, both, { onInput })).toBe("('mine', 'hidden')");
});
