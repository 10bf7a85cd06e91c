import { type AnyNode, type ExportDefaultDeclaration, parse, tokenizer } from "acorn";
import { awaitPrompts, redirectDynamicCode } from "./calls.js";
import { Draft, PARSING } from "./draft.js";
import { exportName, type ImportRequest, requestOf } from "./imports.js";
import { mark, PREFIX, quote } from "./marks.js";
import { addStopChecks, DECLARE_OWNER } from "./stop-checks.js";
import { assignedBy, awaits, isAnonymous, isClass, isFunction, targetsOf } from "./syntax.js";

export interface ModuleCode {
  /**
   * A generator function of `(imports, importer, publish)`. Its first step gives `publish` a getter for each
   * of its own exports, so that modules in a cycle can be linked; its second runs the module.
   */
  code: string;
  /** Whether it awaits at its top level, which makes the generator async. */
  isAsync: boolean;
  /** In the order written. A binding of `export … from` has the exported name as its `local`. */
  requests: (ImportRequest & { use: "import" | "export" | "export all" })[];
  /** The variable behind each export that is not from another module. */
  locals: Map<string, string>;
  /** Exports that the module assigns to after declaring them. */
  mutable: Set<string>;
  /** Whether the module may hold state, or have an effect as it loads. */
  stateful: boolean;
}

const IMPORTS = `${PREFIX}imports`;
const IMPORTER = `${PREFIX}importer`;
const PUBLISH = `${PREFIX}publish`;
const DEFAULT = `${PREFIX}default`;
const STATEFUL = /^(Call|New|Await|Array|Object|TaggedTemplate)Expression$/;

/**
 * Rewrites a workspace module as a function, for our own loader. The browser's loader cannot link a cycle of blob:
 * URLs, or load a module again after an edit.
 */
export function rewriteModule(source: string): ModuleCode {
  const draft = new Draft(source, parse(source, { ...PARSING, sourceType: "module" }), true);
  const { tree } = draft;
  const requests: ModuleCode["requests"] = [];
  const locals = new Map<string, string>();
  let hoisting = "";

  for (const node of tree.program.body) {
    if (node.type === "ExportDefaultDeclaration") {
      locals.set("default", declareDefault(draft, node));
      if (node.declaration.type === "FunctionDeclaration" && !node.declaration.id) hoisting = `,${DEFAULT}`;
    } else if (node.type === "ExportNamedDeclaration" && node.declaration) {
      draft.blank({ start: node.start, end: node.declaration.start });
      for (const name of declaredBy(node.declaration)) locals.set(name, name);
    } else if (node.type === "ExportNamedDeclaration") {
      const bindings = node.specifiers.map((it) => ({ local: exportName(it.exported), name: exportName(it.local) }));
      if (node.source) requests.push({ specifier: String(node.source.value), bindings, use: "export" });
      else for (const { local, name } of bindings) locals.set(local, name);
      draft.blank(node);
    } else if (node.type === "ExportAllDeclaration") {
      const bindings = node.exported ? [{ local: exportName(node.exported) }] : [];
      requests.push({ specifier: String(node.source.value), bindings, use: node.exported ? "export" : "export all" });
      draft.blank(node);
    } else if (node.type === "ImportDeclaration") {
      requests.push({ ...requestOf(node), use: "import" });
      draft.blank(node);
    }
  }

  const imported = new Set(
    requests.flatMap((it) => (it.use === "import" ? it.bindings.map(({ local }) => local) : [])),
  );
  for (const node of tree.nodes) {
    if (tree.isReference(node) && imported.has(node.name) && tree.isTopLevelName(node)) draft.redirect(node, IMPORTS);
  }
  const isAsync = awaitPrompts(draft) || tree.nodes.some((it) => awaits(it) && tree.hostOf(it) === tree.program);
  redirectDynamicCode(draft, IMPORTER, tree.namesOf(tree.program));
  addStopChecks(draft);

  const assigned = new Set(tree.nodes.flatMap(assignedBy).flatMap((it) => (tree.isTopLevelName(it) ? it.name : [])));
  const getters = [...locals].map(
    ([as, name]) => `[${quote(as)},()=>${imported.has(name) ? `${IMPORTS}.` : ""}${name}]`,
  );
  const head = `(${isAsync ? "async " : ""}function*(${IMPORTS},${IMPORTER},${PUBLISH}){"use strict";${PUBLISH}([${getters}]${hoisting});yield;`;
  return {
    code: `${mark(head + DECLARE_OWNER)}${draft.finish()}\n})`,
    isAsync,
    requests,
    locals,
    mutable: new Set([...locals].flatMap(([as, name]) => (assigned.has(name) ? as : []))),
    stateful: assigned.size > 0 || tree.nodes.some((it) => STATEFUL.test(it.type) && tree.hostOf(it) === tree.program),
  };
}

function declaredBy(node: AnyNode): string[] {
  const patterns = node.type === "VariableDeclaration" ? node.declarations : "id" in node ? [node] : [];
  return patterns.flatMap(({ id }) => targetsOf(id)).map(({ name }) => name);
}

/** Returns the variable that holds the default export. */
function declareDefault(draft: Draft, { start, end, declaration }: ExportDefaultDeclaration): string {
  draft.blank({ start, end: declaration.start });
  const isDeclaration = declaration.type.endsWith("Declaration") && (isFunction(declaration) || isClass(declaration));
  if (isDeclaration && declaration.id) return declaration.id.name;
  if (declaration.type === "FunctionDeclaration") {
    const head = draft.source.slice(declaration.start, declaration.body.start);
    for (const token of tokenizer(head, PARSING)) {
      if (token.type.label !== "(") continue;
      draft.insert(declaration.start + token.start, DEFAULT);
      break;
    }
  } else {
    if (isAnonymous(declaration)) draft.nameAfter(declaration, "default");
    draft.enclose({ start: declaration.start, end }, `const ${DEFAULT}=`, ";");
  }
  return DEFAULT;
}
