import type { AnyNode } from "acorn";
import type { Draft } from "./draft.js";
import { HOOKS, quote } from "./marks.js";
import { isName } from "./syntax.js";

const METHODS = new Set(["keys", "values", "entries"]);
const CONSUMERS = new Set(["ForOfStatement", "SpreadElement", "MemberExpression", "YieldExpression", "NewExpression"]);

/**
 * Notes the collection behind each iterator that may come to be printed. One that is used up at once costs nothing.
 * `moved` are names that the rewrite has redirected.
 */
export function traceIterators(draft: Draft, moved: string[] = []): void {
  for (const node of draft.tree.nodes) {
    if (node.type !== "CallExpression" || node.arguments.length > 0 || node.optional) continue;
    const path: string[] = [];
    let root: AnyNode = node.callee;
    while (
      root.type === "MemberExpression" &&
      !root.computed &&
      !root.optional &&
      root.property.type === "Identifier"
    ) {
      path.unshift(root.property.name);
      root = root.object;
    }
    if (!METHODS.has(path.at(-1) ?? "") || root.type === "Super" || isConsumed(draft.tree.parentOf(node))) continue;
    if (draft.tree.closest(node, (it) => it.type === "ChainExpression")) continue;
    // A name is read again, which keeps it in the engine's messages.
    const again =
      root.type === "ThisExpression"
        ? "this"
        : root.type === "Identifier" && !moved.includes(root.name)
          ? root.name
          : undefined;
    if (!again) draft.wrap(root, `${HOOKS}.keep(`, ")");
    draft.wrap(node, `${HOOKS}.trace(`, `,${again ?? `${HOOKS}.kept()`},${path.map(quote)})`);
  }
}

function isConsumed(parent: AnyNode | undefined): boolean {
  if (parent?.type !== "CallExpression") return CONSUMERS.has(parent?.type ?? "");
  const { callee } = parent;
  return callee.type === "MemberExpression" && (isName(callee.object, "Array") || isName(callee.object, "Object"));
}
