// OpenAI's strict mode and Gemini each take a small part of JSON Schema. The sandbox checks what is dropped here.

/** A schema with only the keywords that every provider takes. It has no object whose keys are free. */
export type Portable = {
  type: string;
  description?: string;
  enum?: string[];
  items?: Portable;
  properties?: Record<string, Portable>;
  required?: string[];
};

/** An object with free keys becomes a string of JSON, which `decodeArguments` reads back. */
export function portable(schema: object): Portable {
  const { type, description, enum: choices, items, properties, required = [] } = schema as Portable;
  if (type === "object" && !properties) {
    return { type: "string", description: `${description ?? ""} An object, as JSON text.`.trim() };
  }
  return {
    type,
    ...(description && { description }),
    ...(choices && { enum: choices }),
    ...(items && { items: portable(items) }),
    ...(properties && { properties: mapValues(properties, portable), required }),
  };
}

/** Strict mode wants every key in `required`, so an optional one takes null instead. */
export function strict({ items, properties, required, ...rest }: Portable): Record<string, unknown> {
  const field = (schema: Portable, key: string) => {
    if (required?.includes(key)) return strict(schema);
    return { ...strict(schema), type: [schema.type, "null"], ...(schema.enum && { enum: [...schema.enum, null] }) };
  };
  return {
    ...rest,
    ...(items && { items: strict(items) }),
    ...(properties && {
      properties: mapValues(properties, field),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
}

/** Parses each string that stands where the tool's own schema has an object, the arguments as a whole included. */
export function decodeArguments(schema: object, value: unknown, name = "arguments"): unknown {
  const { type, items, properties } = schema as Portable;
  if (items && Array.isArray(value)) return value.map((item) => decodeArguments(items, item, name));
  if (type !== "object") return value;
  const parsed = typeof value === "string" ? parse(value, name) : value;
  if (!properties || typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) return parsed;
  return mapValues(parsed as Record<string, unknown>, (field, key) =>
    Object.hasOwn(properties, key) ? decodeArguments(properties[key] as Portable, field, key) : field,
  );
}

function parse(text: string, name: string): unknown {
  try {
    return text.trim() === "" ? undefined : JSON.parse(text);
  } catch (error) {
    throw new Error(
      `${name}: not valid JSON (${(error as Error).message}). Nothing was run. Send the call again as one whole JSON ` +
        "object. If it was cut off for its length, split the work into shorter calls.",
    );
  }
}

export function mapValues<T, U>(object: Record<string, T>, change: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
