import { TokenType } from "sucrase/dist/esm/parser/tokenizer/types.js";
import { amend, tokensOf } from "./amendments.js";
import { erase } from "./erase.js";
import { lowerNamespaces } from "./namespaces.js";

type Kind = "cell" | "module";

/** Removes types, and lowers enums, namespaces and parameter properties. What remains keeps its line and column. */
export function stripTypes(source: string, kind: Kind): string {
  // As in a console, `{ a: 1, b: 2 }` alone is an object rather than a block.
  if (kind === "cell" && /^\s*\{/.test(source) && /\}[\s;]*$/.test(source)) {
    try {
      return strip(`(${source.replace(/[\s;]*$/, "")})`, kind).slice(1, -1);
    } catch {}
  }
  try {
    refuseDecorators(source);
    return kind === "cell" ? dropExports(strip(source, kind)) : strip(source, kind);
  } catch (error) {
    const { pos, message } = error as { pos?: number; message: string };
    if (pos === undefined) throw error;
    const lines = source.slice(0, pos).split("\n");
    const loc = { line: lines.length, column: lines.at(-1)?.length };
    throw Object.assign(new SyntaxError(message), { loc });
  }
}

function strip(typed: string, kind: Kind): string {
  const source = amend(lowerNamespaces(typed, (body) => strip(body, kind)));
  // What a cell imports is for later cells too.
  return renewEnums(erase(source, { keepUnusedImports: kind === "cell" }), source);
}

/** Sucrase passes them on, and the engine would only complain of a character. */
function refuseDecorators(source: string): void {
  const at = /(^|[\s({])@\w/.test(source) && tokensOf(source).find(({ type }) => type === TokenType.at);
  if (at)
    throw Object.assign(
      new Error("Decorators are not available here: call the function on the class or method instead"),
      { pos: at.start },
    );
}

/** Scripts in TypeScript export by habit, and all that a cell declares is there for later cells anyway. */
function dropExports(code: string): string {
  const tokens = /\bexport\b/.test(code) ? tokensOf(code) : [];
  let dropped = code;
  for (const [index, { type, start }] of tokens.entries()) {
    const next = tokens[index + 1];
    if (type !== TokenType._export || next?.text === "*") continue;
    const last = next?.text === "{" ? tokens.findIndex((it, at) => at > index && it.text === "}") : index;
    if (last > index && tokens[last + 1]?.text === "from") continue;
    const end = (next?.text === "default" ? next : tokens[last])?.end;
    dropped = `${dropped.slice(0, start)};${dropped.slice(start + 1, end).replace(/./g, " ")}${dropped.slice(end)}`;
  }
  return dropped;
}

/** An enum adds to any earlier one of its name, which would keep the old members when a cell is edited and run again. */
function renewEnums(code: string, source: string): string {
  const names = [...source.matchAll(/\benum\s+([^\s{]+)/g)].map(([, name]) => name);
  const single = names.filter((name) => names.indexOf(name) === names.lastIndexOf(name));
  return code.replace(/\}\)\((\S+) \|\| \(\1 = \{\}\)\);/g, (call, name) =>
    single.includes(name) ? `})(${name} = {});` : call,
  );
}
