import { expect, onTestFinished, test } from "vitest";
import { evaluate } from "../../support/sandbox.js";
import { failure, javascriptSandbox } from "./support.js";

const { js } = await javascriptSandbox();

/** Runs the code, then gives a new worker that has only the saved state, and what its first run was told. */
async function restoredAfter(code, files, meanwhile = async () => {}) {
  const original = await js(files);
  await evaluate(original, code);
  await meanwhile(original);
  const context = await original.fork();
  onTestFinished(() => context.stop());
  const { recovery, stdout } = await context.run("");
  expect(stdout).toBe("");
  return { original, context, recovery };
}

async function expectSame({ original, context }, expressions) {
  for (const code of expressions) expect(await evaluate(context, code), code).toBe(await evaluate(original, code));
}

test("data comes back exactly, with its sharing and cycles", async () => {
  const restored = await restoredAfter(`
    const shared = { n: 1 }, tag = Symbol("tag"), buffer = new ArrayBuffer(16);
    let graph = { shared, [tag]: 1, ["__proto__"]: 2, map: new Map([[shared, new Set([shared])]]) };
    graph.self = graph;
    var odd = [-0, NaN, -Infinity, undefined, 2n ** 70n, "\\ud800", , Object(1), Symbol.for("s"), Symbol.iterator];
    const views = [new Float64Array(buffer).fill(1.5), new Uint8Array(buffer, 8, 4), new DataView(buffer, 2)];
    const others = [new Date(5), new Date(NaN), Object.assign(/a/giy, { lastIndex: 2 }), "ab".match(/(?<x>b)/)];
    const frozen = Object.freeze([Object.create(null)]), url = new URL("https://example.test/a");
    const error = new RangeError("why", { cause: shared }), file = new File(["text"], "f.txt", { type: "a/b" });
    const { sqrt } = Math, log = console.log;
    let chain = null; for (let n = 0; n < 50_000; n++) chain = { chain };
    implicit = 3`);
  expect(restored.recovery).toBeUndefined();
  await expectSame(restored, [
    "graph",
    "odd",
    "[views, others, others[2].lastIndex, url.href, implicit, globalThis.odd === odd, globalThis.graph]",
    "[graph.self === graph, graph.map.get(shared).has(shared), graph[tag], views[1].buffer === buffer]",
    "[Object.isFrozen(frozen), frozen, error, error.cause === shared, error instanceof RangeError]",
    "[file.name, file.type, await file.text(), sqrt(4), log === console.log]",
    "{ let n = 0; for (let link = chain; link; link = link.chain) n++; n }",
  ]);
  expect((await failure(restored.context, "shared = 1")).name).toBe("TypeError");
  await evaluate(restored.context, "graph = 1");
});

test("functions and classes come back from their text, and none of the user's code runs", async () => {
  const restored = await restoredAfter(`
    let runs = 0, factor = 2;
    function scale(n) { return n * factor }
    const arrow = async (n) => scale(await n), alias = scale;
    function* count() { yield 1 }
    scale.cache = [1];
    const api = { twice(n) { return 2 * n }, get reads() { return ++runs }, *[Symbol.iterator]() { yield 3 } };
    class Shape { static made = ++runs; static { console.log(runs++) } static of = () => new Shape(); area() { return 1 } }
    class Square extends (runs++, Shape) { side = 3; area() { return super.area() * this.side } }
    class Vault { #code = 4; get code() { return this.#code } }
    class Stack extends Array {}
    function Old() { this.n = 5 } Old.prototype.get = function () { return this.n };
    const square = new Square(), old = new Old(), stack = Stack.of(1);
    const strict = (() => { "use strict"; return function () { return this } })();
    function fail() {
      throw new Error("here") }`);
  expect(restored.recovery).toBeUndefined();
  await expectSame(restored, [
    "[runs, Shape.made, Shape.of(), scale.cache, alias === scale, [...count(), ...api], api.twice(2), api]",
    "factor = 10; [await arrow(2), arrow.name, String(arrow), String(Shape), String(Square), String(scale)]",
    "[square, square.area(), square instanceof Shape, new Square().area(), new Vault().code, old, old.get(), stack]",
    "[strict(), (() => { try { fail() } catch (e) { return e.stack.split('\\n')[1] } })()]",
  ]);
  const again = await restored.context.fork();
  onTestFinished(() => again.stop());
  expect(await evaluate(again, "[square.area(), scale(1), runs]")).toBe("[ 3, 10, 3 ]");
});

