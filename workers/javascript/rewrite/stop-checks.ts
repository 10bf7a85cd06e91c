import type { AnyNode } from "acorn";
import type { Draft } from "./draft.js";
import { FUEL, FUEL_SITES, HOOKS, PREFIX } from "./marks.js";
import { findRunaways } from "./runaways.js";
import { Strips } from "./strips.js";
import { type FunctionNode, isFunction, isLoop } from "./syntax.js";

/** A local of async code. It holds the run that the code belonged to at its last `await`. */
const OWNER = `${PREFIX}owner`;
export const DECLARE_OWNER = `let ${OWNER}=${HOOKS}.owner;`;
/** Opens a call round an `await`, which throws if the run was stopped meanwhile. The user of this adds the `)`. */
export const RESUME = `${HOOKS}.resume(${OWNER}=${HOOKS}.owner,`;

let lastSite = 0;
const nextSite = () => ++lastSite % FUEL_SITES;

/** Makes an expression into a statement with no completion value, so that it cannot change the result of an `eval`. */
const quietly = (expression: string) => `{let ${PREFIX}unused=${expression}}`;

function countDown(): string {
  const site = nextSite();
  return `(${FUEL}[${site}]=${FUEL}[${site}]-1|0)<0&&${HOOKS}.poll(${site})`;
}

const tick = () => quietly(countDown());

/**
 * Makes code stoppable. Loops, and functions that might recurse, poll now and then; `catch` and `finally` are skipped
 * once it is stopped; and an `await` does not go on for a run that was stopped meanwhile.
 */
export function addStopChecks(draft: Draft, { keepsCompletion = false } = {}): void {
  const { tree } = draft;
  const { calling, brief, complex, jumping } = findRunaways(tree);
  const heed = (node: AnyNode) => {
    const host = tree.hostOf(node);
    const hasOwner = isFunction(host) ? host.async : host === tree.program && !keepsCompletion;
    return quietly(hasOwner ? `${HOOKS}.resume(${OWNER})` : `${HOOKS}.heed()`);
  };

  const strips = new Strips(draft, jumping);
  for (const node of tree.nodes) {
    if (isFunction(node)) {
      checkBeforeCalls(draft, node, calling);
      if (node.async) draft.prologue(node, DECLARE_OWNER);
    } else if (node.type === "AwaitExpression") draft.wrap(node, RESUME, ")");
    else if (node.type === "CatchClause") draft.insert(node.body.start + 1, heed(node));
    else if (node.type === "TryStatement" && node.finalizer) draft.insert(node.finalizer.start + 1, heed(node));
    else if (node.type === "ForOfStatement" && node.await) {
      draft.enclose(node.body, `{${heed(node)}${tick()}`, "}");
      draft.surround(node, "", heed(node));
    } else if (isLoop(node) && !brief.has(node)) {
      const hasCompletion = keepsCompletion && tree.hostOf(node) === tree.program;
      if (!hasCompletion && !complex.has(node) && strips.add(node, nextSite())) continue;
      // A check at the end of a pass lets the engine keep numbers in registers, which one at the start does not.
      if (node.type === "ForStatement" && node.update) draft.enclose(node.update, "", `,${countDown()}`);
      else draft.enclose(node.body, `{${tick()}`, "}");
    }
  }
  strips.finish();
}

/** The check goes as late as it can, so that the base case of a recursion, which is half of its calls, has none. */
function checkBeforeCalls(draft: Draft, node: FunctionNode, calling: Set<AnyNode>): void {
  const { params, body } = node;
  const isCalling = (it: AnyNode) => calling.has(it);
  if (params.some(isCalling)) draft.prologue(node, tick());
  else if (calling.has(body)) {
    const first = body.type === "BlockStatement" ? (body.body.find(isCalling) as AnyNode) : body;
    const value = first.type === "ReturnStatement" ? first.argument : first;
    const branches = value?.type === "ConditionalExpression" &&
      !calling.has(value.test) && [value.consequent, value.alternate];
    if (branches) for (const branch of branches.filter(isCalling)) draft.enclose(branch, `(${countDown()},`, ")");
    else if (first === body) draft.prologue(node, tick());
    else draft.enclose(first, tick(), "");
  }
}
