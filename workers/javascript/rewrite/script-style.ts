// What lets a cell be written as the body of a function, or as a script for Node.

import type { AnyNode } from "acorn";
import { COMPLETION } from "./completion.js";
import type { Draft } from "./draft.js";
import { HOOKS } from "./marks.js";
import { RESUME } from "./stop-checks.js";
import { isLoop, unwrap } from "./syntax.js";

const CALLING = new Set(["CallExpression", "ChainExpression", "LogicalExpression", "ConditionalExpression"]);

/** Makes a top-level `return` give the cell's result, awaited as in an async function. Tells whether one awaits. */
export function redirectReturns(draft: Draft): boolean {
  const { tree } = draft;
  let awaits = false;
  for (const node of tree.nodes) {
    if (node.type !== "ReturnStatement" || tree.hostOf(node) !== tree.program) continue;
    if (node.argument) draft.wrap(node.argument, `${COMPLETION}${RESUME}await(`, "))}");
    else draft.insert(node.start + "return".length, `${COMPLETION}void 0}`);
    awaits ||= Boolean(node.argument);
  }
  return awaits;
}

/** Tells the run of each promise that a function awaits, or that a top-level statement such as `main()` drops. */
export function holdPromises(draft: Draft): void {
  const { tree } = draft;
  for (const node of tree.nodes) {
    if (node.type === "AwaitExpression" && tree.hostOf(node) !== tree.program) {
      draft.enclose(node.argument, `${HOOKS}.hold(`, ",false)");
    } else if (node.type === "ExpressionStatement" && tree.hostOf(node) === tree.program) {
      const value = withoutVoid(node.expression);
      if (CALLING.has(value.type) && !tree.closest(node, isLoop)) draft.wrap(value, `${HOOKS}.hold(`, ",true)");
    }
  }
}

function withoutVoid(expression: AnyNode): AnyNode {
  const node = unwrap(expression);
  return node.type === "UnaryExpression" && node.operator === "void" ? unwrap(node.argument) : node;
}
