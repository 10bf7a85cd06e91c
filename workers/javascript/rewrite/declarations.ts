import type { AnyNode, FunctionDeclaration, VariableDeclaration } from "acorn";
import type { Draft } from "./draft.js";
import { HOOKS, PREFIX, quote } from "./marks.js";
import { isName, targetsOf } from "./syntax.js";

export interface Declarations {
  /** Each `let`, `const` and `class`. `readyAt` is the offset in the source from which it has its value. */
  lexical: Map<string, { constant: boolean; readyAt: number }>;
  /** Each `var` and function. */
  vars: Set<string>;
  /** Statements that make the cell's functions into globals. They must run before the rest of the cell. */
  hoisting: string;
}

export const HOISTED = `${PREFIX}hoisted_`;

/** Turns a cell's top-level declarations into assignments to globals, which outlive the function that it runs in. */
export function liftDeclarations(draft: Draft): Declarations {
  const { tree } = draft;
  const found: Declarations = { lexical: new Map(), vars: new Set(), hoisting: "" };
  const inBlocks: FunctionDeclaration[] = [];

  for (const node of tree.nodes) {
    if (node.type === "VariableDeclaration") {
      if (node.kind === "var" && tree.hostOf(node) === tree.program) liftVar(draft, node, found);
      else if (tree.parentOf(node) === tree.program) liftLexical(draft, node, found);
    } else if (node.type === "ClassDeclaration" && node.id && tree.parentOf(node) === tree.program) {
      found.lexical.set(node.id.name, { constant: false, readyAt: node.end });
      draft.wrap(node, `${HOOKS}.init.${node.id.name}=`, ";");
    } else if (node.type === "FunctionDeclaration" && node.id && tree.hostOf(node) === tree.program) {
      if (tree.blockOf(node) !== tree.program) inBlocks.push(node);
      else {
        // Under its own name it would hide the global, and this cell's code would never see a later version.
        const { name } = node.id;
        draft.replace(node.id, HOISTED + name);
        found.vars.add(name);
        found.hoisting += `${HOOKS}.hoist(${quote(name)},${HOISTED}${name});`;
      }
    }
  }
  if (!tree.strict) for (const node of inBlocks) liftBlockFunction(draft, node, found);
  return found;
}

function liftVar(draft: Draft, node: VariableDeclaration, { vars }: Declarations): void {
  for (const { id } of node.declarations) for (const { name } of targetsOf(id)) vars.add(name);
  const isTarget = draft.isLoopHead(node) && draft.tree.parentOf(node)?.type !== "ForStatement";
  replaceKeyword(draft, node, isTarget ? "" : "0,");
  // At the start of a loop's head these two names would be read as keywords.
  for (const { id } of node.declarations) {
    if (isTarget && (isName(id, "let") || isName(id, "async"))) draft.wrap(id, "(", ")");
  }
}

function liftLexical(draft: Draft, node: VariableDeclaration, { lexical }: Declarations): void {
  replaceKeyword(draft, node, "0,");
  for (const { id, init, end } of node.declarations) {
    for (const target of targetsOf(id)) {
      lexical.set(target.name, { constant: node.kind === "const", readyAt: end });
      draft.redirect(target, `${HOOKS}.init`);
    }
    if (!init) draft.wrap(id, "", "=void 0");
  }
}

function replaceKeyword(draft: Draft, { start, kind }: VariableDeclaration, text: string): void {
  draft.replace({ start, end: start + kind.length }, text);
}

/**
 * Sloppy code also copies a function declared in a block to a `var`, unless an enclosing `let` has its name. This makes
 * that copy a global.
 */
function liftBlockFunction(draft: Draft, node: FunctionDeclaration, { lexical, vars }: Declarations): void {
  if (node.async || node.generator) return;
  const { tree } = draft;
  const { name } = node.id;
  const block = tree.blockOf(node);
  const isBare = block.type === "IfStatement";
  const yields = (it: AnyNode) =>
    it.type === "CatchClause" ? it.param?.type === "Identifier" : it.type === "Program" || it.type === "IfStatement";
  const hides = (it: AnyNode) => !yields(it) && tree.declares(it, name);
  const isHidden = tree.closest(block, hides) !== undefined;
  const copy = isHidden || lexical.has(name) ? "" : `${HOOKS}.ref.${name}=${name};`;
  draft.wrap(node, isBare ? "{" : "", isBare ? `${copy}}` : copy);
  if (copy) vars.add(name);
  if (isHidden) return;
  // This `let` keeps the engine from making a `var` of its own, which would be local to the cell.
  draft.surround(isBare ? node : block, `let ${name};`);
  if (block.type !== "SwitchStatement") return;
  const { start, end } = block.discriminant;
  for (const use of tree.nodes) {
    const isHiddenByIt = use.start >= start && use.end <= end && tree.isReference(use) && use.name === name;
    if (isHiddenByIt && tree.isTopLevelName(use)) draft.redirect(use, `${HOOKS}.ref`);
  }
}
