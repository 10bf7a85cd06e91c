import type { AnyNode, Identifier } from "acorn";
import type { Draft } from "./draft.js";
import { HOOKS, LOCKS, lockSlot, quote } from "./marks.js";
import { assignedBy } from "./syntax.js";

/** What is known, before code runs, of the globals that it uses. */
export interface GlobalFacts {
  /** Whether a name that the code's own scopes do not explain is a global at all. */
  isGlobal(name: string): boolean;
  isConstant(name: string): boolean;
  /** The offset in the source from which the name is initialised, if this code declares it. */
  readyAt(name: string): number | undefined;
}

const LOGICAL = new Set(["&&=", "||=", "??="]);

/**
 * Every top-level `let`, `const` and `class` is really a global `let`, so that it can be declared again. This puts back
 * the errors: uses that must fail go through a checked property, and a function tests a flag before it assigns, since
 * the name may have become a constant by the time it is called. Returns the globals that the code assigns.
 */
export function guardGlobals(draft: Draft, facts: GlobalFacts): Set<string> {
  const { tree } = draft;
  const isGlobal = (node: Identifier) => facts.isGlobal(node.name) && tree.isTopLevelName(node);
  const isDeferred = (node: AnyNode) => tree.hostOf(node) !== tree.program;
  const checked = new Set<Identifier>();
  const assigned = new Set<string>();

  for (const node of tree.nodes) {
    if (tree.isReference(node) && node.start < (facts.readyAt(node.name) ?? 0) && isGlobal(node)) {
      const parent = tree.parentOf(node);
      if (!isDeferred(node) && !(parent?.type === "UnaryExpression" && parent.operator === "delete")) checked.add(node);
    }
    for (const target of assignedBy(node).filter(isGlobal)) {
      const { name } = target;
      assigned.add(name);
      const mayNotAssign = node.type === "AssignmentExpression" && LOGICAL.has(node.operator);
      if (facts.isConstant(name) || (mayNotAssign && isDeferred(node))) checked.add(target);
      else if (isDeferred(node)) {
        const guarded = node.type === "ForInStatement" || node.type === "ForOfStatement" ? node.right : node;
        draft.wrap(guarded, `(${LOCKS}[${lockSlot(name)}]&&${HOOKS}.assertWritable(${quote(name)}),`, ")");
      }
    }
  }
  for (const node of checked) draft.redirect(node, `${HOOKS}.ref`);
  return assigned;
}
