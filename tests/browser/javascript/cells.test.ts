import { describe, expect, test } from "vitest";
import { server } from "vitest/browser";
import { evaluate } from "../../support/sandbox.js";
import { failure, javascriptSandbox } from "./support.js";

const { js } = await javascriptSandbox();

describe("declarations", () => {
  test("any kind replaces any other, and older functions see the new one", async () => {
    const context = await js();
    await evaluate(context, "function read() { return typeof thing === 'function' ? thing.name : thing }");
    const declarations = [
      ["var thing = 1", "1"],
      ["const thing = 2", "2"],
      ["function thing() {}", "'thing'"],
      ["let thing = 3; thing++", "4"],
      ["class thing {}", "'thing'"],
      ["import { UI as thing } from 'sandtab'", "'UI'"],
      ["var thing = 5; thing++", "6"],
    ];
    for (const [code, expected] of declarations) {
      await evaluate(context, code);
      expect(await evaluate(context, "read()"), code).toBe(expected);
    }
  });

  test("a function calls the latest version of its neighbour", async () => {
    const context = await js();
    await evaluate(context, "await 0; function outer() { return inner() } function inner() { return 1 }");
    expect(await evaluate(context, "function inner() { return 2 } outer()")).toBe("2");
  });

  test("a constant refuses every kind of assignment, even by code older than it", async () => {
    const context = await js();
    await evaluate(context, "function bump() { n++ }");
    await evaluate(context, "const n = 1");
    const writes = [
      "bump()",
      "n += 1",
      "[n] = [2]",
      "({ n } = { n: 2 })",
      "for (n of [2]);",
      "n &&= 2",
      "eval('n = 2')",
    ];
    for (const code of [...writes, "Function('n = 2')()"]) {
      expect(await failure(context, code), code).toMatchObject({ message: "Assignment to constant variable." });
    }
    expect(await evaluate(context, "n ||= 5; ((n) => eval('++n'))(n)")).toBe("2");
    expect(await evaluate(context, "let n = 7; bump(); n")).toBe("8");
  });

  test("the same text in eval follows the names as they change", async () => {
    const context = await js();
    const texts = ["n = 2", "for (;;) { n = 2; break }"];
    for (const text of texts) await evaluate(context, `let n; eval("${text}")`);
    for (const text of texts) expect((await failure(context, `const n = 1; eval("${text}")`)).name).toBe("TypeError");
    for (const text of texts) expect(await evaluate(context, `((n) => (eval("${text}"), n))(1)`)).toBe("2");
    expect((await failure(context, "eval('1;\\n  missing')")).traceback).toContain("at <eval>:2:3");
  });

  test("a name cannot be used before its declaration, and one that failed keeps its old value", async () => {
    const context = await js();
    for (const code of [
      "a; let a = 1",
      "typeof b; const b = 1",
      "c(); function c() { d } let d",
      "new E(); class E {}",
    ]) {
      expect((await failure(context, code)).name, code).toBe("ReferenceError");
    }
    await evaluate(context, "const kept = 1");
    expect((await failure(context, "const kept = kept + 1")).name).toBe("ReferenceError");
    expect(await evaluate(context, "kept")).toBe("1");
    expect((await failure(context, "let undefined")).name).toBe("SyntaxError");
  });

  test("many names, any script, and what eval declares", async () => {
    const context = await js();
    await evaluate(context, Array.from({ length: 500 }, (_, n) => `const v${n} = ${n}`).join("\n"));
    await evaluate(context, "#!/usr/bin/env node\r\nconst größe = 2, 名前 = 3\r\neval('var viaEval = 4')");
    expect(await evaluate(context, "v499 + größe + 名前 + viaEval")).toBe("508");
  });

  test("a cell may shadow whatever the kernel uses", async () => {
    const context = await js();
    await evaluate(
      context,
      "let Object, Array, Promise, Map, Blob, File, Symbol, Reflect, importScripts, self, globalThis",
    );
    await evaluate(
      context,
      "let setTimeout, encodeURIComponent, ArrayBuffer, Error, Function, Uint16Array, Set, String",
    );
    expect(await evaluate(context, "const x = await [1]; console.table(x); x")).toBe("[ 1 ]");
    await context.checkpoint();
    expect(await context.variables()).toContainEqual({ name: "x", type: "Array", preview: "[ 1 ]" });
  });
});

