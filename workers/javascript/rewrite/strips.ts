// A call inside a hot loop, however rare, makes the optimiser reload everything on each pass, and counting in memory
// adds as much again. So an innermost loop counts in a local, and the poll goes in a new loop round it. A strip ends
// after the body: if it ended at the test, V8 would stop treating a large sum as an integer, at four times the cost.

import type { AnyNode, ForStatement, WhileStatement } from "acorn";
import type { Draft } from "./draft.js";
import { FUEL, HOOKS, MAX_FUEL, PREFIX } from "./marks.js";
import { loopsRound } from "./runaways.js";
import { isLoop, isName, type Loop } from "./syntax.js";

/** The passes left in this strip, or the value of the loop's own counter at which it ends. */
const LEFT = `${PREFIX}left`;
/** The labels of the loop round it, and of its body, by which `continue` comes to the count. */
const [STRIP, PASS] = [`${PREFIX}strip`, `${PREFIX}pass`];

/** The mask is for a site that another check has left below zero. */
const fuelAt = (site: number) => `(${FUEL}[${site}]&${MAX_FUEL})`;

/** Makes the innermost loops of one program count their passes in a local. */
export class Strips {
  readonly #sites = new Map<AnyNode | undefined, number>();
  readonly #returning = new Set<AnyNode | undefined>();

  /** `jumping` are the loops whose counter is assigned in their body. */
  constructor(
    private readonly draft: Draft,
    private readonly jumping: Set<AnyNode>,
  ) {
    for (const node of draft.tree.nodes) {
      if (node.type !== "ReturnStatement") continue;
      for (const loop of loopsRound(draft.tree, node)) this.#returning.add(loop);
    }
  }

  /** Returns whether the loop's form allows it. */
  add(loop: Loop, site: number): boolean {
    if (this.draft.tree.parentOf(loop)?.type === "LabeledStatement") return false;
    if (loop.type !== "ForStatement" && loop.type !== "WhileStatement") this.#pollInside(loop, site);
    else if (!this.#pollBetween(loop, site)) return false;
    this.#sites.set(loop, site);
    return true;
  }

  /** Keeps `continue` and `return` from escaping the count. Call it after the last `add`. */
  finish(): void {
    const { draft } = this;
    for (const node of draft.tree.nodes) {
      if (node.type === "ContinueStatement" && !node.label && this.#sites.has(draft.tree.closest(node, isLoop))) {
        draft.replace({ start: node.start, end: node.start + "continue".length }, `break ${PASS}`);
      } else if (node.type === "ReturnStatement") {
        const site = this.#sites.get(draft.tree.closest(node, (it) => this.#sites.has(it)));
        if (site !== undefined) draft.enclose(node, `{${FUEL}[${site}]=${LEFT};`, "}");
      }
    }
  }

  #pollBetween(loop: ForStatement | WhileStatement, site: number): boolean {
    const { draft } = this;
    const { init = null, update = null } = loop.type === "ForStatement" ? loop : {};
    const step = update ? copyOf(draft, update) : "";
    if (step === undefined) return false;
    const counter = this.jumping.has(loop) || this.#returning.has(loop) ? undefined : counterOf(init, update);
    const next = `{${HOOKS}.poll(${site});continue ${STRIP}}`;
    const [first, count, rest] = counter
      ? [`${counter}+${fuelAt(site)}`, `if(${counter}>=${LEFT})${next}`, `${LEFT}-${counter}`]
      : [fuelAt(site), `if(${LEFT}===0)${next}${LEFT}=${LEFT}-1|0`, LEFT];
    const open = `;;${step}){let ${LEFT}=${first};`;
    if (init) draft.enclose(init, "", `${open}for(`);
    draft.enclose(loop.body, `{${PASS}:{`, `}${count}}`);
    draft.enclose(loop, `${STRIP}:${init ? "" : `for(${open}`}`, `${FUEL}[${site}]=${rest};break}`);
    return true;
  }

  /** For a loop that cannot be left and taken up again, such as one over an iterator. */
  #pollInside(loop: Loop, site: number): void {
    const count = `if((${LEFT}=${LEFT}-1|0)<0){${HOOKS}.poll(${site});${LEFT}=${fuelAt(site)}}`;
    this.draft.enclose(loop.body, `{${PASS}:{`, `}${count}}`);
    this.draft.enclose(loop, `{let ${LEFT}=${fuelAt(site)};`, `${FUEL}[${site}]=${LEFT}}`);
  }
}

/** The `i` of `for (let i = 0; …; i++)`, which can count the strip too and so save a register. */
function counterOf(init: AnyNode | null, update: AnyNode | null): string | undefined {
  const declared = init?.type === "VariableDeclaration" && init.kind === "let" ? init.declarations[0] : undefined;
  if (declared?.id.type !== "Identifier" || declared.init?.type !== "Literal") return undefined;
  const [{ name }, { value }] = [declared.id, declared.init];
  const countsUp = update?.type === "UpdateExpression" && update.operator === "++" && isName(update.argument, name);
  return countsUp && typeof value === "number" && value === (value | 0) ? name : undefined;
}

/** The text of an expression such as `i += 2`, if no pass of the rewrite would change it. */
function copyOf({ source, tree }: Draft, node: AnyNode): string | undefined {
  const text = source.slice(node.start, node.end);
  const words = text.match(/(?<![\w$.])[A-Za-z_$][\w$]*/g) ?? [];
  const isSimple = /^[\w$ .,+\-*=<>&|]+$/.test(text) && words.every((it) => tree.scopeOf(it, node) !== tree.program);
  return isSimple ? text : undefined;
}
