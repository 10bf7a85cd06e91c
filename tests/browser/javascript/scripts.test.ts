import { toolkit } from "sandtab/agents";
import { describe, expect, test } from "vitest";
import { evaluate } from "../../support/sandbox.js";
import { failure, javascriptSandbox } from "./support.js";

const { js } = await javascriptSandbox({ functions: { double: ({ n }) => 2 * n } });
const SLEEP = "const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));";

test("a top-level return ends the cell with its value", async () => {
  const context = await js();
  for (const [code, result] of [
    ["return 1 + 1", "2"],
    ["const a = 1; if (a) return { a }; console.log('no')", "{ a: 1 }"],
    ["5; return\n6", null],
    ["for (const n of [1, 2]) try { if (n > 1) return n, 3 } finally { 4 }", "3"],
    ["const f = async () => { return 7 }; return f()", "7"],
    ["return[a]", "[ 1 ]"],
  ]) {
    expect(await context.run(code), code).toMatchObject({ success: true, result, stdout: "" });
  }
  await evaluate(context, "return; const a = 2");
  expect(await evaluate(context, "a")).toBe("1");
  expect((await failure(context, "class A { static { return } }")).name).toBe("SyntaxError");
});

describe("untilIdle", () => {
  const MAIN = `${SLEEP} async function main() { console.log("start"); await sleep(20); console.log("end") }`;

  test.each([
    `${MAIN} main()`,
    `${MAIN} main().catch(console.error);`,
    `${MAIN} if (true) void main(); const after = 1`,
    `${MAIN} const started = main()`,
    `console.log("start"); setTimeout(() => setTimeout(console.log, 5, "end"), 5), undefined`,
    `const words = ["start", "end"], id = setInterval(() => { console.log(words.shift()); words[0] ?? clearInterval(id) })`,
    `import { tools } from "sandtab"; console.log("start"); [1].forEach(async (n) => { await tools.double({ n }); console.log("end") })`,
    `const late = setTimeout(console.log, 60_000, "late").unref(); ${MAIN} await main(), void late.unref()`,
    `console.log("start"); new Blob(["end"]).text().then(console.log)`,
  ])("waits for %s", async (code) => {
    const run = await (await js()).run(code, { untilIdle: true });
    expect(run).toMatchObject({ success: true, stdout: "start\nend\n", stderr: "", result: null });
  });

  test("is set by the tools, and not otherwise", async () => {
    const context = await js();
    const answer = await toolkit(context).call({
      toolName: "run_code",
      input: { code: `${MAIN} main().then(() => 42)` },
    });
    expect(JSON.stringify(answer)).toMatch(/start\\nend.*42/);
    expect(await context.run("main()")).toMatchObject({ stdout: "start\n", result: "Promise { <pending> }" });
  });

  test("fails with the error of a dropped promise, once", async () => {
    const context = await js();
    const code = `${SLEEP} async function main() { await sleep(5); throw new RangeError("bad") } main()`;
    const { error, stderr } = await context.run(code, { untilIdle: true });
    expect(error).toMatchObject({ name: "RangeError", message: "bad" });
    expect(stderr.match(/bad/g)).toHaveLength(1);
    expect(await evaluate(context, "main().catch((error) => error.name)", { untilIdle: true })).toBe("'RangeError'");
  });

  test("leaves what cannot end, and stops at the time limit", async () => {
    const context = await js();
    await evaluate(context, "setInterval(() => {}, 5); setTimeout(() => {}, 1e6)", { untilIdle: true, timeoutMs: 2e4 });
    const endless = `${SLEEP} let n = 0; (async () => { for (;; n++) await sleep(1) })()`;
    expect((await context.run(endless, { untilIdle: true, timeoutMs: 100 })).abortReason).toBe("timeout");
    expect(await evaluate(context, "const was = n; await sleep(10); n - was")).toBe("0");
  });
});

describe("the language is not changed", () => {
  test.each([
    ["const K = class { static name() {} }; typeof K.name", "'function'"],
    ["const __proto__ = () => {}; __proto__.name", "'__proto__'"],
    ["for (var let of [1]) ; for (var async of [2]) ; [globalThis.let, async]", "[ 1, 2 ]"],
    ["var await = 3; await * 2", "6"],
  ])("%s", async (code, result) => expect(await evaluate(await js(), code)).toBe(result));

  test.each([
    ["delete Array.prototype[Symbol.iterator]", "[][Symbol.iterator] === undefined"],
    ["Array.prototype[Symbol.iterator] = function* () { yield 9 }", "[...[1]][0] === 9"],
    ["Object.getPrototypeOf([].values()).next = () => ({ done: true })", "[...[1]].length === 0"],
    ["Array.prototype.map = Array.prototype.push = Array.prototype.filter = () => 9", "[].map() === 9"],
    ["Promise.prototype.then = Map.prototype.get = Function.prototype.call = null", "Map.prototype.get === null"],
    ["Object.prototype.then = Object.prototype.get = () => {}", "!!{}.then"],
    ["Object.defineProperty(Array.prototype, 0, { set() {}, configurable: true })", "0 in []"],
    ["JSON.stringify = Object.keys = String.prototype.slice = () => 9", "JSON.stringify() === 9"],
  ])("a context goes on after %s", async (change, isInForce) => {
    const context = await js();
    expect(await evaluate(context, `${change}; const one = 1; one`)).toBe("1");
    const run = await context.run(`function two() {} console.log("still here", [one]); await 0; ${isInForce}`);
    expect(run).toMatchObject({ stdout: "still here [ 1 ]\n", stderr: "", result: "true" });
    await context.checkpoint();
    expect((await failure(context, "for (;;);", { timeoutMs: 20 })).name).toBe("TimeoutError");
    expect(await evaluate(context, isInForce)).toBe("true");
  });
});
