// Environment markers (PEP 508), such as `python_version < "3.11" and extra == "test"`.

import { normalizeName } from "../../protocol/package-name.js";
import { parseSpecifier, satisfies } from "./specifier.js";

/** The Python that packages are chosen for. These are fields of the `info` in Pyodide's lock file. */
export interface Target {
  python: string;
  abi_version: string;
  platform: string;
}

/** `extra` is one that was asked of the package whose requirement this is, or "". */
export type Marker = (target: Target, extra: string) => boolean;

const TOKEN = /'[^']*'|"[^"]*"|[=<>!~]+|not\s+in\b|[\w.]+|\S/g;
const OPERATOR = /^(===|==|~=|!=|<=|>=|<|>|in|not\s+in)$/;

const variables: Record<string, (target: Target, extra: string) => string> = {
  extra: (_, extra) => extra,
  implementation_name: () => "cpython",
  implementation_version: ({ python }) => python,
  os_name: () => "posix",
  platform_machine: () => "wasm32",
  platform_python_implementation: () => "CPython",
  platform_release: ({ platform }) => platform.split("_").slice(1).join("."),
  platform_system: () => "Emscripten",
  platform_version: () => "#1",
  python_full_version: ({ python }) => python,
  python_implementation: () => "CPython",
  python_version: ({ python }) => python.split(".", 2).join("."),
  sys_platform: () => "emscripten",
};

/** Throws a SyntaxError. */
export function parseMarker(text: string): Marker {
  const tokens = [...(text.match(TOKEN) ?? [])];
  const fail = (): never => {
    throw new SyntaxError(`its marker cannot be read: ${text.trim()}`);
  };
  const take = (token: string) => tokens[0] === token && tokens.shift() !== undefined;

  function joined(word: "and" | "or", operand: () => Marker): Marker {
    const parts = [operand()];
    while (take(word)) parts.push(operand());
    return (...scope) => parts[word === "and" ? "every" : "some"]((part) => part(...scope));
  }
  const expression = (): Marker => joined("or", () => joined("and", term));

  function term(): Marker {
    if (take("(")) {
      const inner = expression();
      return take(")") ? inner : fail();
    }
    const [first = "", operator = "", second = ""] = tokens.splice(0, 3);
    if (!OPERATOR.test(operator)) fail();
    const spell = first === "extra" || second === "extra" ? normalizeName : String;
    const isVersion = /_version|_release/.test(/^["']/.test(first) ? second : first);
    const [left, right] = [side(first), side(second)];
    return (...scope) => holds(spell(left(...scope)), operator, spell(right(...scope)), isVersion);
  }

  function side(token: string): (typeof variables)[string] {
    if (/^(["']).*\1$/.test(token)) return () => token.slice(1, -1);
    const name = token.replace(".", "_");
    return (Object.hasOwn(variables, name) && variables[name]) || fail();
  }

  const marker = expression();
  return tokens.length === 0 ? marker : fail();
}

function holds(left: string, operator: string, right: string, isVersion: boolean): boolean {
  if (operator.endsWith("in")) return right.includes(left) === (operator === "in");
  const specifier = isVersion && parseSpecifier(operator + right);
  if (specifier) return satisfies(left, specifier);
  // Text that is no version has no order.
  return operator === "!=" ? left !== right : operator.includes("=") && left === right;
}
