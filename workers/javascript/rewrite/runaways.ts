// A check for a stop costs more than a small function or a short loop does, so this finds the code that needs one.

import type { AnyNode } from "acorn";
import { assignedBy, isClass, isFunction, isLoop, isName, unwrap } from "./syntax.js";
import type { Tree } from "./tree.js";

/** Loops that make no more passes than this in all, and no call, need no check. */
const FEW_PASSES = 256;

export interface Runaways {
  /** Each call that might be part of a recursion, with all that encloses it within its function. */
  calling: Set<AnyNode>;
  /** The loops that need no check. */
  brief: Set<AnyNode>;
  /** The loops that hold one which does, or that might make a closure. */
  complex: Set<AnyNode>;
  /** The loops whose own counter is assigned elsewhere than in their update. */
  jumping: Set<AnyNode>;
}

export function findRunaways(tree: Tree): Runaways {
  const found: Runaways = { calling: new Set(), brief: new Set(), complex: new Set(), jumping: new Set() };
  const definitions = findDefinitions(tree);
  /** Loops that hold a call. */
  const unbounded = new Set<AnyNode>();
  const innerPasses = new Map<AnyNode, number>();

  for (const node of tree.nodes) {
    if (mayCallGuest(node)) {
      for (const loop of loopsRound(tree, node)) unbounded.add(loop);
      if (!callsEarlier(tree, node, definitions)) markCalling(tree, node, found.calling);
    }
    for (const { name } of assignedBy(node)) {
      for (const loop of loopsRound(tree, node)) {
        if (loop.type === "ForStatement" && loop.update !== node && tree.declares(loop, name)) found.jumping.add(loop);
      }
    }
    if (isLoop(node) && !unbounded.has(node) && !found.jumping.has(node) && !found.complex.has(node)) {
      const passes = passesOf(node) * (innerPasses.get(node) ?? 1);
      if (passes <= FEW_PASSES) {
        found.brief.add(node);
        const outer = tree.closest(node, isLoop);
        if (outer) innerPasses.set(outer, (innerPasses.get(outer) ?? 0) + passes);
        continue;
      }
    }
    if (isLoop(node) || isFunction(node) || isClass(node) || (node.type === "Identifier" && node.name === "eval")) {
      found.complex.add(tree.closest(node, isLoop) ?? tree.program);
    }
  }
  return found;
}

function mayCallGuest(node: AnyNode): boolean {
  if (node.type !== "CallExpression") return node.type === "NewExpression" || node.type === "TaggedTemplateExpression";
  return !(node.callee.type === "MemberExpression" && isName(node.callee.object, "Math"));
}

export function* loopsRound(tree: Tree, node: AnyNode): Generator<AnyNode> {
  for (let loop = tree.closest(node, isLoop); loop; loop = tree.closest(loop, isLoop)) yield loop;
}

function markCalling(tree: Tree, call: AnyNode, calling: Set<AnyNode>): void {
  const host = tree.hostOf(call);
  for (let node: AnyNode | undefined = call; node && node !== host; node = tree.parentOf(node)) calling.add(node);
}

/** Where each function that is declared, or is the value of a `const`, ends. They are listed by scope and name. */
type Definitions = Map<AnyNode, Map<string, number>>;

function findDefinitions(tree: Tree): Definitions {
  const definitions: Definitions = new Map();
  for (const node of tree.nodes) {
    const value = node.type === "VariableDeclarator" && node.init ? unwrap(node.init) : node;
    if (!isFunction(value) || (node.type !== "FunctionDeclaration" && node.type !== "VariableDeclarator")) continue;
    if (node.id?.type !== "Identifier") continue;
    const scope = tree.blockOf(node);
    if (node === value || tree.isConstant(scope, node.id.name)) {
      definitions.set(scope, (definitions.get(scope) ?? new Map<string, number>()).set(node.id.name, node.end));
    }
  }
  return definitions;
}

/** Every cycle of calls has one that is not to an earlier function of the same program, and so has a check. */
function callsEarlier(tree: Tree, call: AnyNode, definitions: Definitions): boolean {
  if (call.type !== "CallExpression" || call.callee.type !== "Identifier") return false;
  const { name } = call.callee;
  return (definitions.get(tree.scopeOf(name, call))?.get(name) ?? Infinity) < tree.hostOf(call).end;
}

/** At most how many passes a loop of the form `for (let i = 0; i < 3; i++)` makes. Infinity for any other. */
function passesOf(loop: AnyNode): number {
  if (loop.type !== "ForStatement") return Infinity;
  const { init, test, update } = loop;
  const counter = init?.type === "VariableDeclaration" && init.kind === "let" ? init.declarations[0] : undefined;
  if (counter?.id.type !== "Identifier" || test?.type !== "BinaryExpression") return Infinity;
  const { name } = counter.id;
  const countsUp = update?.type === "UpdateExpression" && update.operator === "++" && isName(update.argument, name);
  if (!countsUp || !isName(test.left, name) || (test.operator !== "<" && test.operator !== "<=")) return Infinity;
  const passes = smallNumberOf(test.right) - smallNumberOf(counter.init) + 1;
  return passes >= 1 ? passes : Infinity;
}

function smallNumberOf(node: AnyNode | null | undefined): number {
  if (node?.type === "UnaryExpression" && node.operator === "-") return -smallNumberOf(node.argument);
  return node?.type === "Literal" && typeof node.value === "number" && node.value <= FEW_PASSES ? node.value : NaN;
}
