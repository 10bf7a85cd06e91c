import type { AnyNode, Identifier, Options, Program } from "acorn";
import { Edits } from "./edits.js";
import { quote } from "./marks.js";
import { directivesOf, type FunctionNode, isAnonymous } from "./syntax.js";
import { Tree } from "./tree.js";

export const PARSING = { ecmaVersion: "latest", preserveParens: true, locations: true } satisfies Options;

const NEEDS_SEMICOLON = new Set([
  "ExpressionStatement",
  "VariableDeclaration",
  "ReturnStatement",
  "ThrowStatement",
  "PropertyDefinition",
]);

/** A program on its way to being rewritten: its tree, and the edits that each pass adds. */
export class Draft extends Edits {
  readonly tree: Tree;
  readonly #prologues = new Map<FunctionNode, string>();

  constructor(source: string, program: Program, strict?: boolean) {
    super(source);
    this.tree = new Tree(program, strict);
    if (source.startsWith("#!")) this.blank({ start: 0, end: source.search(/$/m) });
    // Adding the missing semicolons first keeps a parenthesis that a pass inserts from joining two statements.
    for (const node of this.tree.nodes) {
      if (NEEDS_SEMICOLON.has(node.type) && source[node.end - 1] !== ";" && !this.isLoopHead(node)) {
        this.terminate(node);
      }
    }
  }

  isLoopHead(node: AnyNode): boolean {
    const parent = this.tree.parentOf(node);
    if (parent?.type === "ForStatement") return parent.init === node;
    return (parent?.type === "ForInStatement" || parent?.type === "ForOfStatement") && parent.left === node;
  }

  /** Rewrites the variable `x` as `holder.x`, without changing a call's `this` or the name that a function gets. */
  redirect(node: Identifier, holder: string): void {
    const { name } = node;
    const parent = this.tree.parentOf(node);
    const isCalled = this.#isCalled(node);
    const key = this.tree.isShorthand(node) ? `[${quote(name)}]:` : "";
    this.replace(node, isCalled ? `(0,${holder}.${name})` : `${key}${holder}.${name}`);

    let value: AnyNode | null | undefined;
    if (parent?.type === "VariableDeclarator" && parent.id === node) value = parent.init;
    if (parent?.type === "AssignmentPattern" || parent?.type === "AssignmentExpression") value = parent.right;
    if (value && isAnonymous(value)) this.nameAfter(value, name);
  }

  /** Gives an anonymous function or class the name that assigning it to a variable would. */
  nameAfter(value: AnyNode, name: string): void {
    // Under a computed key V8 overwrites a class's own static `name`. Only `__proto__` needs one.
    const key = name === "__proto__" ? `[${quote(name)}]` : quote(name);
    this.wrap(value, `{${key}:`, `}[${quote(name)}]`);
  }

  /** Makes a function start with these statements, ahead of those from earlier calls. */
  prologue(node: FunctionNode, statements: string): void {
    if (statements) this.#prologues.set(node, statements + (this.#prologues.get(node) ?? ""));
  }

  override finish(): string {
    for (const [{ body }, statements] of this.#prologues) {
      if (body.type !== "BlockStatement") this.enclose(body, `{${statements}return(`, ")}");
      else this.insert(directivesOf(body.body).at(-1)?.end ?? body.start + 1, `;${statements}`);
    }
    return super.finish();
  }

  #isCalled(node: AnyNode): boolean {
    const parent = this.tree.parentOf(node);
    if (parent?.type === "ParenthesizedExpression") return this.#isCalled(parent);
    return (parent?.type === "CallExpression" && parent.callee === node) || parent?.type === "TaggedTemplateExpression";
  }

  /** Puts statements round another, outside its labels so that `continue` still finds its loop. */
  surround(statement: AnyNode, before: string, after = ""): void {
    const parent = this.tree.parentOf(statement);
    if (parent?.type === "LabeledStatement") this.surround(parent, before, after);
    else this.enclose(statement, `{${before}`, `${after}}`);
  }
}
