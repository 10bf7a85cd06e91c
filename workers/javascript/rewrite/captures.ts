import type { AnyNode, Identifier } from "acorn";
import { assignedBy, type ClassNode, isClass, isFunction } from "./syntax.js";
import type { Tree } from "./tree.js";

/** What a function or class uses of the local scopes round it. */
export interface Captures {
  names: string[];
  /** Those of `names` that some function assigns. Only these must stay one variable among the closures that use them. */
  shared: string[];
  usesThis: boolean;
  /** Whether it uses a private name of the nearest class round it. */
  usesPrivate: boolean;
}

export const NO_CAPTURES: Captures = { names: [], shared: [], usesThis: false, usesPrivate: false };

interface Use {
  node: Identifier;
  scope: AnyNode | undefined;
  /** The functions and classes between the use and its scope. */
  users: AnyNode[];
}

/**
 * Finds what each function and class captures. Null stands for one that uses something which cannot be read and put
 * back, such as `arguments` or `super`. `outer` is what the whole program captures, if it is a closure being rebuilt.
 */
export function findCaptures(tree: Tree, outer: Captures): Map<AnyNode, Captures | null> {
  const found = new Map<AnyNode, Captures | null>();
  const refuse = (users: AnyNode[]) => {
    for (const user of users) found.set(user, null);
  };
  const capturesOf = (user: AnyNode) => {
    if (!found.has(user)) found.set(user, { ...NO_CAPTURES, names: [], shared: [] });
    return found.get(user);
  };
  const note = (use: "usesThis" | "usesPrivate", users: AnyNode[]) => {
    if (users.some(isClass)) refuse(users);
    for (const captures of users.map(capturesOf)) if (captures) captures[use] = true;
  };

  const uses: Use[] = [];
  const evaluators = new Set<AnyNode>();
  const aliased = new Set<AnyNode | undefined>();
  for (const node of tree.nodes) {
    const privateName = privateNameOf(node);
    if (node.type === "ThisExpression") {
      const scope = tree.closest(node, bindsThis);
      if (scope || outer.usesThis) note("usesThis", usersBetween(tree, node, scope));
    } else if (privateName) {
      const scope = tree.closest(node, (it) => isClass(it) && declaresPrivate(it, privateName));
      note("usesPrivate", usersBetween(tree, node, scope));
    } else if (!tree.isReference(node)) {
      const scope = hiddenScopeOf(tree, node);
      if (scope) refuse(usersBetween(tree, node, scope));
    } else if (node.name === "eval") {
      evaluators.add(tree.hostOf(node));
      refuse(usersBetween(tree, node, undefined));
    } else if (node.name === "arguments") {
      const scope = tree.closest(node, bindsThis);
      if (scope) refuse(usersBetween(tree, node, scope));
      // In sloppy code, `arguments[0] = …` assigns a parameter.
      if (scope && !tree.isStrict(node)) aliased.add(scope);
    } else {
      const declaring = tree.scopeOf(node.name, node);
      const scope = declaring === tree.program ? undefined : declaring;
      const users = scope || outer.names.includes(node.name) ? usersBetween(tree, node, scope) : [];
      if (users.length > 0) uses.push({ node, scope, users });
    }
  }

  const targets = new Set(uses.length > 0 ? tree.nodes.flatMap(assignedBy) : []);
  const shared = new Map<AnyNode | undefined, Set<string>>([[undefined, new Set(outer.shared)]]);
  for (const { node, scope, users } of uses) {
    if (!targets.has(node)) continue;
    if (scope && tree.isConstant(scope, node.name)) refuse(users);
    else shared.set(scope, (shared.get(scope) ?? new Set<string>()).add(node.name));
  }
  for (const { node, scope, users } of uses) {
    const { name } = node;
    if (scope?.type === "WithStatement" || aliased.has(scope) || !isPlainVariable(tree, node)) refuse(users);
    for (const user of users) {
      const captures = capturesOf(user);
      // A parameter's default can use a name that the body hides.
      if (isFunction(user) && tree.declares(user.body, name)) refuse([user]);
      else if (captures && !captures.names.includes(name)) {
        captures.names.push(name);
        if (shared.get(scope)?.has(name)) captures.shared.push(name);
      }
    }
  }

  // An `eval` may declare any name in the function that calls it, so nothing inside that one is certain.
  evaluators.delete(tree.program);
  for (const node of evaluators.size > 0 ? tree.nodes : []) {
    if ((isFunction(node) || isClass(node)) && tree.closest(node, (it) => evaluators.has(it))) refuse([node]);
  }
  return found;
}

function usersBetween(tree: Tree, node: AnyNode, scope: AnyNode | undefined): AnyNode[] {
  const users: AnyNode[] = [];
  for (let inner = tree.parentOf(node); inner && inner !== scope; inner = tree.parentOf(inner)) {
    if (isFunction(inner) || isClass(inner)) users.push(inner);
  }
  return users;
}

/** Whether the variable can be named anywhere in a function, and act the same as a property. */
function isPlainVariable(tree: Tree, node: Identifier): boolean {
  const parent = tree.parentOf(node);
  const isDeleted = parent?.type === "UnaryExpression" && parent.operator === "delete";
  return !isDeleted && node.name !== "await" && node.name !== "yield";
}

function bindsThis(node: AnyNode, child: AnyNode): boolean {
  if (node.type === "PropertyDefinition") return node.value === child;
  return node.type === "StaticBlock" || (isFunction(node) && node.type !== "ArrowFunctionExpression");
}

/** The scope that `new.target` or `super` belongs to. */
function hiddenScopeOf(tree: Tree, node: AnyNode): AnyNode | undefined {
  if (node.type === "MetaProperty") return tree.closest(node, bindsThis);
  const member = node.type === "Super" ? tree.closest(node, bindsThis) : undefined;
  return member && tree.closest(member, (it) => isClass(it) || it.type === "ObjectExpression");
}

function privateNameOf(node: AnyNode): string | undefined {
  const key = node.type === "MemberExpression" ? node.property : node.type === "BinaryExpression" ? node.left : null;
  return key?.type === "PrivateIdentifier" ? key.name : undefined;
}

function declaresPrivate({ body }: ClassNode, name: string): boolean {
  return body.body.some((it) => "key" in it && it.key.type === "PrivateIdentifier" && it.key.name === name);
}
