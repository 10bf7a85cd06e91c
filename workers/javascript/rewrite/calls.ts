import type { AnyNode, CallExpression } from "acorn";
import type { Draft } from "./draft.js";
import { HOOKS, quote } from "./marks.js";
import { RESUME } from "./stop-checks.js";
import { isFunction, isName, unwrap } from "./syntax.js";

/** Sends `import()` to our loader by way of `importer`, and the text given to `eval` through the rewrite. */
export function redirectDynamicCode(draft: Draft, importer: string, outerLocals: string[] = []): void {
  const { tree } = draft;
  for (const node of tree.nodes) {
    if (node.type === "ImportExpression" || (node.type === "MetaProperty" && node.meta.name === "import")) {
      draft.wrap(node, `${importer}.`);
    }
    if (node.type !== "CallExpression" || !callsEval(node)) continue;
    const [text] = node.arguments;
    if (!text || text.type === "SpreadElement" || tree.scopeOf("eval", node) !== tree.program) continue;
    const locals = isName(node.callee, "eval") ? [...outerLocals, ...tree.localsAt(node)] : [];
    draft.enclose(text, `${HOOKS}.rewrite(`, `,eval,${quote(locals.join())})`);
  }
}

/** `eval(…)`, `(0, eval)(…)`, `globalThis.eval(…)` or `self.eval(…)`. */
function callsEval(call: CallExpression): boolean {
  const callee = unwrap(call.callee);
  if (callee.type === "SequenceExpression") return callee.expressions.slice(-1).some((it) => isName(it, "eval"));
  if (callee.type !== "MemberExpression") return isName(callee, "eval");
  const onGlobal = isName(callee.object, "globalThis") || isName(callee.object, "self");
  return onGlobal && !callee.computed && isName(callee.property, "eval");
}

/** `prompt()` cannot block, so it is awaited wherever `await` may stand. Tells whether the top level now awaits. */
export function awaitPrompts(draft: Draft): boolean {
  const { tree } = draft;
  let atTopLevel = false;
  if (tree.declares(tree.program, "prompt")) return false;
  for (const node of tree.nodes) {
    if (node.type !== "CallExpression" || node.optional || !isName(node.callee, "prompt")) continue;
    const host = tree.hostOf(node);
    if (tree.scopeOf("prompt", node) !== tree.program || !(host === tree.program || canAwait(host, node))) continue;
    atTopLevel ||= host === tree.program;
    draft.wrap(node.callee, `${HOOKS}.awaitable(`, ")");
    draft.wrap(node, `${RESUME}await `, ")[0]");
  }
  return atTopLevel;
}

function canAwait(host: AnyNode, node: AnyNode): boolean {
  return isFunction(host) && host.async && node.start >= host.body.start;
}
