// Nothing outside a function can read its closure, and nothing outside a class can read its private fields. So the
// rewrite adds code inside them that does, which a checkpoint calls (state/prober.ts) and the user's code never runs.

import type { AnyNode, MethodDefinition } from "acorn";
import type { Captures } from "./captures.js";
import type { Draft } from "./draft.js";
import { HOOKS, PREFIX, PROBE_ARITY, PROBING, quote } from "./marks.js";
import { type ClassNode, type FunctionNode, isAnonymous, isClass, unwrap } from "./syntax.js";

export const BOX = `${PREFIX}box_`;
/** A static private field, by which a closure tells the class whose private names it uses. */
const BRAND = `#${PREFIX}class`;

/** A rebuilt closure keeps each variable that it captured as the one property of a box. */
export const boxed = (name: string) => `${BOX}${name}.${name}`;

/** `placeOf` gives the expression for a captured name. */
function revealing({ names, shared, usesThis, usesPrivate }: Captures, placeOf: (name: string) => string): string {
  const values = names.map((name) => {
    const place = placeOf(name);
    return shared.includes(name) ? `${place}=${HOOKS}.swap(${place},${quote(name)})` : place;
  });
  return `${HOOKS}.reveal(${[usesPrivate ? `o=>${BRAND} in o` : "void 0", usesThis ? "this" : "0", ...values]})`;
}

/** Makes a closure report what it captured and return at once, when it is called as a probe. */
export function probeClosure(draft: Draft, node: FunctionNode, captures: Captures, placeOf: (name: string) => string) {
  draft.prologue(node, `if(${PROBING}[0]){${revealing(captures, placeOf)};return}`);
}

/** Every class needs this, saved or not, since the closures inside it name the brand. */
export function brandClass(draft: Draft, node: ClassNode): void {
  if (privateMembersOf(node).length > 0) draft.insert(node.body.start + 1, `static ${BRAND};`);
}

/** Lets closures that use a rebuilt class's private names be rebuilt inside it. */
export function openClass(draft: Draft, node: ClassNode): void {
  const code = `${PREFIX}code`;
  const opening = `static{${HOOKS}.open(this,${code}=>eval(${code}))}`;
  if (privateMembersOf(node).length > 0) draft.insert(node.body.start + 1, opening);
}

/**
 * Makes a class register, as it is defined, the functions that reach what it captured and its private members. It
 * also notes its computed keys, so that a rebuild need not evaluate them.
 */
export function probeClass(draft: Draft, node: ClassNode, captures: Captures, placeOf: (name: string) => string): void {
  const members = privateMembersOf(node);
  const keys = computedKeysOf(node);
  if (members.length === 0 && keys.length === 0 && captures.names.length === 0) return;
  for (const key of keys) draft.wrap(key, `${HOOKS}.key(`, ")");
  const fields = (isStatic: boolean) =>
    members
      .filter((it) => it.isField && it.isStatic === isStatic)
      .map(({ name }) => `{get:o=>o.#${name},set:(o,v)=>{o.#${name}=v}}`);
  // A class gives an object its private methods before its fields, so one of those is the better sign.
  const instanceMembers = members.filter((it) => !it.isStatic);
  const brand = instanceMembers.find((it) => !it.isField) ?? instanceMembers[0];
  const access = [
    `reveal:()=>${revealing(captures, placeOf)}`,
    `has:${brand ? `o=>#${brand.name} in o` : "void 0"}`,
    `fields:[${fields(false)}]`,
    `statics:[${fields(true)}]`,
    `keys:${HOOKS}.takeKeys(${keys.length})`,
    `isDerived:${Boolean(node.superClass)}`,
  ];
  draft.insert(node.body.start + 1, `static{${HOOKS}.expose(this,{${access}})}`);
}

/** Makes a class's constructor, as a probe, give an object the private members and run none of the user's code. */
export function allowBlankInstances(draft: Draft, node: ClassNode): void {
  if (!hasPrivateInstances(node)) return;
  const maker = constructorOf(node);
  if (maker) draft.prologue(maker.value, `if(${PROBING}[0]){${node.superClass ? "super();" : ""}return}`);
  for (const value of initialisersOf(node)) {
    if (!isAnonymous(value)) draft.enclose(value, `${PROBING}[0]?void 0:(`, ")");
  }
}

/** Whether the class gives its instances private members, and `allowBlankInstances` could not make one safely. */
export function hidesState(node: ClassNode): boolean {
  if (!hasPrivateInstances(node)) return false;
  const maker = constructorOf(node);
  const definesClass = initialisersOf(node).some((it) => isAnonymous(it) && isClass(unwrap(it)));
  return definesClass || (maker !== undefined && !takesProbe(maker.value));
}

/** Whether a probe's arguments get through the function's parameters with no default or computed key evaluated. */
export function takesProbe({ params }: FunctionNode): boolean {
  const isSafe = (pattern: AnyNode | null): boolean => {
    switch (pattern?.type) {
      case "AssignmentPattern":
        return isSafe(pattern.left);
      case "RestElement":
        return pattern.argument.type === "Identifier";
      case "ArrayPattern":
        return pattern.elements.length <= PROBE_ARITY && pattern.elements.every(isSafe);
      case "ObjectPattern":
        return pattern.properties.every((it) => (it.type === "Property" ? !it.computed && isSafe(it.value) : true));
      default:
        return true;
    }
  };
  return params.length <= PROBE_ARITY && params.every(isSafe);
}

export function computedKeysOf({ body }: ClassNode): AnyNode[] {
  return body.body.flatMap((it) => (it.type !== "StaticBlock" && it.computed ? it.key : []));
}

function privateMembersOf({ body }: ClassNode) {
  return body.body.flatMap((it) =>
    it.type !== "StaticBlock" && it.key.type === "PrivateIdentifier"
      ? { name: it.key.name, isStatic: it.static, isField: it.type === "PropertyDefinition" }
      : [],
  );
}

function hasPrivateInstances(node: ClassNode): boolean {
  return privateMembersOf(node).some((it) => !it.isStatic);
}

function constructorOf({ body }: ClassNode): MethodDefinition | undefined {
  return body.body.find((it): it is MethodDefinition => it.type === "MethodDefinition" && it.kind === "constructor");
}

function initialisersOf({ body }: ClassNode): AnyNode[] {
  return body.body.flatMap((it) => (it.type === "PropertyDefinition" && !it.static && it.value) || []);
}
