// Sucrase takes every namespace for types, and would drop the values in one without a word.

import type { AnyNode } from "acorn";
import { TokenType } from "sucrase/dist/esm/parser/tokenizer/types.js";
import type { Lent } from "../javascript/modules/parts.js";
import { targetsOf } from "../javascript/rewrite/syntax.js";
import { tokensOf } from "./amendments.js";

declare const lent: Lent;

const HEAD = /(?:namespace|module)\s+([\p{ID_Continue}$.]+)\s*\{/uy;
const DEPTH_CHANGE = new Map([
  [TokenType.braceL, 1],
  [TokenType.dollarBraceL, 1],
  [TokenType.braceR, -1],
]);

/** Writes each namespace that holds values as a function that fills an object. `strip` makes its body JavaScript. */
export function lowerNamespaces(source: string, strip: (body: string) => string): string {
  if (!new RegExp(HEAD.source, "u").test(source)) return source;
  const tokens = tokensOf(source);
  const textAt = (index: number) => tokens[index]?.text ?? "";
  const declared = new Set<string>();
  let lowered = "";
  let copied = 0;
  let readUpTo = 0;
  for (const [index, { start, isType }] of tokens.entries()) {
    if (start < readUpTo) continue;
    if (!isType && /^(class|function|enum)$/.test(textAt(index))) declared.add(textAt(index + 1));
    HEAD.lastIndex = start;
    const [head, path = ""] = (isType && HEAD.exec(source)) || [];
    if (!head) continue;
    let depth = 0;
    const close = tokens.slice(index).find(({ type }) => {
      depth += DEPTH_CHANGE.get(type) ?? 0;
      return depth === 0 && type === TokenType.braceR;
    });
    readUpTo = close?.end ?? source.length;
    if (textAt(index - 1) === "declare") continue;

    const [name = "", ...inner] = path.split(".");
    const typed = source.slice(start + head.length, readUpTo - 1);
    const body = fill(name, strip(inner.length > 0 ? `export namespace ${inner.join(".")}{${typed}}` : typed));
    if (body === undefined) continue;
    const isNew = !declared.has(name);
    const from = !isNew && textAt(index - 1) === "export" ? (tokens[index - 1]?.start ?? start) : start;
    const lineBreaks = head.replace(/[^\n]/g, "");
    lowered += `${source.slice(copied, from)}${isNew ? `var ${name}` : ""};(${name}=>{${lineBreaks}${body}})`;
    lowered += `(${name}${isNew ? "={}" : ""});`;
    declared.add(name);
    copied = readUpTo;
  }
  return lowered + source.slice(copied);
}

/** Makes the exports of `body` into properties of `holder`. Undefined for a body with no code. */
function fill(holder: string, body: string): string | undefined {
  const statements = lent.parse(body, { ecmaVersion: "latest", sourceType: "module" }).body;
  if (statements.every(({ type }) => type === "EmptyStatement")) return;
  let filled = body;
  for (const [index, node] of [...statements.entries()].reverse()) {
    if (node.type !== "ExportNamedDeclaration" || !node.declaration) continue;
    const { declaration } = node;
    // An enum or an inner namespace is by now a bare `var`, which the next statement assigns.
    const isLowered = /^var [^=]+;$/.test(body.slice(declaration.start, declaration.end));
    const isLive = declaration.type === "VariableDeclaration" && declaration.kind !== "const" && !isLowered;
    const publish = (name: string) =>
      isLive
        ? `Object.defineProperty(${holder},"${name}",{enumerable:true,get:()=>${name},set:$=>{${name}=$}});`
        : `${holder}.${name}=${name};`;
    const { end } = (isLowered && statements[index + 1]) || node;
    const kept = " ".repeat(declaration.start - node.start) + filled.slice(declaration.start, end);
    filled = `${filled.slice(0, node.start)}${kept};${namesOf(declaration).map(publish).join("")}${filled.slice(end)}`;
  }
  return filled;
}

function namesOf(node: AnyNode): string[] {
  const declarators = node.type === "VariableDeclaration" ? node.declarations : "id" in node ? [node] : [];
  return declarators.flatMap(({ id }) => targetsOf(id)).map(({ name }) => name);
}
