import { type Options, type Program, parse, parseExpressionAt } from "acorn";
import { awaitPrompts, redirectDynamicCode } from "./calls.js";
import { COMPLETION, RESULT, trackCompletion } from "./completion.js";
import { type Declarations, liftDeclarations } from "./declarations.js";
import { Draft, PARSING } from "./draft.js";
import { guardGlobals } from "./global-guards.js";
import { type ImportRequest, requestOf } from "./imports.js";
import { traceIterators } from "./iterators.js";
import { HOOKS, mark } from "./marks.js";
import { tagPortable } from "./portable.js";
import { holdPromises, redirectReturns } from "./script-style.js";
import { addStopChecks, DECLARE_OWNER } from "./stop-checks.js";
import { awaits, isClass, isFunction } from "./syntax.js";

export interface Cell extends Omit<Declarations, "hoisting"> {
  /** An arrow function that runs the cell, and returns `{ value }` or a promise of it. */
  code: string;
  imports: ImportRequest[];
  /** The top-level names that its text declares or assigns, inside its functions too. */
  assigns: string[];
  hasFunctions: boolean;
  /** See `isInert`. */
  inert: boolean;
}

const OPTIONS: Options = {
  ...PARSING,
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
  allowReturnOutsideFunction: true,
};

const PLAIN = /^[\w \t.+\-*%<>!&|^~?:,[\]]{1,200}$/;
const NOT_PLAIN = /\+\+|--|\b(await|const|delete|export|import|let|new|return|var)\b/;

/**
 * Whether the cell is one line with no declaration, assignment, call or loop, such as `rows[0].total * 2`. Rewriting
 * would not change what it does, so the engine saves the time and runs it as it is.
 */
export function isPlain(source: string): boolean {
  return PLAIN.test(source) && !NOT_PLAIN.test(source);
}

/**
 * Whether the cell is arithmetic on numbers alone, and so cannot change a variable. Merely reading a name can: it may
 * run a getter, a `valueOf` or a generator.
 */
export function isInert(source: string): boolean {
  return /^[\d\s.+\-*/%()]*$/.test(source);
}

/** `untilIdle` is for a run that waits for the promises which the cell leaves pending. */
export function rewriteCell(
  source: string,
  label: string,
  wasConstant: (name: string) => boolean,
  untilIdle = false,
): Cell {
  const draft = new Draft(source, parseObjectLiteral(source) ?? parseCell(source));
  const { tree } = draft;
  const imports = takeImports(draft);
  const imported = new Set(imports.flatMap(({ bindings }) => bindings.map((it) => it.local)));
  const { lexical, vars, hoisting } = liftDeclarations(draft);
  const assigned = guardGlobals(draft, {
    isGlobal: () => true,
    isConstant: (name) => lexical.get(name)?.constant ?? (imported.has(name) || (!vars.has(name) && wasConstant(name))),
    readyAt: (name) => lexical.get(name)?.readyAt,
  });
  const prompts = awaitPrompts(draft);
  redirectDynamicCode(draft, HOOKS);
  makeEvalGlobal(draft);
  traceIterators(draft);
  addStopChecks(draft);
  if (untilIdle) holdPromises(draft);
  const returns = redirectReturns(draft);
  trackCompletion(draft);
  tagPortable(draft, { label, line: 1, column: 0 });

  const isAsync = prompts || returns || tree.nodes.some((it) => awaits(it) && tree.hostOf(it) === tree.program);
  const head = `${isAsync ? "async" : ""}()=>{${tree.strict ? '"use strict";' : ""}let ${RESULT};${DECLARE_OWNER}`;
  return {
    code: `${mark(head + hoisting)}${draft.finish()}\nreturn${COMPLETION}${RESULT}}}`,
    lexical,
    vars,
    imports,
    assigns: [...new Set([...lexical.keys(), ...vars, ...imported, ...assigned])],
    hasFunctions: tree.nodes.some((it) => isFunction(it) || isClass(it)),
    inert: isInert(source),
  };
}

/** `await` is an operator, unless the cell parses only with it as a name, which a script allows. */
function parseCell(source: string): Program {
  try {
    return parse(source, OPTIONS);
  } catch (error) {
    try {
      return parse(source, { ...OPTIONS, allowAwaitOutsideFunction: false });
    } catch {
      throw error;
    }
  }
}

/** As in a console, `{ a: 1 }` alone is an object rather than a block. */
function parseObjectLiteral(source: string): Program | undefined {
  if (!/^\s*\{/.test(source)) return;
  try {
    const expression = parseExpressionAt(source, 0, OPTIONS);
    const { start, end } = expression;
    if (source[end - 1] !== "}" || parse(source.slice(end), PARSING).body.some((it) => it.type !== "EmptyStatement")) {
      return;
    }
    const statement = { type: "ExpressionStatement", expression, start, end } as const;
    return { type: "Program", sourceType: "script", body: [statement], start: 0, end: source.length };
  } catch {
    return;
  }
}

function takeImports(draft: Draft): ImportRequest[] {
  return draft.tree.program.body.flatMap((node) => {
    if (node.type.startsWith("Export")) {
      const message = "A cell cannot export: what it declares is already there for the cells after it";
      throw Object.assign(new SyntaxError(message), { loc: node.loc?.start });
    }
    if (node.type !== "ImportDeclaration") return [];
    draft.blank(node);
    return requestOf(node);
  });
}

/** Makes a sloppy top-level `eval` indirect, so that its `var`s are globals and not locals of the cell's function. */
function makeEvalGlobal(draft: Draft): void {
  const { tree } = draft;
  for (const node of tree.nodes) {
    if (node.type !== "CallExpression" || node.callee.type !== "Identifier" || node.callee.name !== "eval") continue;
    const hasContext = tree.closest(node, (it) => isFunction(it) || isClass(it) || it.type === "WithStatement");
    if (!hasContext && !tree.strict && tree.localsAt(node).length === 0) draft.wrap(node.callee, "(0,", ")");
  }
}
