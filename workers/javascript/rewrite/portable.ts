// A function that closes over nothing but globals is the same function when its text is evaluated again. Such a function
// gets a tag in its text, which is how a checkpoint knows that it can be saved, wherever it has ended up.

import type { AnyNode } from "acorn";
import type { Draft } from "./draft.js";
import { originalText } from "./marks.js";
import { type ClassNode, type FunctionNode, isClass, isFunction, isName } from "./syntax.js";
import type { Tree } from "./tree.js";

/** Where a piece of source starts in the user's cell or file. Lines count from 1 and columns from 0. */
export interface Origin {
  label: string;
  line: number;
  column: number;
}

export interface Portable extends Origin {
  text: string;
  form: "declaration" | "expression" | "method" | "class";
  strict: boolean;
  /** The class gives its instances private members, which cannot be read or put back. */
  hidesState: boolean;
}

type Tag = [length: number, Portable["form"], strict: boolean, hidesState: boolean, string, number, number];

const TAG = /\/\*\$st=(.*?)\*\//g;

/**
 * Reads a function's tag from its rewritten text, or returns undefined if it cannot be saved. Inner functions have tags
 * too, so each tag records the length of its own function.
 */
export function readPortable(rewritten: string): Portable | undefined {
  const text = originalText(rewritten);
  for (const [, json] of rewritten.matchAll(TAG)) {
    if (!json?.startsWith(`[${text.length},`)) continue;
    const [, form, strict, hidesState, label, line, column] = JSON.parse(json) as Tag;
    return { text, form, strict, hidesState, label, line, column };
  }
}

export function tagPortable(draft: Draft, origin: Origin): void {
  const { tree } = draft;
  const candidates = tree.nodes.filter((it) => isFunction(it) || isClass(it));
  if (candidates.length === 0) return;
  const closures = findClosures(tree);
  for (const node of candidates) {
    const parent = tree.parentOf(node);
    if (closures.has(node) || parent?.type === "MethodDefinition") continue;
    const isMethod = parent?.type === "Property" && parent.value === node && (parent.method || parent.kind !== "init");
    if (isClass(node) ? !node.body.body.every(isRebuildable) : isMethod && !isRebuildable(parent)) continue;

    const { start, end, loc } = isMethod ? parent : node;
    const { line = 1, column = 0 } = loc?.start ?? {};
    const tag: Tag = [
      end - start,
      isMethod ? "method" : formOf(node),
      tree.isStrict(node),
      isClass(node) && node.body.body.some((it) => "key" in it && it.key.type === "PrivateIdentifier" && !it.static),
      origin.label,
      origin.line + line - 1,
      line === 1 ? origin.column + column : column,
    ];
    const hasBraces = node.body.type === "BlockStatement" || node.body.type === "ClassBody";
    draft.insert(node.body.start + (hasBraces ? 1 : 0), `/*$st=${JSON.stringify(tag)}*/`);
  }
}

function formOf(node: FunctionNode | ClassNode): Portable["form"] {
  if (isClass(node)) return "class";
  return node.type === "FunctionDeclaration" ? "declaration" : "expression";
}

/**
 * Whether a member can be made again from its text. A computed key would run guest code, and a static private field
 * holds a value that cannot be read.
 */
function isRebuildable(member: AnyNode): boolean {
  if (!("key" in member && "computed" in member)) return true;
  const { key } = member;
  if (member.type === "PropertyDefinition" && member.static && key.type === "PrivateIdentifier") return false;
  if (!member.computed || key.type === "Literal") return true;
  return key.type === "MemberExpression" && !key.computed && isName(key.object, "Symbol");
}

/** The functions and classes that use something from a scope round them other than the global one. */
function findClosures(tree: Tree): Set<AnyNode> {
  const closures = new Set<AnyNode>();
  const evaluators = new Set<AnyNode>();
  for (const node of tree.nodes) {
    if (node.type === "Identifier" && node.name === "eval") evaluators.add(tree.hostOf(node));
    const scope = scopeUsedBy(tree, node);
    if (!scope) continue;
    for (let inner = tree.parentOf(node); inner && inner !== scope; inner = tree.parentOf(inner)) closures.add(inner);
  }
  // An `eval` may declare any name in the function that calls it, so all functions inside that one count as closures.
  evaluators.delete(tree.program);
  for (const node of evaluators.size > 0 ? tree.nodes : []) {
    if ((isFunction(node) || isClass(node)) && tree.closest(node, (it) => evaluators.has(it))) closures.add(node);
  }
  return closures;
}

function scopeUsedBy(tree: Tree, node: AnyNode): AnyNode | undefined {
  const bindsThis = (it: AnyNode, child: AnyNode) =>
    (isFunction(it) && it.type !== "ArrowFunctionExpression") ||
    it.type === "StaticBlock" ||
    (it.type === "PropertyDefinition" && it.value === child);

  if (node.type === "ThisExpression" || node.type === "MetaProperty") return tree.closest(node, bindsThis);
  if (node.type === "Super") {
    const member = tree.closest(node, bindsThis);
    return member && tree.closest(member, (it) => isClass(it) || it.type === "ObjectExpression");
  }
  const key = node.type === "MemberExpression" ? node.property : node.type === "BinaryExpression" && node.left;
  if (key && key.type === "PrivateIdentifier") {
    const declares = (it: AnyNode) => "key" in it && it.key.type === "PrivateIdentifier" && it.key.name === key.name;
    return tree.closest(node, (it) => isClass(it) && it.body.body.some(declares));
  }
  if (!tree.isReference(node)) return;
  if (node.name === "eval") return tree.program;
  if (node.name === "arguments") return tree.closest(node, bindsThis);
  const scope = tree.scopeOf(node.name, node);
  return scope === tree.program ? undefined : scope;
}
