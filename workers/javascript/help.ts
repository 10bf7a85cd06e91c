// A value's signature and documentation, for an editor. Both are read from the text of a function.

import { type AnyNode, parseExpressionAt } from "acorn";
import type { Help } from "../../src/protocol/kernel.js";
import { rewrittenText } from "./dynamic-code.js";
import { chainOf, findProperty, isObject, isProxy, typeOf } from "./inspect.js";
import { originalText } from "./rewrite/marks.js";
import { isClass, isFunction } from "./rewrite/syntax.js";

const MOST_DOCUMENTATION = 20_000;
const MOST_VALUE = 200;
/** What may stand between a comment and the text of its function, such as `export const area =`. */
const LEAD = /^\s*(?:(?:export|default|static|const|let|var)\s+)*(?:([\p{ID_Continue}$]+)\s*[=:]\s*)?$/u;

/** `scripts` is the rewritten code that has run, the newest first. */
export function describe(value: unknown, scripts: string[]): Help {
  const type = typeOf(value);
  if (typeof value !== "function") return { type, documentation: isObject(value) ? "" : literal(value) };
  // A class with no constructor takes what its parent takes.
  const texts = chainOf(value).flatMap((link) => (typeof link === "function" ? rewrittenText(link) : []));
  const parameters = texts.map((text) => parametersOf(originalText(text))).find(Boolean) ?? ["…"];
  const name = isProxy(value) ? undefined : findProperty(value, "name")?.value;
  const comment = texts[0] && commentOn(texts[0], name, scripts);
  return { type, documentation: comment?.slice(0, MOST_DOCUMENTATION) ?? "", call: { parameters, returns: "" } };
}

function literal(value: unknown): string {
  if (typeof value !== "string") return String(value).slice(0, MOST_VALUE);
  return JSON.stringify(value.length > MOST_VALUE ? `${value.slice(0, MOST_VALUE)}…` : value);
}

/** Undefined for a class that leaves them to its parent, and for a built-in, whose text is not code. */
function parametersOf(text: string): string[] | undefined {
  // The text of a method parses only within a class.
  for (const source of [text, `class { ${text} }`]) {
    const node = parse(source);
    if (!node || node.end !== source.length) continue;
    const members = isClass(node) ? node.body.body : [];
    const method = members.find(
      (it) => source !== text || (it.type === "MethodDefinition" && it.kind === "constructor"),
    );
    const found = method?.type === "MethodDefinition" ? method.value : node;
    if (isFunction(found)) return found.params.map(({ start, end }) => source.slice(start, end).replace(/\s+/g, " "));
    if (isClass(node) && !node.superClass) return [];
  }
}

function parse(source: string): AnyNode | undefined {
  try {
    const options = { checkPrivateFields: false, allowSuperOutsideMethod: true, allowImportExportEverywhere: true };
    return parseExpressionAt(source, 0, { ecmaVersion: "latest", ...options });
  } catch {
    return undefined;
  }
}

/** The documentation comment in front of a function, where it was last defined. */
function commentOn(rewritten: string, name: unknown, scripts: string[]): string | undefined {
  const script = scripts.find((it) => it.includes(rewritten));
  if (!script) return;
  const before = originalText(script.slice(0, script.lastIndexOf(rewritten)));
  const start = before.lastIndexOf("/**");
  const end = before.indexOf("*/", start);
  const lead = start >= 0 && end >= 0 && LEAD.exec(before.slice(end + 2));
  // Another function may have the same text.
  if (!lead || (lead[1] !== undefined && lead[1] !== name)) return;
  const comment = before.slice(start + 3, end);
  return comment.replace(/^[ \t]*\* ?/gm, "").trim();
}
