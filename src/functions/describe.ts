import type { DescribedFunction, FunctionInfo, ParameterInfo } from "../protocol/functions.js";
import { fieldsOf, python, resolve, type Schema, typeName, typescript } from "./type-names.js";

export type Description = Omit<DescribedFunction, "run">;

const PYTHON_KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);

/** Gives each name an identifier of its own. A name that is one already keeps it. */
export function aliasesOf(names: string[]): string[] {
  const taken = new Set(names);
  return names.map((name) => {
    let alias = name.replace(/[^\p{ID_Continue}]/gu, "_").replace(/^(?![\p{ID_Start}_])/u, "_");
    if (alias === name && !PYTHON_KEYWORDS.has(name)) return name;
    while (taken.has(alias) || PYTHON_KEYWORDS.has(alias)) alias += "_";
    taken.add(alias);
    return alias;
  });
}

export function describe(name: string, alias: string, given: Description): FunctionInfo {
  const root: Schema = given.inputSchema ?? {};
  const output: Schema = given.outputSchema ?? {};
  const input = resolve(root, root);
  const fields = fieldsOf(input)
    .map((field) => ({ ...field, schema: resolve(field.schema, root) }))
    .sort((a, b) => Number(b.required) - Number(a.required));
  const aliases = aliasesOf(fields.map(({ key }) => key));
  const parameters = fields.map(({ key, schema, required }, index) => ({
    key,
    alias: aliases[index] as string,
    required,
    types: [schema, ...(schema.anyOf ?? schema.oneOf ?? [])].flatMap((it) => resolve(it, root).type ?? []),
    pythonType: typeName(schema, root, python),
  }));
  const notes = fields.flatMap(({ key, schema }) => {
    const note = [schema.description, "default" in schema && `(default ${JSON.stringify(schema.default)})`];
    return note.some(Boolean) ? `${key}: ${note.filter(Boolean).join(" ")}` : [];
  });
  const isListed = input.properties !== undefined;
  const unlisted = input.type && input.type !== "object" ? `value: ${typeName(root, root, python)}, /` : "**args";
  const pythonArguments = isListed ? parameters.map(inPython).join(", ") : unlisted;
  const scriptArguments = isListed && fields.length === 0 ? "" : `args: ${typeName(root, root, typescript)}`;
  const pythonResult = typeName(output, output, python);
  return {
    name,
    alias,
    doc: [given.description?.trim(), ...notes].filter(Boolean).join("\n"),
    ...(isListed && { parameters }),
    open: Boolean(input.additionalProperties ?? input.patternProperties ?? input.anyOf ?? input.oneOf ?? root.allOf),
    pythonResult,
    signatures: {
      python: `(${pythonArguments}) -> ${pythonResult}`,
      javascript: `(${scriptArguments}): Promise<${typeName(output, output, typescript)}>`,
    },
  };
}

function inPython({ alias, pythonType, required }: ParameterInfo): string {
  return `${alias}: ${pythonType}${required ? "" : " = ..."}`;
}
