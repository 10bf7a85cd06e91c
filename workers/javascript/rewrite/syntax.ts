import type { Function as AnyFunction, AnyNode, Identifier } from "acorn";

export type FunctionNode = Extract<AnyNode, AnyFunction>;
export type ClassNode = Extract<AnyNode, { type: "ClassDeclaration" | "ClassExpression" }>;
export type Loop = Extract<AnyNode, { type: `${"For" | "ForIn" | "ForOf" | "While" | "DoWhile"}Statement` }>;

const LOOPS = new Set(["ForStatement", "ForInStatement", "ForOfStatement", "WhileStatement", "DoWhileStatement"]);

export function isFunction(node: AnyNode): node is FunctionNode {
  const { type } = node;
  return type === "FunctionDeclaration" || type === "FunctionExpression" || type === "ArrowFunctionExpression";
}

export function isClass(node: AnyNode): node is ClassNode {
  return node.type === "ClassDeclaration" || node.type === "ClassExpression";
}

export function isLoop(node: AnyNode): node is Loop {
  return LOOPS.has(node.type);
}

export function unwrap(node: AnyNode): AnyNode {
  return node.type === "ParenthesizedExpression" ? unwrap(node.expression) : node;
}

export function isName(node: AnyNode, name: string): boolean {
  const inner = unwrap(node);
  return inner.type === "Identifier" && inner.name === name;
}

/** Whether the expression takes the name of what it is assigned to. */
export function isAnonymous(expression: AnyNode): boolean {
  const node = unwrap(expression);
  return (isFunction(node) || isClass(node)) && !node.id;
}

/** The variables that a pattern binds or assigns. */
export function targetsOf(pattern: AnyNode | null | undefined): Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "ParenthesizedExpression":
      return targetsOf(pattern.expression);
    case "AssignmentPattern":
      return targetsOf(pattern.left);
    case "RestElement":
      return targetsOf(pattern.argument);
    case "ArrayPattern":
      return pattern.elements.flatMap(targetsOf);
    case "ObjectPattern":
      return pattern.properties.flatMap((it) => targetsOf(it.type === "Property" ? it.value : it));
    default:
      return [];
  }
}

/** The variables that this one node assigns, declarations aside. */
export function assignedBy(node: AnyNode): Identifier[] {
  if (node.type === "UpdateExpression") return targetsOf(node.argument);
  const assigns = ["AssignmentExpression", "ForInStatement", "ForOfStatement"].includes(node.type);
  return assigns && "left" in node ? targetsOf(node.left) : [];
}

export function directivesOf(statements: AnyNode[]): AnyNode[] {
  const end = statements.findIndex((it) => it.type !== "ExpressionStatement" || it.directive === undefined);
  return end < 0 ? statements : statements.slice(0, end);
}

export function saysUseStrict(statements: AnyNode[]): boolean {
  return directivesOf(statements).some((it) => it.type === "ExpressionStatement" && it.directive === "use strict");
}

export function awaits(node: AnyNode): boolean {
  if (node.type === "VariableDeclaration") return node.kind === "await using";
  return node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await);
}
