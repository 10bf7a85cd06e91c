import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";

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

/** A turn as each API sends it, by the end of the request's path. */
const replies = {
  "/chat/completions": (turn) => ({
    choices: [{ index: 0, message: chatMessage(turn), finish_reason: turn.calls ? "tool_calls" : "stop" }],
  }),
  "/responses": ({ text, calls = [] }) => ({
    object: "response",
    output: [
      { type: "reasoning", id: "rs_1", summary: [] },
      ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
      ...calls.map((it) => ({
        type: "function_call",
        id: "fc_1",
        call_id: it.id,
        name: it.name,
        arguments: argumentsOf(it),
      })),
    ],
  }),
  "/messages": ({ text = "Let me see.", calls = [] }) => ({
    role: "assistant",
    content: [
      { type: "text", text },
      ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
    ],
  }),
  ":generateContent": ({ text, calls }) => {
    const parts = calls?.map(({ name, args }) => ({ functionCall: { name, args } })) ?? [{ text }];
    return { candidates: [{ content: { role: "model", parts } }] };
  },
};

/**
 * A scripted model on loopback, for one test. It answers each request with the next turn, `{ text }` or
 * `{ calls: [{ name, args }] }`, in the form of the API that was asked. `requests` has the bodies.
 */
export async function serveModel(turns) {
  const requests = [];
  const server = await serveStatic({}, (request, response) => {
    json(request).then((body) => {
      const scripted = turns[requests.push(body) - 1];
      if (!scripted) return response.writeHead(400).end('{"error": {"message": "The script is over"}}');
      const turn = { ...scripted, calls: scripted.calls?.map((it) => ({ id: `call_${crypto.randomUUID()}`, ...it })) };
      const reply = Object.entries(replies).find(([end]) => request.url.endsWith(end))[1](turn);
      if (!body.stream)
        return response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(reply));
      const [{ message: delta, ...choice }] = reply.choices;
      response.writeHead(200, { "Content-Type": "text/event-stream" });
      response.end(`data: ${JSON.stringify({ choices: [{ ...choice, delta }] })}\n\ndata: [DONE]\n\n`);
    });
    return true;
  });
  onTestFinished(() => server.close());
  return { url: server.origin, requests };
}

/** Where each API wants a tool's picture, as base64, in the request that follows the call. */
export const pictureIn = {
  "openai-chat": ({ messages }) => messages.at(-1).content[1].image_url.url.split(",")[1],
  "openai-responses": ({ input }) => input.at(-1).output[1].image_url.split(",")[1],
  anthropic: ({ messages }) => messages.at(-1).content.at(-1).content[1].source.data,
  gemini: ({ contents }) => contents.at(-1).parts.at(-1).inlineData.data,
  "ai-sdk": (body) => pictureIn["openai-chat"](body),
};
