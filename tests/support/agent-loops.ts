// A whole agent loop for each SDK. `npm run typecheck` holds this file, and so the toolkit, to the SDKs' own types.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { createOpenAICompatible as createOpenAICompatible3 } from "@ai-sdk/openai-compatible-3";
import Anthropic from "@anthropic-ai/sdk";
import { type Content, GoogleGenAI } from "@google/genai";
import { generateText, stepCountIs, streamText, wrapLanguageModel } from "ai";
import * as ai7 from "ai-7";
import OpenAI from "openai";
import { picturesAsUserMessages, type Toolkit, uniqueCallIds } from "sandtab/agents";

const [apiKey, model] = ["unused", "scripted"];

/** Each gives the model's last words. `baseURL` is that of a loopback server. */
export const loops: Record<string, (kit: Toolkit, baseURL: string, prompt: string) => Promise<unknown>> = {
  async "openai-chat"(kit, baseURL, prompt) {
    const { chat } = new OpenAI({ apiKey, baseURL });
    const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: prompt }];
    for (;;) {
      const { choices } = await chat.completions.create({ model, messages, tools: kit.definitions("openai-chat") });
      const message = choices[0]?.message;
      if (!message?.tool_calls) return message?.content;
      messages.push(message, ...(await kit.answer("openai-chat", message.tool_calls)));
    }
  },

  async "openai-responses"(kit, baseURL, prompt) {
    const { responses } = new OpenAI({ apiKey, baseURL });
    const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: prompt }];
    for (;;) {
      const response = await responses.create({ model, input, tools: kit.definitions("openai-responses") });
      const results = await kit.answer("openai-responses", response.output);
      if (results.length === 0) return response.output_text;
      input.push(...(response.output as OpenAI.Responses.ResponseInput), ...results);
    }
  },

  async anthropic(kit, baseURL, prompt) {
    const client = new Anthropic({ apiKey, baseURL });
    const messages: Anthropic.MessageParam[] = [{ role: "user", content: prompt }];
    for (;;) {
      const tools = kit.definitions("anthropic");
      const { content } = await client.messages.create({ model, max_tokens: 1000, messages, tools });
      const results = await kit.answer("anthropic", content);
      if (results.length === 0) return content.find((block) => block.type === "text")?.text;
      messages.push({ role: "assistant", content }, ...results);
    }
  },

  gemini: (...args) => geminiLoop("gemini", "gemini-3-scripted", ...args),

  "gemini-2": (...args) => geminiLoop("gemini-2", "gemini-2.5-scripted", ...args),

  async "ai-sdk-6"(kit, baseURL, prompt) {
    const { text } = await generateText({
      model: createOpenAICompatible({ name: model, baseURL })(model),
      prompt,
      tools: kit.aiSdk(),
      stopWhen: stepCountIs(20),
      prepareStep: ({ messages }) => ({ messages: picturesAsUserMessages(messages) }),
    });
    return text;
  },

  async "ai-sdk-7"(kit, baseURL, prompt) {
    const { text } = await ai7.generateText({
      model: createOpenAICompatible3({ name: model, baseURL })(model),
      prompt,
      tools: kit.aiSdk(),
      stopWhen: ai7.isStepCount(20),
      prepareStep: ({ messages }) => ({ messages: picturesAsUserMessages(messages) }),
    });
    return text;
  },
};

/** Each gives the ids of the calls, as a chat's page would get them. */
export const streamedCallIds: Record<string, (kit: Toolkit, baseURL: string) => Promise<string[]>> = {
  async "ai-sdk-6"(kit, baseURL) {
    const given = createOpenAICompatible({ name: model, baseURL })(model);
    const wrapped = wrapLanguageModel({ model: given, middleware: uniqueCallIds });
    const { steps } = streamText({ model: wrapped, prompt: "Go", tools: kit.aiSdk(), stopWhen: stepCountIs(10) });
    return (await steps).flatMap((step) => step.toolCalls.map((it) => it.toolCallId));
  },

  async "ai-sdk-7"(kit, baseURL) {
    const given = createOpenAICompatible3({ name: model, baseURL })(model);
    const wrapped = ai7.wrapLanguageModel({ model: given, middleware: uniqueCallIds });
    const stopWhen = ai7.isStepCount(10);
    const { steps } = ai7.streamText({ model: wrapped, prompt: "Go", tools: kit.aiSdk(), stopWhen });
    return (await steps).flatMap((step) => step.toolCalls.map((it) => it.toolCallId));
  },
};

async function geminiLoop(dialect: "gemini" | "gemini-2", model: string, kit: Toolkit, baseUrl: string, text: string) {
  const { models } = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl } });
  const contents: Content[] = [{ role: "user", parts: [{ text }] }];
  for (;;) {
    const response = await models.generateContent({ model, contents, config: { tools: kit.definitions(dialect) } });
    if (!response.functionCalls) return response.text;
    contents.push(response.candidates?.[0]?.content ?? {}, ...(await kit.answer(dialect, response.functionCalls)));
  }
}