test("functions of every form give back the user's text", async () => {
  const context = await js();
  const texts = [
    "async x => await f(x)",
    "() => total++",
    "function* g() { 'use strict'\n for (let i = 0; i < 2; i++) yield i /2\n try { f() } catch { } finally { } }",
    "class A { static x = 1\n async m() { for await (const y of z) import(y) } }",
  ];
  for (const text of texts) {
    expect((await context.run(`console.log(String(${text}))`)).stdout).toBe(`${text}\n`);
  }
  expect(await evaluate(context, "new Function('a', 'while (a) a--') + ''")).toBe(
    "'function anonymous(a\\n) {\\nwhile (a) a--\\n}'",
  );
  expect(await evaluate(context, "[(() => {}).constructor === Function, Function('') instanceof Function]")).toBe(
    "[ true, true ]",
  );
});

test("a promise is shown with its state, and an async call's output belongs to its run", async () => {
  const context = await js();
  const result = await context.run("async function main() { await 0; await 0; console.log('in'); return 4 } main()");
  expect(result).toMatchObject({ stdout: "in\n", result: "Promise { 4 }" });
  const failed = await context.run("void (async () => { await 0; throw new Error('lost') })()");
  expect(failed.stderr).toMatch(/^Uncaught \(in promise\) Error: lost\n {4}at <cell 2>:1:/);
});

test("a long array is shown without listing its indexes, and so without its named properties", async () => {
  const context = await js();
  const tagged = (array) => evaluate(context, `Object.assign(${array}, { tag: 1 })`);
  expect(await tagged("new Uint8Array(1000)")).toMatch(/\.\.\. 900 more items,\s+tag: 1\s+\]$/);
  expect(await tagged("new Uint8Array(1e8)")).toMatch(/\.\.\. 99999900 more items\s+\]$/);
  expect(await tagged("Array(1e6).fill(0)")).toMatch(/\.\.\. 999900 more items\s+\]$/);
});

describe("errors", () => {
  test("a trace has the user's cells, lines and columns, and nothing else", async () => {
    const context = await js();
    await evaluate(context, "\nfunction check(n) { for (;;) if (n) throw new RangeError('bad') }");
    const { traceback } = await failure(context, "const one = await 1; const out = [one].map(x => { check(x) })");
    const frames = traceback.split("\n").filter((line) => !line.includes("<anonymous>"));
    expect(frames).toEqual([
      "RangeError: bad",
      "    at check (<cell 1>:2:43)",
      // V8 points at the name of what is called, and Firefox at its bracket.
      server.browser === "chromium" ? "    at <cell 2>:1:51" : "    at <cell 2>:1:56",
      "    at <cell 2>:1:40",
    ]);
    expect(await evaluate(context, "try { check(1) } catch (e) { e.stack.split('\\n')[1] }")).toContain(
      "<cell 1>:2:43",
    );
  });

  test("a syntax error points at its place", async () => {
    const context = await js();
    const { traceback } = await failure(context, "1;\nlet x = (2 3)");
    expect(traceback).toBe("SyntaxError: Unexpected token\n    at <cell 1>:2:12\n\nlet x = (2 3)\n           ^");
    expect((await failure(context, "export const a = 1")).message).toContain("cannot export");
  });

  test("the platform's errors, and those that resist being shown", async () => {
    const context = await js();
    const refused = await failure(context, "atob('*')");
    expect(refused.name).toBe("InvalidCharacterError");
    expect(refused.traceback).toMatch(/InvalidCharacterError.*\n(.*\n)*.*<cell 1>:1:/);
    await failure(context, "throw Object.defineProperty(new Error(), 'message', { get() { throw 1 } })");
    for (const code of ["(await 1).nope()", "const [a] = await 1", "for (const b of await 1);"]) {
      expect((await failure(context, code)).traceback).not.toContain("$st$");
    }
    expect((await failure(context, "await import('./none.js')")).traceback).toMatch(/^SandboxError: Cannot find/);
    await expect(context.install(["left-pad"])).rejects.toThrow(/no npm registry/);
  });
});

