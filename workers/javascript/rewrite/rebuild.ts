import { type AnyNode, parse } from "acorn";
import { awaitPrompts, redirectDynamicCode } from "./calls.js";
import { HOISTED } from "./declarations.js";
import { Draft, PARSING } from "./draft.js";
import { guardGlobals } from "./global-guards.js";
import { traceIterators } from "./iterators.js";
import { HOOKS, mark, PREFIX } from "./marks.js";
import { type Origin, type Portable, tagPortable } from "./portable.js";
import { allowBlankInstances, BOX, computedKeysOf, openClass } from "./probes.js";
import { addStopChecks } from "./stop-checks.js";
import { type ClassNode, isClass, isFunction, unwrap } from "./syntax.js";

const PARENT = `${PREFIX}parent`;
const KEYS = `${PREFIX}keys`;

/**
 * Rewrites a saved function or class as a function that makes it anew and runs none of the user's code. That takes a
 * class's parent and computed keys, and the box of each captured variable, lends an arrow its `this`, and gives a
 * method inside an object.
 */
export function rewritePortable(saved: Portable): { code: string; origin: Origin } {
  const [open, close] = { declaration: ["", ""], expression: ["(", ")"], class: ["(", ")"], method: ["({", "})"] }[
    saved.form
  ] as [string, string];
  const source = open + saved.text + close;
  const origin = { label: saved.label, line: saved.line, column: saved.column - open.length };
  const draft = new Draft(
    source,
    parse(source, { ...PARSING, allowImportExportEverywhere: true, checkPrivateFields: false }),
    saved.strict,
  );
  const [statement] = draft.tree.program.body;
  // The function is renamed, so that its name still refers to the variable outside it, as it did in its cell.
  if (statement?.type === "FunctionDeclaration") draft.replace(statement.id, HOISTED + statement.id.name);

  const { tree } = draft;
  const { names } = saved.captures;
  for (const node of tree.nodes) {
    if (tree.isReference(node) && names.includes(node.name) && tree.isTopLevelName(node)) {
      draft.redirect(node, BOX + node.name);
    }
  }
  guardGlobals(draft, { isGlobal: (name) => !names.includes(name), isConstant: () => false, readyAt: () => undefined });
  awaitPrompts(draft);
  redirectDynamicCode(draft, HOOKS);
  traceIterators(draft, names);
  addStopChecks(draft);
  const value = statement?.type === "ExpressionStatement" && unwrap(statement.expression);
  if (value) skipComputedKeys(draft, value);
  tagPortable(draft, origin, saved.captures);
  if (value && isClass(value)) {
    skipStaticCode(draft, value);
    allowBlankInstances(draft, value);
    openClass(draft, value);
  }
  const parameters = [PARENT, KEYS, ...names.map((name) => BOX + name)];
  const head = `(function(${parameters}){${saved.strict ? '"use strict";' : ""}return `;
  return { code: `${mark(head)}${draft.finish()}})`, origin };
}

/** A class is given the keys that it had. A method needs none, as the checkpoint holds its name. */
function skipComputedKeys(draft: Draft, value: AnyNode): void {
  if (isClass(value))
    for (const [at, key] of computedKeysOf(value).entries()) draft.wrap(key, `1?${KEYS}[${at}]:(`, ")");
  const [method] = value.type === "ObjectExpression" ? value.properties : [];
  if (method?.type === "Property" && method.computed) draft.wrap(method.key, "0&&(", ")");
}

/** Keeps `extends` and static initialisers from running again. The checkpoint holds their results. */
function skipStaticCode(draft: Draft, { superClass, body }: ClassNode): void {
  if (superClass) draft.enclose(superClass, `(1?${PARENT}:`, ")");
  for (const member of body.body) {
    if (member.type === "StaticBlock") {
      const [first, last] = [member.body[0], member.body.at(-1)];
      if (first && last) draft.enclose({ start: first.start, end: last.end }, "if(0){", "}");
    } else if (member.type === "PropertyDefinition" && member.static && member.value && !isFunction(member.value)) {
      draft.enclose(member.value, "0&&(", ")");
    }
  }
}
