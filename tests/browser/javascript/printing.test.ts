import { describe, expect, test } from "vitest";
import { evaluate } from "../../support/sandbox.js";
import { javascriptSandbox } from "./support.js";

const { js } = await javascriptSandbox();
const TICK = "await new Promise((resolve) => setTimeout(resolve))";

async function expectPrinted(cases) {
  const context = await js();
  for (const [code, stdout] of cases) expect(await context.run(code), code).toMatchObject({ stdout, stderr: "" });
}

describe("a promise", () => {
  test("is logged in the state that it had then, and in order", () =>
    expectPrinted([
      ["console.log(Promise.resolve(4), new Promise(() => {}))", "Promise { 4 } Promise { <pending> }\n"],
      [
        "const { promise, resolve } = Promise.withResolvers(); console.log(promise); resolve('a'); console.log(promise); console.log(2)",
        "Promise { <pending> }\nPromise { 'a' }\n2\n",
      ],
      [
        "const bag = [1]; console.log({ bag, p: Promise.resolve([Promise.resolve(2)]) }); bag.push(2)",
        "{ bag: [ 1 ], p: Promise { [ [Promise] ] } }\n",
      ],
      ["console.log(Promise.resolve({ inner: Promise.resolve(2) }))", "Promise { { inner: Promise { 2 } } }\n"],
      [
        "console.log(Promise.reject(3)); console.log((async () => {})())",
        "Promise { <rejected> 3 }\nPromise { undefined }\n",
      ],
      ["console.dir(Promise.resolve(1))", "Promise { <state unknown> }\n"],
      ["class Later extends Promise {} console.log(Later.resolve(1))", "Later [Promise] { 1 }\n"],
    ]));

  test("shows its state inside a result", async () => {
    expect(await evaluate(await js(), "[1, 2].map(async (n) => n)")).toBe("[ Promise { 1 }, Promise { 2 } ]");
  });

  test("that is rejected later is reported only if nothing handles it", async () => {
    const context = await js();
    const stderrOf = async (before, after) => {
      const code = `var { promise, reject } = Promise.withResolvers(); ${before}; console.log(promise); ${after};
        ${TICK}; reject(new Error("late")); ${TICK}`;
      return (await context.run(code)).stderr;
    };
    expect(await stderrOf("", "")).toMatch(/^Uncaught \(in promise\) Error: late/);
    expect(await stderrOf("promise.catch(() => {})", "")).toBe("");
    expect(await stderrOf("", "Promise.allSettled([promise])")).toBe("");
    expect(await stderrOf("", "(async () => { try { await promise } catch {} })()")).toBe("");
  });
});

describe("an iterator", () => {
  test("shows the items that it has left", () =>
    expectPrinted([
      [
        "const ages = new Map([['ana', 31], ['bo', 31]]); console.log(ages.keys(), ages.values())",
        "[Map Iterator] { 'ana', 'bo' } [Map Iterator] { 31, 31 }\n",
      ],
      ["console.log(ages.entries())", "[Map Entries] { [ 'ana', 31 ], [ 'bo', 31 ] }\n"],
      ["const box = { set: new Set([1]) }; console.log(box.set.values())", "[Set Iterator] { 1 }\n"],
      ["console.log(new Set('a').entries(), new Set().keys())", "[Set Entries] { [ 'a', 'a' ] } [Set Iterator] {  }\n"],
      ["console.log([1].keys(), ({ keys: () => 5 }).keys())", "Object [Array Iterator] {} 5\n"],
    ]));

  test("is not disturbed by being printed", async () => {
    const context = await js();
    const code = `const set = new Set([1, 2, 3]), it = set.values(), seen = [];
      for (const n of it) { console.log(it); seen.push(n); if (n === 1) set.add(4).delete(2) }
      set.add(5); console.log(it); seen`;
    const printed = ["2, 3", "4", "", ""].map((items) => `[Set Iterator] { ${items} }\n`).join("");
    expect(await context.run(code)).toMatchObject({ result: "[ 1, 3, 4 ]", stdout: printed });
    expect((await context.run("const plain = {}, keys = plain.keys()")).error.message).toBe(
      "plain.keys is not a function",
    );
  });
});
