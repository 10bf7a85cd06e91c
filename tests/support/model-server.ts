import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import { anthropicFaults, chatFaults, geminiFaults, responsesFaults } from "./model-rules.js";

const argumentsOf = ({ args }) => (typeof args === "string" ? args : JSON.stringify(args));

function chatMessage({ text = null, calls }) {
  const tool_calls = calls?.map((call, index) => ({
    index,
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: argumentsOf(call) },
  }));
  return { role: "assistant", content: text, tool_calls };
}

/** Where the request has OpenAI's own tools, a call of bash becomes its `action`, and one of edit its `operation`. */
function responsesCall(call, tools) {
  const { id: call_id, name, args, operation, action = { commands: [args?.command] } } = call;
  const has = (wanted) => tools.some(({ type }) => type === wanted);
  const item = { id: "item_1", call_id, status: "completed" };
  if (name === "edit" && has("apply_patch")) return { ...item, type: "apply_patch_call", operation };
  if (name !== "bash" || !has("shell")) return { ...item, type: "function_call", name, arguments: argumentsOf(call) };
  const limits = { timeout_ms: null, max_output_length: 4096 };
  return { ...item, type: "shell_call", environment: null, action: { ...limits, ...action } };
}

/** A turn as each API sends it, by the end of the request's path. */
const replies = {
  "/chat/completions": (turn) => ({
    choices: [{ index: 0, message: chatMessage(turn), finish_reason: turn.calls ? "tool_calls" : "stop" }],
  }),
  "/responses": ({ text, calls = [] }, { tools }) => ({
    object: "response",
    output: [
      { type: "reasoning", id: "rs_1", summary: [] },
      ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
      ...calls.map((call) => responsesCall(call, tools)),
    ],
  }),
  "/messages": ({ text = "Let me see.", calls = [] }, { tools }) => {
    const editor = tools.find(({ type }) => type?.startsWith("text_editor"))?.name ?? "edit";
    const uses = calls.map(({ id, name, args }) => ({
      type: "tool_use",
      id,
      name: name === "edit" ? editor : name,
      input: args,
    }));
    return { role: "assistant", content: [{ type: "text", text }, ...uses] };
  },
  ":generateContent": ({ text, calls }) => {
    const parts = calls?.map(({ name, args }) => ({ functionCall: { name, args } })) ?? [{ text }];
    if (calls) parts[0].thoughtSignature = "c2lnbmVk";
    return { candidates: [{ content: { role: "model", parts } }] };
  },
};

const rules = {
  "/chat/completions": chatFaults,
  "/responses": responsesFaults,
  "/messages": anthropicFaults,
  ":generateContent": geminiFaults,
};

/**
 * A scripted model on loopback, for one test. It answers each request with the next turn, `{ text }` or
 * `{ calls: [{ name, args }] }`, in the form of the API that was asked, and refuses what that API does. `requests` has
 * the bodies. A streamed turn stops short if it has `cut`: a function that is given the response to end.
 */
export async function serveModel(turns) {
  const requests = [];
  const server = await serveStatic({}, (request, response) => {
    const refuse = (message) => response.writeHead(400).end(JSON.stringify({ error: { message } }));
    json(request).then((body) => {
      const api = Object.keys(replies).find((end) => request.url.endsWith(end));
      const faults = rules[api](body, request.url);
      if (faults.length > 0) return refuse(faults.join("; "));
      const scripted = turns[requests.push(body) - 1];
      if (!scripted) return refuse("The script is over");
      const turn = { ...scripted, calls: scripted.calls?.map((it) => ({ id: `call_${crypto.randomUUID()}`, ...it })) };
      const reply = replies[api](turn, body);
      if (!body.stream)
        return response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(reply));
      const [{ message: delta, finish_reason }] = reply.choices;
      const event = (choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`;
      response.writeHead(200, { "Content-Type": "text/event-stream" }).write(event({ delta }));
      if (turn.cut) return turn.cut(response);
      response.end(`${event({ delta: {}, finish_reason: turn.finish ?? finish_reason })}data: [DONE]\n\n`);
    });
    return true;
  });
  onTestFinished(() => server.close());
  return { url: server.origin, requests };
}

const inUserMessage = ({ messages }) => messages.at(-1).content[1].image_url.url.split(",")[1];

/** For each loop: where a tool's picture is, as base64, in the request that follows the call, and its longest side. */
export const pictures = {
  "openai-chat": { side: 2048, in: inUserMessage },
  "openai-responses": { side: 2048, in: ({ input }) => input.at(-1).output[1].image_url.split(",")[1] },
  anthropic: { side: 1568, in: ({ messages }) => messages.at(-1).content.at(-1).content[1].source.data },
  gemini: { side: 3072, in: ({ contents }) => contents.at(-1).parts.at(-1).functionResponse.parts[0].inlineData.data },
  "gemini-2": { side: 3072, in: ({ contents }) => contents.at(-1).parts.at(-1).inlineData.data },
  "ai-sdk-6": { side: 1568, in: inUserMessage },
  "ai-sdk-7": { side: 1568, in: inUserMessage },
};

/** All that a request tells the model of its latest calls, as one text. */
export function latestResults({ messages, input, contents }) {
  const turns = messages ?? input ?? contents;
  const isModels = ({ role, type }) => ["assistant", "model"].includes(role) || type?.endsWith("_call");
  const textsIn = (value) => {
    if (typeof value !== "string")
      return typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : [`${value}`];
    return value.startsWith('{"') ? textsIn(JSON.parse(value)) : [value];
  };
  return textsIn(turns.slice(turns.findLastIndex(isModels) + 1)).join("\n");
}
