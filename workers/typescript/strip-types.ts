import { decode } from "@jridgewell/sourcemap-codec";
import { transform } from "sucrase";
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
    return strip(source, kind);
  } catch (error) {
    const { pos, message } = error as { pos?: number; message: string };
    if (pos === undefined) throw error;
    const lines = source.slice(0, pos).split("\n");
    const loc = { line: lines.length, column: lines.at(-1)?.length };
    throw Object.assign(new SyntaxError(message.replace(/^Error transforming \S+ /, "")), { loc });
  }
}

function strip(typed: string, kind: Kind): string {
  const source = lowerNamespaces(typed, (body) => strip(body, kind));
  const { code, sourceMap } = transform(source, {
    transforms: ["typescript"],
    disableESTransforms: true,
    // What a cell imports is for later cells too.
    keepUnusedImports: kind === "cell",
    filePath: "cell.ts",
    sourceMapOptions: { compiledFilename: "cell.js" },
  });
  return renewEnums(realign(code, sourceMap?.mappings ?? ""), source);
}

/** Sucrase keeps lines but closes the gaps that types leave. This puts spaces back in them. */
function realign(code: string, mappings: string): string {
  const segmentsByLine = decode(mappings);
  const lines = code.split("\n").map((line, index) => {
    let aligned = "";
    let copied = 0;
    for (const [column, , , originalColumn = 0] of segmentsByLine[index] ?? []) {
      aligned = (aligned + line.slice(copied, column)).padEnd(originalColumn);
      copied = column;
    }
    return aligned + line.slice(copied);
  });
  return lines.join("\n");
}

/** An enum adds to any earlier one of its name, which would keep the old members when a cell is edited and run again. */
function renewEnums(code: string, source: string): string {
  const names = [...source.matchAll(/\benum\s+([^\s{]+)/g)].map(([, name]) => name);
  const single = names.filter((name) => names.indexOf(name) === names.lastIndexOf(name));
  return code.replace(/\}\)\((\S+) \|\| \(\1 = \{\}\)\);/g, (call, name) =>
    single.includes(name) ? `})(${name} = {});` : call,
  );
}
