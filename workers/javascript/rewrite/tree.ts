import type { AnyNode, Identifier, Program } from "acorn";
import { fullAncestor } from "acorn-walk";
import { isClass, isFunction, saysUseStrict, targetsOf } from "./syntax.js";

const BLOCKS = new Set([
  "Program",
  "BlockStatement",
  "StaticBlock",
  "SwitchStatement",
  "ForStatement",
  "ForInStatement",
  "ForOfStatement",
]);

/** A parsed program, with each node's parent and the scope of each name. A scope is the node that makes it. */
export class Tree {
  /** Every node, with children before their parents. */
  readonly nodes: AnyNode[] = [];
  readonly #parents = new Map<AnyNode, AnyNode | undefined>();
  readonly #scopes = new Map<AnyNode, Set<string>>();
  readonly #constants = new Map<AnyNode, Set<string>>();
  readonly #declarations = new Set<AnyNode>();
  readonly #shorthands = new Set<number>();

  constructor(
    readonly program: Program,
    readonly strict = saysUseStrict(program.body),
  ) {
    fullAncestor(program, (node, _state, ancestors) => {
      this.nodes.push(node as AnyNode);
      this.#parents.set(node as AnyNode, ancestors.at(-2) as AnyNode | undefined);
    });
    for (const node of this.nodes) this.#record(node);
  }

  parentOf(node: AnyNode): AnyNode | undefined {
    return this.#parents.get(node);
  }

  /** The nearest ancestor that passes the test, which is also given the child that leads to `node`. */
  closest(node: AnyNode, test: (ancestor: AnyNode, child: AnyNode) => boolean | undefined): AnyNode | undefined {
    for (let child = node, parent = this.parentOf(node); parent; child = parent, parent = this.parentOf(parent)) {
      if (test(parent, child)) return parent;
    }
  }

  /** The function, class field or static block that runs the node; else the program. */
  hostOf(node: AnyNode): AnyNode {
    const isHost = (it: AnyNode, child: AnyNode) =>
      isFunction(it) || it.type === "StaticBlock" || (it.type === "PropertyDefinition" && it.value === child);
    return this.closest(node, isHost) ?? this.program;
  }

  /** Whether the node reads or assigns a variable, rather than declares it. */
  isReference(node: AnyNode): node is Identifier {
    return node.type === "Identifier" && !this.#declarations.has(node);
  }

  /** Whether the name is a shorthand property, such as the `x` of `{ x }`. */
  isShorthand(node: Identifier): boolean {
    return this.#shorthands.has(node.start);
  }

  /**
   * The scope that declares the name, as seen from `from`. It is the program for a global. A `with` statement counts as
   * declaring every name.
   */
  scopeOf(name: string, from: AnyNode): AnyNode {
    const binds = (it: AnyNode, child: AnyNode) => {
      if (it.type === "WithStatement") return it.body === child;
      return this.declares(it, name) && covers(it, child);
    };
    return this.closest(from, binds) ?? this.program;
  }

  isTopLevelName(node: Identifier): boolean {
    return this.scopeOf(node.name, node) === this.program;
  }

  declares(scope: AnyNode, name: string): boolean {
    return this.#scopes.get(scope)?.has(name) ?? false;
  }

  /** Whether the scope's variable is a `const`, or the name that a function expression or class has for itself. */
  isConstant(scope: AnyNode, name: string): boolean {
    return this.#constants.get(scope)?.has(name) ?? false;
  }

  namesOf(scope: AnyNode): string[] {
    return [...(this.#scopes.get(scope) ?? [])];
  }

  /** The names visible at a node, but for those of the top level. */
  localsAt(node: AnyNode): string[] {
    const names: string[] = [];
    this.closest(node, (scope, child) => {
      if (scope !== this.program && covers(scope, child)) names.push(...this.namesOf(scope));
      return false;
    });
    return names;
  }

  isStrict(node: AnyNode): boolean {
    const isStrictScope = (it: AnyNode) =>
      isClass(it) || (isFunction(it) && it.body.type === "BlockStatement" && saysUseStrict(it.body.body));
    return this.strict || this.closest(node, isStrictScope) !== undefined;
  }

  /** The block that a declaration belongs to. `if (x) function f() {}` is a block of its own. */
  blockOf(node: AnyNode): AnyNode {
    return this.closest(node, (it) => BLOCKS.has(it.type) || it.type === "IfStatement") ?? this.program;
  }

  #varScopeOf(node: AnyNode): AnyNode {
    const host = this.hostOf(node);
    return isFunction(host) ? host.body : host;
  }

  #record(node: AnyNode): void {
    if (node.type === "VariableDeclaration") {
      const scope = node.kind === "var" ? this.#varScopeOf(node) : this.blockOf(node);
      for (const { id } of node.declarations) this.#declare(scope, id, node.kind !== "var" && node.kind !== "let");
    } else if (isFunction(node)) {
      for (const parameter of node.params) this.#declare(node, parameter);
      if (node.type !== "FunctionDeclaration") this.#declare(node, node.id, true);
      else {
        this.#declare(this.blockOf(node), node.id);
        if (!node.async && !node.generator && !this.isStrict(node)) this.#declare(this.#varScopeOf(node), node.id);
      }
    } else if (isClass(node)) {
      this.#declare(node, node.id, true);
      if (node.type === "ClassDeclaration") this.#declare(this.blockOf(node), node.id);
    } else if (node.type === "CatchClause") this.#declare(node, node.param);
    else if (node.type === "ImportDeclaration") {
      for (const { local } of node.specifiers) this.#declare(this.program, local);
    } else if (node.type === "ObjectExpression" || node.type === "ObjectPattern") {
      for (const it of node.properties) if (it.type === "Property" && it.shorthand) this.#shorthands.add(it.start);
    }
  }

  #declare(scope: AnyNode, pattern: AnyNode | null | undefined, isConstant = false): void {
    for (const target of targetsOf(pattern)) {
      if (isConstant) this.#constants.set(scope, (this.#constants.get(scope) ?? new Set<string>()).add(target.name));
      this.#declarations.add(target);
      this.#scopes.set(scope, (this.#scopes.get(scope) ?? new Set<string>()).add(target.name));
    }
  }
}

/**
 * Whether the names that `scope` declares are visible in its `child`. They are not in what a `switch` tests, and those
 * of an `if` are visible only in a function that is its branch.
 */
function covers(scope: AnyNode, child: AnyNode): boolean {
  if (scope.type === "IfStatement") return child.type === "FunctionDeclaration";
  return scope.type !== "SwitchStatement" || scope.discriminant !== child;
}
