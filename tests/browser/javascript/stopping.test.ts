import { expect, onTestFinished, test } from "vitest";
import { evaluate } from "../../support/sandbox.js";
import { javascriptSandbox } from "./support.js";

const { sandbox, js } = await javascriptSandbox();

/** A bound function is never saved, so it is still there only if the worker is. */
const WITNESS = "var after = 0; const witness = ((n) => n).bind(null, 7)";

async function expectIntact(context) {
  const result = await context.run("await new Promise((resolve) => setTimeout(resolve)); [witness(), after]");
  expect(result).toMatchObject({ result: "[ 7, 0 ]", stderr: "" });
  expect(result.recovery).toBeUndefined();
}

test.each([
  "while (true) {}",
  "for (;;);",
  "for (let i = 0; i >= 0; i++) { i = 1; continue }",
  "do {} while (1)",
  "for (let i = 0; i < 1e15; i++) after *= i",
  "again: for (;;) { try { while (1); } catch { after++ } finally { continue again } }",
  "(function f() { try { while (1); } finally { return } })(); after++",
  "const fib = (n) => n < 2 ? n : fib(n - 1) + fib(n - 2); fib(200)",
  "function odd(n) { if (n < 2) return n; const m = even(n - 1); return m + even(n - 2) } const even = (n) => odd(n); odd(200)",
  "for (let i = 0; i < 3; i++) i--",
  `${"for (let i = 0; i < 200; i++) ".repeat(8)};`,
  "eval('({ f(n) /**/ { return n < 2 ? n : this.f(n - 1) + this.f(n - 2) } }).f(200)')",
  "function deep() { try { deep() } catch { deep() } } deep()",
  "for (const n of (function* () { for (;;) yield 1 })());",
  "const big = Array.from({ length: 1e5 }, Math.random); for (let i = 0; i < 1e6; i++); while (1) big.toSorted()",
  "const holes = Array(2 ** 32 - 1); for (const n of holes);",
  "const endless = (function* () { for (;;) yield 1 })(); for (const n of endless) continue",
  "for (let i = 0; ; i++) i--",
  "Array(5e6).fill().map(() => { for (let i = 0; ; i++) if (i === 4000) return i })",
  "for (;;) await 0",
  "const spin = () => Promise.resolve().then(spin).catch(spin); spin()",
  "const spin = () => { queueMicrotask(spin) }; spin()",
  "for (;;) console.log('flood')",
  "await new Promise(() => {})",
  "await new Promise(() => setInterval(() => { for (;;); }))",
  "new Promise(() => { for (;;); }).catch(() => {}); await 0; after++",
  "eval('while (1);')",
  "(0, eval)('for (;;);')",
  "new Function('for (;;);')()",
  "await (async () => {}).constructor('for (;;) await 0')()",
  "import { spin } from './spin.js'; spin()",
  "await import('./stuck.js')",
  "({ [Symbol.for('nodejs.util.inspect.custom')]() { for (;;); } })",
])("a timeout ends %s", async (code) => {
  const context = await js({ "spin.js": "export function spin() { for (;;); }", "stuck.js": "while (true);" });
  await evaluate(context, WITNESS);
  const result = await context.run(code, { timeoutMs: 100 });
  expect(result).toMatchObject({ abortReason: "timeout", error: { name: "TimeoutError" } });
  expect(result.error.traceback).toMatch(/^TimeoutError: /);
  await expectIntact(context);
});

test.each(["for (;;);", "await new Promise(() => {})", "prompt()"])("an interrupt ends %s", async (code) => {
  const context = await js();
  await evaluate(context, WITNESS);
  const options = { onOutput: () => context.interrupt(), onInput: () => new Promise(() => {}) };
  const result = await context.run(`console.log("started"); ${code}`, options);
  expect(result).toMatchObject({ abortReason: "interrupt", error: { name: "InterruptError" } });
  await expectIntact(context);
});

test.each([
  "await gate.promise; after++",
  "try { await gate.promise.then(() => { throw 1 }) } catch { after++ } finally { after++ }",
  "async function main() { await gate.promise; after++ } await main()",
  "for await (const n of [gate.promise]) after++",
])("a stopped run does not go on later: %s", async (code) => {
  const context = await js();
  await evaluate(context, `${WITNESS}; const gate = Promise.withResolvers()`);
  expect((await context.run(code, { timeoutMs: 50 })).abortReason).toBe("timeout");
  expect((await context.run("gate.resolve()")).stderr).toBe("");
  await expectIntact(context);
});

test("a stop ends the run's own timers, and leaves earlier work going", async () => {
  const context = await js();
  const sleep = "const sleep = () => new Promise((resolve) => setTimeout(resolve, 1))";
  await evaluate(context, `${sleep}; let old = 0, own = 0; void (async () => { for (;;) { await sleep(); old++ } })()`);
  // Many times, as it is chance whose code first sees the stop.
  for (let timeoutMs = 5; timeoutMs < 25; timeoutMs++) {
    await context.run("setInterval(() => own++, 5); await new Promise(() => {})", { timeoutMs });
  }
  const code = "const [was, until] = [own, old + 5]; while (old < until) await sleep(); own - was";
  expect(await evaluate(context, code, { timeoutMs: 10_000 })).toBe("0");
});

test("a timer that spins between runs is stopped, and the variables stay", async () => {
  const context = await js();
  let heard = "";
  onTestFinished(
    sandbox.on("output", ({ output }) => {
      heard += output.text;
    }),
  );
  await evaluate(context, `${WITNESS}; setInterval(() => { for (;;); })`);
  await expect.poll(() => heard).toContain("between runs was stopped");
  await expectIntact(context);
});
