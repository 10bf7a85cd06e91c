import type { AnyNode } from "acorn";
import type { Draft } from "./draft.js";
import { PREFIX } from "./marks.js";
import { isLoop } from "./syntax.js";

export const RESULT = `${PREFIX}result`;
/** Opens the object that a cell returns its value in. It inherits no `then`, so a promise is shown and not awaited. */
export const COMPLETION = "{__proto__:null,value:";

/** Makes the program leave in `RESULT` the value that `eval` would give it. */
export function trackCompletion(draft: Draft): void {
  const { body } = draft.tree.program;
  const last = body.findLastIndex((it) => it.type === "ExpressionStatement" || startsAfresh(it));
  for (const statement of body.slice(Math.max(last, 0))) track(draft, statement);
}

/** Whether the statement resets the completion value: `1; if (x) {}` gives undefined, while `1; {}` gives 1. */
function startsAfresh(node: AnyNode): boolean {
  return isLoop(node) || ["IfStatement", "SwitchStatement", "TryStatement", "WithStatement"].includes(node.type);
}

function track(draft: Draft, node: AnyNode): void {
  if (node.type === "ExpressionStatement") draft.wrap(node.expression, `${RESULT}=(0,`, ")");
  if (startsAfresh(node)) draft.surround(node, `${RESULT}=void 0;`);
  if (node.type === "TryStatement") {
    if (node.handler) draft.insert(node.handler.body.start + 1, `${RESULT}=void 0;`);
    // The value of a `finally` counts only if it leaves by `break` or `continue`.
    const kept = `${PREFIX}kept`;
    if (node.finalizer) draft.enclose(node.finalizer, `{let ${kept}=${RESULT};${RESULT}=void 0;`, `${RESULT}=${kept}}`);
  }
  for (const child of statementsOf(node)) if (child) track(draft, child);
}

function statementsOf(node: AnyNode): (AnyNode | null | undefined)[] {
  switch (node.type) {
    case "BlockStatement":
      return node.body;
    case "IfStatement":
      return [node.consequent, node.alternate];
    case "SwitchStatement":
      return node.cases.flatMap((it) => it.consequent);
    case "TryStatement":
      return [node.block, node.handler?.body, node.finalizer];
    case "LabeledStatement":
    case "WithStatement":
      return [node.body];
    default:
      return isLoop(node) ? [node.body] : [];
  }
}
