// JSON Schemas as the types that a reader of Python or TypeScript expects. They are for reading, and check nothing.

export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  $ref?: string;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  patternProperties?: object;
  additionalProperties?: Schema | boolean;
  required?: string[];
}

export interface Notation {
  any: string;
  simple: Record<string, string>;
  literals(values: unknown[]): string;
  list(item: string): string;
  map(value: string): string;
  record(fields: { key: string; type: string; required: boolean }[]): string;
}

const PYTHON_WORDS: Record<string, string> = { true: "True", false: "False", null: "None" };
const json = (value: unknown) => JSON.stringify(value);

export const python: Notation = {
  any: "Any",
  simple: { string: "str", integer: "int", number: "float", boolean: "bool", null: "None" },
  literals: (values) => `Literal[${values.map((it) => PYTHON_WORDS[json(it)] ?? json(it)).join(", ")}]`,
  list: (item) => `list[${item}]`,
  map: (value) => `dict[str, ${value}]`,
  record: (fields) =>
    `{${fields.map(({ key, type, required }) => `${json(key)}: ${required ? type : `NotRequired[${type}]`}`).join(", ")}}`,
};

export const typescript: Notation = {
  any: "any",
  simple: { string: "string", integer: "number", number: "number", boolean: "boolean", null: "null" },
  literals: (values) => values.map(json).join(" | "),
  list: (item) => (item.includes(" | ") ? `(${item})[]` : `${item}[]`),
  map: (value) => `Record<string, ${value}>`,
  record(fields) {
    const name = (key: string) => (/^[a-z_$][\w$]*$/i.test(key) ? key : json(key));
    return `{ ${fields.map(({ key, type, required }) => `${name(key)}${required ? "" : "?"}: ${type}`).join(", ")} }`;
  },
};

/** Deeper types are shown as any, which also ends a schema that refers to itself. */
const MAX_DEPTH = 5;

/** Follows a `$ref` into `root`, or an `allOf` that only wraps one schema. */
export function resolve(schema: Schema | undefined, root: Schema): Schema {
  const { allOf, ...own } = schema ?? {};
  const { $ref, ...rest } = allOf?.length === 1 ? { ...allOf[0], ...own } : own;
  if (!$ref?.startsWith("#")) return rest;
  const steps = $ref.split("/").slice(1);
  const target = steps.reduce<unknown>((at, step) => (at as Record<string, unknown> | undefined)?.[step], root);
  return { ...(target as Schema), ...rest };
}

export function typeName(given: Schema | undefined, root: Schema, notation: Notation, depth = 0): string {
  if (depth > MAX_DEPTH) return notation.any;
  const schema = resolve(given, root);
  const inner = (part: Schema | undefined) => typeName(part, root, notation, depth + 1);
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return notation.literals(values);

  function named(type: string): string {
    if (type === "array") return notation.list(inner(schema.items));
    if (type !== "object") return notation.simple[type] ?? notation.any;
    const fields = fieldsOf(schema).map((field) => ({ ...field, type: inner(field.schema) }));
    return fields.length > 0 ? notation.record(fields) : notation.map(inner(Object(schema.additionalProperties)));
  }

  const choices = schema.properties ? undefined : (schema.anyOf ?? schema.oneOf);
  const names = choices?.map(inner) ?? [schema.type ?? (schema.properties ? "object" : [])].flat().map(named);
  return [...new Set(names)].join(" | ") || notation.any;
}

export function fieldsOf({ properties = {}, required }: Schema): { key: string; schema: Schema; required: boolean }[] {
  const isRequired = (key: string) => Array.isArray(required) && required.includes(key);
  return Object.entries(properties).map(([key, schema]) => ({ key, schema, required: isRequired(key) }));
}
