// A function is the same function when its text is evaluated again with the variables that it captured. One for which that
// can be done gets a tag in its text, which is how a checkpoint knows that it can be saved, wherever it has ended up.

import { type Captures, findCaptures, NO_CAPTURES } from "./captures.js";
import type { Draft } from "./draft.js";
import { originalText } from "./marks.js";
import { boxed, brandClass, hidesState, probeClass, probeClosure, takesProbe } from "./probes.js";
import { type ClassNode, type FunctionNode, isClass, isFunction } from "./syntax.js";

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
  isAsync: boolean;
  isGenerator: boolean;
  /** The class gives its instances private members that cannot be put back. */
  hidesState: boolean;
  captures: Captures;
}

type Tag = [length: number, Omit<Portable, "text">];

const TAG = /\/\*\$st=(.*?)\*\//g;

/**
 * Reads a function's tag from its rewritten text, or returns undefined if it cannot be saved. Inner functions have tags
 * too, so each tag records the length of its own function.
 */
export function readPortable(rewritten: string): Portable | undefined {
  const text = originalText(rewritten);
  for (const [, json] of rewritten.matchAll(TAG)) {
    if (!json?.startsWith(`[${text.length},`)) continue;
    return { text, ...(JSON.parse(json) as Tag)[1] };
  }
}

/** Call it after `addStopChecks`. `outer` is what the whole program captures, if it is a closure being rebuilt. */
export function tagPortable(draft: Draft, origin: Origin, outer = NO_CAPTURES): void {
  const { tree } = draft;
  const candidates = tree.nodes.filter((it) => isFunction(it) || isClass(it));
  if (candidates.length === 0) return;
  const found = findCaptures(tree, outer);
  for (const node of candidates) {
    if (isClass(node)) brandClass(draft, node);
    const parent = tree.parentOf(node);
    const captures = found.has(node) ? found.get(node) : NO_CAPTURES;
    if (!captures || parent?.type === "MethodDefinition") continue;
    const isMethod = parent?.type === "Property" && parent.value === node && (parent.method || parent.kind !== "init");

    const placeOf = (name: string) => (tree.scopeOf(name, node) === tree.program ? boxed(name) : name);
    if (isClass(node)) probeClass(draft, node, captures, placeOf);
    else if (isClosure(captures)) {
      if (!takesProbe(node)) continue;
      probeClosure(draft, node, captures, placeOf);
    }

    const { start, end, loc } = isMethod ? parent : node;
    const { line = 1, column = 0 } = loc?.start ?? {};
    const tag: Tag = [
      end - start,
      {
        form: isMethod ? "method" : formOf(node),
        strict: tree.isStrict(node),
        isAsync: isFunction(node) && node.async,
        isGenerator: isFunction(node) && node.generator,
        hidesState: isClass(node) && hidesState(node),
        captures,
        label: origin.label,
        line: origin.line + line - 1,
        column: line === 1 ? origin.column + column : column,
      },
    ];
    const hasBraces = node.body.type === "BlockStatement" || node.body.type === "ClassBody";
    draft.insert(node.body.start + (hasBraces ? 1 : 0), `/*$st=${JSON.stringify(tag)}*/`);
  }
}

export function isClosure({ names, usesThis, usesPrivate }: Captures): boolean {
  return names.length > 0 || usesThis || usesPrivate;
}

function formOf(node: FunctionNode | ClassNode): Portable["form"] {
  if (isClass(node)) return "class";
  return node.type === "FunctionDeclaration" ? "declaration" : "expression";
}