test("what cannot come back right is named, and takes nothing else with it", async () => {
  const { context, recovery } = await restoredAfter(`
    let n = 100, traps = 0;
    const kept = { a: 1 };
    const closure = ((n) => () => n)(1), holder = { kept, closure }, bound = Math.max.bind(null, 1);
    class Vault { #code = 4 } class Counter { static #n = 0 }
    const vault = new Vault(), promise = Promise.resolve(), weak = new WeakMap(), paused = (function* () {})();
    const proxy = new Proxy({}, { getPrototypeOf() { traps++; return null } }), signal = new AbortController();
    const lexicalThis = { make() { return () => this } }.make(), iterator = [].values();
    const sly = (function () { eval("var n = 1"); return () => n })();
    Array.prototype.extra = 1;
    Object.defineProperty(globalThis, "unlisted", { value: 1 });
    setTimeout(() => {}, 1e6)`);
  const lost = "Counter bound closure holder iterator lexicalThis paused promise proxy signal sly vault weak".split(
    " ",
  );
  expect(recovery.lostNames.toSorted()).toEqual(lost);
  expect(recovery.message).toContain("pending timer");
  for (const name of ["Array.prototype", "globalThis.unlisted"]) expect(recovery.message).toContain(name);
  expect(await evaluate(context, "[kept, traps, typeof closure, typeof Vault]")).toBe(
    "[ { a: 1 }, 0, 'undefined', 'function' ]",
  );
});

test("imports come back, unless the module or its data has changed", async () => {
  const files = {
    "pure.js": "export const double = (n) => 2 * n; export class Base { one() { return 1 } }",
    "state.js":
      "console.log('loaded'); export let idle = 0, count = 0; export const list = [], bump = () => [count++, idle += 0]",
    "edited.js": "export const version = () => 1",
    "writes.js": "import { files } from 'sandtab'; await files.write('log.txt', 'once'); export const w = () => 1",
    "data.json": "[1]",
  };
  const code = `import { files, HTML } from "sandtab"
    import * as pure from "./pure.js"
    import { double } from "./pure.js"
    import { idle, count, list, bump } from "./state.js"
    import { version } from "./edited.js"
    import { w } from "./writes.js"
    import data from "./data.json"
    class Sub extends pure.Base {}
    const page = HTML("<p>"); bump(); list.push(1); data.push(2); await files.remove("log.txt")`;
  const edit = (original) => original.files.write("edited.js", "export const version = () => 2");
  const { context, recovery } = await restoredAfter(code, files, edit);
  expect(recovery.lostNames.toSorted()).toEqual(["count", "list", "version", "w"]);
  expect(recovery.message).toContain("./state.js was loaded again");
  expect(await evaluate(context, "[double === pure.double, new Sub().one(), idle, data, page.text]")).toBe(
    "[ true, 1, 0, [ 1, 2 ], '<p>' ]",
  );
  expect(await evaluate(context, "(await files.list()).some((it) => it.path === 'log.txt')")).toBe("false");
});

test("state over the limit is refused, and the context goes on", async () => {
  const context = await js();
  await evaluate(context, "const big = new Uint8Array(300 * 2 ** 20)");
  await expect(context.checkpoint()).rejects.toThrow(/256 MB/);
  expect(await evaluate(context, "big.length > 0")).toBe("true");
});