describe("console", () => {
  test("a table is drawn as Node draws it", async () => {
    const context = await js();
    const { stdout } = await context.run("console.table([{ a: 1, b: '漢' }, 5]); console.table(new Map([['k', 1]]))");
    expect(stdout.split("\n")).toEqual([
      "┌─────────┬───┬──────┬────────┐",
      "│ (index) │ a │ b    │ Values │",
      "├─────────┼───┼──────┼────────┤",
      "│ 0       │ 1 │ '漢' │        │",
      "│ 1       │   │      │ 5      │",
      "└─────────┴───┴──────┴────────┘",
      "┌───────────────────┬─────┬────────┐",
      "│ (iteration index) │ Key │ Values │",
      "├───────────────────┼─────┼────────┤",
      "│ 0                 │ 'k' │ 1      │",
      "└───────────────────┴─────┴────────┘",
      "",
    ]);
  });

  test("web objects show what they hold", async () => {
    const context = await js();
    expect(await evaluate(context, "[new Blob(['ab']), new Headers({ a: 'b' })]")).toBe(
      "[ Blob { size: 2, type: '' }, Headers { a: 'b' } ]",
    );
  });

  test("timers, traces and warnings", async () => {
    const context = await js();
    const result = await context.run("console.time(); console.timeEnd(); console.timeEnd(); console.trace('here', 1)");
    expect(result.stdout).toMatch(/^default: [\d.]+ms\n$/);
    expect(result.stderr).toBe(
      "Warning: No such label 'default' for console.timeEnd()\nTrace: here 1\n    at <cell 1>:1:63\n",
    );
  });
});

describe("prompt", () => {
  test("reads stdin, then asks, at the top level and in async functions", async () => {
    const context = await js();
    const code = `function first() { return prompt() }
      const third = async () => prompt("c?").trim();
      [first(), prompt("b?"), await third()]`;
    expect(await evaluate(context, code, { stdin: ["a"], onInput: (text) => `${text} ` })).toBe("[ 'a', 'b? ', 'c?' ]");
    expect(await evaluate(context, "[prompt(), first()]")).toBe("[ null, null ]");
    expect((await failure(context, "first()", { onInput: () => "x" })).message).toContain("async function");
  });

  test("leaves a user's own prompt alone", async () => {
    const context = await js();
    await evaluate(context, "const prompt = async (text) => text");
    expect(await evaluate(context, "prompt(1) instanceof Promise")).toBe("true");
  });
});

test("completion follows paths and runs no guest code", async () => {
  const context = await js();
  await evaluate(
    context,
    "let calls = 0; const shop = { items: [{ price: 1, print() {} }], get live() { return ++calls } }",
  );
  await evaluate(
    context,
    "import * as lib from 'sandtab'; const trap = new Proxy({}, { ownKeys: () => [String(++calls)] })",
  );
  const texts = async (code) => (await context.complete(code, code.length)).matches.map(({ text }) => text);
  expect(await context.complete("1 + shop.items[0]?.pri", 22)).toEqual({
    start: 19,
    matches: [
      { text: "price", kind: "property" },
      { text: "print", kind: "function" },
    ],
  });
  expect(await texts("[...sho")).toEqual(["shop"]);
  expect(await texts("shop.items.leng")).toEqual(["length"]);
  expect(await texts("'a'.toUp")).toEqual(["toUpperCase"]);
  expect(await texts("lib.files.readT")).toEqual(["readText"]);
  expect(await texts("whil")).toEqual(["while"]);
  for (const code of ["shop.live.", "trap.", "f().shop.", "nothing.a."]) expect(await texts(code), code).toEqual([]);
  expect((await context.variables()).map(({ name, type }) => `${name}: ${type}`)).toEqual([
    "calls: number",
    "lib: Module",
    "shop: Object",
    "trap: Proxy",
  ]);
  expect(await evaluate(context, "calls")).toBe("0");
});
