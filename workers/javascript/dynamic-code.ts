import type { EvalRewriter } from "./eval-rewriter.js";
import { defineBuiltin, type Realm } from "./realm.js";
import { originalText } from "./rewrite/marks.js";

const nativeToString = Function.prototype.toString;
const nativeEval = Reflect.get(globalThis, "eval");

/** The prototypes of plain, async, generator and async generator functions. */
export const functionPrototypes: object[] = [() => {}, async () => {}, function* () {}, async function* () {}].map(
  Object.getPrototypeOf,
);

/** A function's text as the engine has it, edits and all. */
export function rewrittenText(value: object): string {
  return Reflect.apply(nativeToString, value, []);
}

/** Hides the rewrite from `toString`, and applies it to code that guests make from text. */
export function installDynamicCode(realm: Realm, rewriter: EvalRewriter) {
  function rewrite(source: unknown, evaluator: unknown = nativeEval, locals = ""): unknown {
    return typeof source === "string" && evaluator === nativeEval ? rewriter.rewrite(source, locals) : source;
  }
  const evaluate = (source: string) => realm.evaluate(rewrite(source) as string);

  const textOf = new Proxy(nativeToString, { apply: (_, value: object) => originalText(rewrittenText(value)) });
  defineBuiltin(Function.prototype, "toString", textOf);

  for (const prototype of functionPrototypes) {
    // The native constructor checks the text and puts it together; the function that it makes is never called.
    const remake = (made: object) =>
      Object.setPrototypeOf(evaluate(`(${rewrittenText(made)})`), Object.getPrototypeOf(made));
    const maker = new Proxy(prototype.constructor, {
      apply: (native, _, args) => remake(Reflect.construct(native, args)),
      construct: (native, args, subclass) => remake(Reflect.construct(native, args, subclass)),
    });
    Object.defineProperty(prototype, "constructor", { value: maker });
  }
  defineBuiltin(globalThis, "Function", Function.prototype.constructor);
  return { rewrite, evaluate };
}
