// Runs rewritten code in Node, in a realm of its own and with the kernel outside it.

import { constants, createContext, runInContext } from "node:vm";
import { Intrinsics } from "../../workers/javascript/intrinsics.js";
import { iteratorHooks } from "../../workers/javascript/iterators.js";
import { Namespace } from "../../workers/javascript/namespace.js";
import { exposeHooks } from "../../workers/javascript/realm.js";
import { rewriteCell } from "../../workers/javascript/rewrite/cell.js";
import { rewriteEval } from "../../workers/javascript/rewrite/eval.js";
import { FUEL_SITES, originalText } from "../../workers/javascript/rewrite/marks.js";
import { Prober } from "../../workers/javascript/state/prober.js";

export function newRealm(prelude = "") {
  const context = createContext(constants.DONT_CONTEXTIFY);
  const runScript = (code) => runInContext(code, context);
  runScript(prelude);
  return { context, global: runScript("globalThis"), evaluate: runScript("eval"), runScript };
}

/** The real namespace, and a supervisor that never stops the code but makes it poll on every other pass. */
export function hookedRealm(prelude = "") {
  const realm = newRealm(prelude);
  const namespace = new Namespace(realm, new Intrinsics());
  const fuel = new Int32Array(FUEL_SITES);
  const poll = (site) => fuel.fill(1, site, site + 1)[site];
  function rewrite(text, evaluator, locals) {
    try {
      const isCode = typeof text === "string" && evaluator === realm.evaluate;
      return isCode ? rewriteEval(text, locals.split(","), namespace.isLocked) : text;
    } catch {
      return text;
    }
  }
  const prober = new Prober();
  const hooks = {
    ...namespace.hooks,
    ...prober.hooks,
    ...iteratorHooks,
    poll,
    heed() {},
    resume: (_, value) => value,
    rewrite,
  };
  exposeHooks(realm, hooks, fuel, namespace.locks, prober.flag);
  // As in a worker, a function's text is the user's own.
  const { prototype } = realm.global.Function;
  prototype.toString = new Proxy(prototype.toString, { apply: (native, value) => originalText(native.call(value)) });
  return { realm, namespace };
}

/** Gives the value in an array, so that a promise is not awaited. */
export async function runRewritten({ realm, namespace }, source) {
  const cell = rewriteCell(source, "<cell 1>", namespace.isConstant);
  const run = realm.evaluate(cell.code);
  namespace.enter(cell);
  return [(await run()).value];
}
