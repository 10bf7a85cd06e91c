import { Script } from "node:vm";
import { parse } from "acorn";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isInert, isPlain } from "../../workers/javascript/rewrite/cell.js";
import { rewriteEval } from "../../workers/javascript/rewrite/eval.js";
import { originalText } from "../../workers/javascript/rewrite/marks.js";
import { Scripts } from "../../workers/javascript/scripts.js";
import { NAMES, oneLiners, programs } from "./programs.js";
import { hookedRealm, newRealm, runRewritten } from "./realms.js";

const numRuns = Number(process.env.SANDTAB_FUZZ_RUNS ?? 600);
const seed = Number(process.env.SANDTAB_FUZZ_SEED ?? 1);

/** Values as text, the same in any realm. `log` records what a program did, in order. */
const PRELUDE = `
  var trace = [], budget = 40;
  function show(value, depth = 0) {
    if (typeof value === "function") return "function " + value.name;
    if (typeof value !== "object" || value === null) return typeof value + " " + String(value);
    if (value === globalThis) return "global";
    if (String(value.name).endsWith("Error")) return value.name;
    return depth > 2 ? "…" : "{" + Object.entries(value).map(([key, it]) => key + ":" + show(it, depth + 1)) + "}";
  }
  function log(value) { trace.push(show(value)); return value; }
  function more() { return budget-- > 0; }
  function call(value) { return typeof value === "function" && more() ? value() : 0; }
`;

/** All that a program can be seen to have done. A name whose declaration was not reached cannot be read in either. */
async function observe(realm, run) {
  const { show, trace } = realm.global;
  const attempt = async (work) => {
    try {
      return show((await work())[0]);
    } catch (error) {
      return `threw ${show(error)}`;
    }
  };
  const outcome = await attempt(run);
  const names = await Promise.all(NAMES.map((name) => attempt(() => [realm.runScript(name)])));
  return { outcome, names, properties: NAMES.map((name) => show(realm.global[name])), trace: [...trace] };
}

/**
 * V8 gives `try { 1; throw 0 } catch {}` the value 1, where the standard and a cell give undefined. Starting each catch
 * block with `void 0` changes nothing by the standard, and makes V8 follow it.
 */
function asScript(source) {
  const realm = newRealm(PRELUDE);
  return observe(realm, () => [realm.runScript(source.replaceAll("/*caught*/", "void 0;"))]);
}

function asCell(source) {
  const hooked = hookedRealm(PRELUDE);
  return observe(hooked.realm, () => runRewritten(hooked, source));
}

/** Valid to both parsers, and not an object literal to a cell. */
const validPrograms = programs.filter((source) => {
  try {
    return new Script(source) && parse(source, { ecmaVersion: "latest" }) && !/^\s*\{/.test(source);
  } catch {
    return false;
  }
});

const examples = [
  ["try { 1; throw 0 } catch {/*caught*/}"],
  ["try { 1; throw 0 } catch {/*caught*/ 2 }"],
  ["const d = 1; if (1) d++; else function d() {}"],
  ['const d = 1; if (1) eval("d++"); else function d() {}'],
  ["if (1) { function a() {} } else function a() {}; 0"],
];

test("a cell does what the engine does with the same script", async () => {
  const property = fc.asyncProperty(validPrograms, async (source) => {
    expect(await asCell(source)).toEqual(await asScript(source));
  });
  await fc.assert(property, { numRuns, seed, examples });
}, 3_600_000);

test("awaiting at the top level changes nothing else", async () => {
  const property = fc.asyncProperty(validPrograms, async (source) => {
    const awaiting = source.replaceAll("/*await*/", "await ").replace(/^("use strict";)?/, "$1await 0;");
    const plain = source.replaceAll("/*await*/", "0, ").replace(/^("use strict";)?/, "$10;");
    expect(await asCell(awaiting)).toEqual(await asScript(plain));
  });
  await fc.assert(property, { numRuns, seed: seed + 1 });
}, 3_600_000);

test("text given to eval keeps its meaning, and can be read back", async () => {
  const property = fc.asyncProperty(validPrograms, async (source) => {
    const rewritten = rewriteEval(source, [], () => false);
    expect(originalText(rewritten)).toBe(source);
    const [plain, { realm }] = [newRealm(PRELUDE), hookedRealm(PRELUDE)];
    const expected = await observe(plain, () => [plain.evaluate(source)]);
    expect(await observe(realm, () => [realm.evaluate(rewritten)])).toEqual(expected);
  });
  await fc.assert(property, { numRuns, seed: seed + 2 });
}, 3_600_000);

/** Values that run code when they are merely read, and assign a variable as they do. */
const TRAPS = `
  var a = 1;
  let b = { get k() { return log(a++) }, valueOf() { return log(a++) } };
  const c = (function* () { yield log(a++) })();
  class d { static [Symbol.hasInstance]() { return log(a++) } }`;

/** Runs a second cell after the one that sets the traps. */
function afterTraps(run) {
  const hooked = hookedRealm(PRELUDE);
  runRewritten(hooked, TRAPS);
  hooked.namespace.leave();
  return observe(hooked.realm, () => run(hooked));
}

test("a plain cell, which is not rewritten, does what it would do if it were", async () => {
  const untouched = await afterTraps(() => []);
  const property = fc.asyncProperty(oneLiners.filter(isPlain), async (source) => {
    const plain = await afterTraps(({ realm }) => [new Scripts(realm).evaluatePlain(source, "<cell 2>")]);
    expect(plain).toEqual(await afterTraps((hooked) => runRewritten(hooked, source)));
    // The engine does not look for changed variables after an inert cell.
    if (isInert(source)) expect(plain).toEqual({ ...untouched, outcome: plain.outcome });
  });
  const examples = [["1 + 1"], ["b.k"], ["b + 1"], ["[...c]"], ["d + 0"], ["1 instanceof d"]].filter(([it]) =>
    isPlain(it),
  );
  await fc.assert(property, { numRuns, seed: seed + 3, examples });
}, 3_600_000);
