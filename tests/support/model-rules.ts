// What the providers' services refuse, as their documentation and their users' reports give it. Each rule returns the
// faults of a request. They cover tools, their results and pictures, and nothing else.

import { isDeepStrictEqual } from "node:util";
import { toStrictJsonSchema } from "openai/lib/transform";

const unless = (holds, fault) => (holds ? [] : [fault]);
const partsOf = (content) => (Array.isArray(content) ? content : []);
const sameIds = (a, b) => isDeepStrictEqual(a.toSorted(), b.toSorted());

/** The limit on a description is Azure's. */
function openaiFunction({ name, description = "", parameters, strict }) {
  return [
    ...unless(/^[\w-]{1,64}$/.test(name), `${name}: not a valid name`),
    ...unless(description.length <= 1024, `${name}: the description has ${description.length} characters of 1024`),
    ...unless(!strict || isStrict(parameters), `${name}: not a schema of strict mode`),
  ];
}

function isStrict(schema) {
  try {
    return isDeepStrictEqual(toStrictJsonSchema(structuredClone(schema)), schema);
  } catch {
    return false;
  }
}

export function chatFaults({ tools = [], messages }) {
  const faults = tools.flatMap((tool) => openaiFunction(tool.function));
  let unanswered = [];
  for (const { role, content, tool_calls = [], tool_call_id } of [...messages, {}]) {
    if (role === "tool") {
      faults.push(...unless(unanswered.includes(tool_call_id), `No call has the id ${tool_call_id}`));
      const isText = partsOf(content).every(({ type }) => type === "text");
      faults.push(...unless(isText, "A tool message holds only text"));
      unanswered = unanswered.filter((id) => id !== tool_call_id);
    } else {
      faults.push(...unanswered.map((id) => `No tool message follows the call ${id}`));
      unanswered = tool_calls.map(({ id }) => id);
    }
  }
  return faults;
}

export function responsesFaults({ tools = [], input }) {
  const items = (wanted) => input.filter(({ type }) => type === wanted);
  const ids = (wanted) => items(wanted).map(({ call_id }) => call_id);
  return [
    ...tools.filter(({ type }) => type === "function").flatMap(openaiFunction),
    ...["function_call", "shell_call", "apply_patch_call"].flatMap((type) =>
      unless(sameIds(ids(type), ids(`${type}_output`)), `Each ${type} needs one output`),
    ),
    ...items("shell_call_output").flatMap(({ call_id, max_output_length = null }) => {
      const { action } = items("shell_call").find((it) => it.call_id === call_id) ?? {};
      return unless(max_output_length === action?.max_output_length, "max_output_length must be passed back");
    }),
  ];
}

/** Anthropic's own tools have a fixed name, and take no description or schema. */
const ANTHROPIC_TOOLS = { bash_20250124: "bash", text_editor_20250728: "str_replace_based_edit_tool" };

export function anthropicFaults({ tools = [], messages }) {
  const blocks = (message, wanted) => partsOf(message?.content).filter(({ type }) => type === wanted);
  const results = messages.flatMap((message) => blocks(message, "tool_result"));
  const pictures = results.flatMap((result) => blocks(result, "image")).map(({ source }) => source);
  const maxSide = pictures.length > 20 ? 2000 : 8000;
  return [
    ...messages.flatMap((message, index) => {
      const calls = blocks(messages[index - 1], "tool_use").map(({ id }) => id);
      const answered = partsOf(message.content).slice(0, calls.length);
      const ids = answered.map(({ tool_use_id }) => tool_use_id);
      return unless(sameIds(calls, ids), "A message must begin with the results of the calls before it");
    }),
    ...tools.flatMap(({ type, ...rest }) =>
      unless(!type || isDeepStrictEqual(rest, { name: ANTHROPIC_TOOLS[type] }), `Not a valid ${type}`),
    ),
    ...results
      .flatMap((it) => blocks(it, "text"))
      .flatMap(({ text }) => unless(text.trim(), "A text must not be blank")),
    ...results.flatMap((it) => unless(!it.is_error || blocks(it, "image").length === 0, "An error holds only text")),
    ...pictures.flatMap(({ media_type, data }) => {
      const bytes = Buffer.from(data, "base64");
      const isPng = bytes.toString("latin1", 1, 4) === "PNG";
      const side = isPng ? Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) : 0;
      return [
        ...unless(isPng === (media_type === "image/png"), `The picture is not ${media_type}`),
        ...unless(data.length <= 5 * 2 ** 20, "The picture exceeds 5 MB"),
        ...unless(side <= maxSide, `The picture exceeds ${maxSide} pixels`),
      ];
    }),
  ];
}

/** The path names the model. */
export function geminiFaults({ tools = [], contents }, path) {
  const isGemini2 = path.includes("/gemini-2");
  const declarations = tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations);
  return [
    ...declarations.flatMap(({ parameters }) => (parameters ? geminiSchema(parameters) : [])),
    ...contents.flatMap(({ parts }, index) => {
      const calls = contents[index - 1]?.parts.filter((it) => it.functionCall) ?? [];
      const responses = parts.flatMap((it) => it.functionResponse ?? []);
      if (calls.length + responses.length === 0) return [];
      const isNested = responses.some((it) => it.parts);
      return [
        ...unless(calls.length === responses.length, "There must be as many responses as calls"),
        ...unless(!isGemini2 || !isNested, "function_response.parts is not supported for this model"),
        ...unless(isGemini2 || parts.length === responses.length, "No other part may follow the responses"),
        ...unless(isGemini2 || calls[0]?.thoughtSignature, "The call lacks its thought_signature"),
      ];
    }),
  ];
}

function geminiSchema({ type, description: _, enum: __, required: ___, items, properties = {}, ...others }) {
  return [
    ...Object.keys(others).map((key) => `Unknown name "${key}" in a schema`),
    ...unless(/^(OBJECT|ARRAY|STRING|NUMBER|INTEGER|BOOLEAN)$/.test(type), `Invalid type ${type}`),
    ...unless(type !== "OBJECT" || Object.keys(properties).length > 0, "An OBJECT must have properties"),
    ...[...Object.values(properties), ...(items ? [items] : [])].flatMap(geminiSchema),
  ];
}
