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
    const key = Symbol("key"), keyed = { [(runs++, key)]() { return 6 } };
    class Keyed { [(runs++, "field")] = 1; [key]() { return 7 } static [Symbol.for("s")]() { return 8 } }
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
    "[keyed, keyed[key](), new Keyed(), new Keyed()[key](), Keyed[Symbol.for('s')]()]",
    "[strict(), (() => { try { fail() } catch (e) { return e.stack.split('\\n')[1] } })()]",
  ]);
  const again = await restored.context.fork();
  onTestFinished(() => again.stop());
  expect(await evaluate(again, "[square.area(), scale(1), runs, new Keyed()[key]()]")).toBe("[ 3, 10, 5, 7 ]");
});

test("closures come back, and share the variables that they shared", async () => {
  const restored = await restoredAfter(`
    let runs = 0;
    const nextId = (() => { let id = 0; return () => ++id })();
    function account(balance) {
      const log = [];
      function note(n) { log.push(n); return n > 1 ? note(n - 1) : log.length }
      return { add(n = runs++) { balance += n; note(2) }, get balance() { return balance }, log,
        reader: ({ unit = runs++ }, [first = runs++] = []) => () => balance + unit,
        async *drain() { while (balance > 0) yield balance-- }, async peek() { return balance } };
    }
    const a = account(1), b = account(10), loop = [];
    for (let i = 0; i < 2; i++) loop.push(() => i++);
    class Button { clicks = 0; click = () => ++this.clicks }
    const button = new Button(), { click } = button;
    const Tagged = ((tag, Base) => { let made = 0; return class extends Base { id = tag + ++made } })("t", Button);
    const cyclic = (() => { const self = () => self; return self })();
    const memo = ((cache) => (n) => cache.get(n) ?? cache.set(n, ++runs).size)(new Map());
    const keysOf = ((set) => () => set.keys())(new Set([1]));
    nextId(); a.add(2); loop[0](); click(); new Tagged(); memo(5)`);
  expect(restored.recovery).toBeUndefined();
  await expectSame(restored, [
    "[runs, nextId(), String(nextId), cyclic() === cyclic, memo(5), keysOf(), loop.map((f) => f())]",
    "var read = a.reader({ unit: 'x' }, [0]); a.add(1); [a.balance, b.balance, a.log, read(), await a.peek()]",
    "[click(), button.click(), button, new Tagged().id, (await a.drain().next()).value, a.balance]",
  ]);
  const context = await restored.context.fork();
  onTestFinished(() => context.stop());
  await expectSame({ ...restored, context }, ["a.add(5); [read(), nextId(), click(), new Tagged().id, runs]"]);
});

test("private fields come back, and no constructor or initialiser runs", async () => {
  const restored = await restoredAfter(`
    let runs = 0;
    class Shape {
      static #count = runs++; #id = ++Shape.#count; #self = this; shown = runs++;
      constructor({ name = runs++ } = {}) { runs++ }
      #twice() { return 2 * this.#id }
      describe() { return [this.#twice(), this.#self === this, Shape.#count] }
      static has(value) { return #id in value }
    }
    class Middle extends Shape {}
    class Square extends Middle { #id; constructor(side = runs++) { super(); this.#id = side } get side() { return this.#id } }
    class Bag extends Map { #tag = { runs }; get tag() { return this.#tag } }
    class Failure extends Error { #code = 7; get code() { return this.#code } }
    class Counter { #n = 0; #bump = () => ++this.#n; next = () => this.#bump(); adder(k) { return () => () => this.#n += k } }
    const counter = new (class extends Counter {})(), add = counter.adder(10); counter.next();
    const square = Object.freeze(new Square(3)), hollow = Object.create(Shape.prototype);
    const bag = new Bag([[1, square]]), failure = new Failure("why")`);
  expect(restored.recovery).toBeUndefined();
  await expectSame(restored, [
    "[runs, square, square.side, square.describe(), Object.isFrozen(square), Shape.has(hollow)]",
    "[bag, bag.tag, bag.get(1) === square, failure.code, failure.message, new Square().describe(), runs]",
    "var addTen = add(); [counter.next(), addTen(), new Counter().next()]",
  ]);
  const context = await restored.context.fork();
  onTestFinished(() => context.stop());
  await expectSame({ ...restored, context }, ["[addTen(), counter.next(), square.describe()]"]);
});

test("Intl's formatters come back with the options that they were made with", async () => {
  const restored = await restoredAfter(`
    const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
    const compact = Intl.NumberFormat("de", { notation: "compact" }), sorter = new Intl.Collator("de-u-co-phonebk", { numeric: true });
    const day = new Intl.DateTimeFormat("ja", { month: "long", day: "numeric", hour: "numeric", hour12: true, timeZone: "Asia/Tokyo" });
    const ago = new Intl.RelativeTimeFormat("fr"), ordinal = new Intl.PluralRules("en", { type: "ordinal" });
    const locale = new Intl.Locale("en", { region: "GB" }), encoder = new TextEncoder(), { ListFormat } = Intl`);
  expect(restored.recovery).toBeUndefined();
  await expectSame(restored, [
    "[dollars.format(1234.5), compact.format(12e6), sorter.resolvedOptions(), day.format(0), ago.format(-1, 'day')]",
    "[ordinal.select(2), String(locale), encoder.encode('é'), ListFormat === Intl.ListFormat, day.constructor === Intl.DateTimeFormat]",
  ]);
});

test("what cannot come back right is named, and takes nothing else with it", async () => {
  const { original, context, recovery } = await restoredAfter(`
    let n = 100, traps = 0;
    const kept = { a: 1 }, bound = Math.max.bind(null, 1);
    const promise = Promise.resolve(), weak = new WeakMap(), paused = (function* () {})();
    const closure = ((n, promise) => () => [n++, promise])(1, promise), holder = { kept, closure };
    const proxy = new Proxy({}, { getPrototypeOf() { traps++; return null } }), signal = new AbortController();
    const args = (function () { return () => arguments })(), iterator = [].values();
    const aliased = (function (n) { kept.a = arguments.length; return () => n })(1);
    const keyed = ((n) => ({ [traps++]: value }) => n)(1), hidden = ((n) => (m = n) => { let n; return m })(1);
    const early = (() => { let n = 0; return async () => [n++, late]; let late })();
    const constant = (() => { const c = 1; return () => c++ })();
    class Vault { #code = 4; reader() { return (vault) => vault.#code } }
    const reader = new Vault().reader();
    const sly = (function () { eval("var n = 1"); return () => n })();
    Array.prototype.extra = 1;
    Object.defineProperty(globalThis, "unlisted", { value: 1 });
    setTimeout(() => {}, 1e6)`);
  const lost =
    `aliased args bound closure constant early hidden holder iterator keyed paused promise proxy reader signal
    sly weak`.split(/\s+/);
  expect(await original.run("closure()[0]")).toMatchObject({ result: "1", stderr: "" });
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
