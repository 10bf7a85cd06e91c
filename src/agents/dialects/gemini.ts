import { mapValues, type Portable, portable } from "../schemas.js";
import type { Spelling } from "./dialect.js";

type FunctionCall = { id?: string; name?: string; args?: unknown };
type Part =
  | { functionResponse: { id?: string; name: string; response: Record<string, unknown> } }
  | { inlineData: { mimeType: string; data: string } };

export const gemini: Spelling<
  FunctionCall & { functionCall?: FunctionCall },
  { functionDeclarations: { name: string; description: string; parameters?: object }[] },
  { role: "user"; parts: Part[] }
> = {
  maxSide: 3072,
  define: (tools) => [
    {
      functionDeclarations: tools.map(({ name, description, inputSchema }) => {
        const schema = portable(inputSchema);
        // The API refuses an object with no properties.
        const takesArguments = Object.keys(schema.properties ?? {}).length > 0;
        return { name, description, ...(takesArguments && { parameters: inOpenApi(schema) }) };
      }),
    },
  ],
  /** Takes an entry of `response.functionCalls`, or a part of the candidate's content. */
  read(item) {
    const { id, name, args } = item.functionCall ?? item;
    return name === undefined ? undefined : { id, name, input: args };
  },
  write(answers) {
    const responses = answers.map(({ call: { id, name }, data }) => ({
      functionResponse: { ...(id && { id }), name, response: "error" in data ? data : { output: data } },
    }));
    // Every model takes pictures beside the responses. Only the newest take them within.
    const pictures = answers.flatMap((it) => it.pictures);
    const images = pictures.map(({ mime_type, data }) => ({ inlineData: { mimeType: mime_type, data } }));
    return [{ role: "user", parts: [...responses, ...images] }];
  },
};

function inOpenApi({ type, items, properties, ...rest }: Portable): object {
  return {
    ...rest,
    type: type.toUpperCase(),
    ...(items && { items: inOpenApi(items) }),
    ...(properties && { properties: mapValues(properties, inOpenApi) }),
  };
}
