import * as z from "zod/mini";
import { asyncDispose, warnOnFailure } from "../async/dispose.js";
import { notify } from "../async/emitter.js";
import type { Guard } from "../async/guard.js";
import { packagesSchema, readContextOptions } from "../context/options.js";
import { languages } from "../languages.js";
import { markFresh } from "../outputs/provenance.js";
import type { Context, ContextOptions, RunOptions } from "../protocol/api.js";
import { askForInput, readMessage, topicSchema } from "../protocol/arguments.js";
import { SandboxError } from "../protocol/errors.js";
import type { Question } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import { functionSchema, signalSchema, validate } from "../protocol/validate.js";
import type { Command } from "../routing/commands.js";
import type { Found } from "../routing/directory.js";
import type { Callbacks } from "../routing/router.js";
import type { Core } from "./core.js";
import { filesHandle } from "./files-handle.js";
import { readCode, readRunOptions } from "./options.js";

type Functions = ContextOptions["functions"];

const installOptionsSchema = z.optional(z.object({ signal: z.optional(signalSchema) }));

/** `created` says that this handle made the context, and so stops it when disposed of. */
export function contextHandle(
  core: Core,
  guard: Guard,
  { record: { id, workspace, network }, created }: Found,
  functions: Functions,
): Context {
  const { router, directory } = core;
  const send = <C extends Command>(command: C, callbacks?: Callbacks) => router.send(id, command, callbacks);
  const fresh = (output: Output | OutputEdit) => markFresh(output, network === "*");
  const stop = () => guard(() => send({ type: "stop" }));
  return {
    id,
    files: filesHandle(core.workspaces, guard, workspace),
    info: () => guard(() => directory.info(id)),
    run: (code, options) =>
      guard(async () => {
        const { signal, onInput, onOutput, folder, ...settings } = readRunOptions(options);
        const task = { kind: "cell", code: readCode(code), folder } as const;
        const callbacks: Callbacks = {
          signal,
          onOutput: onOutput && ((output) => notify(onOutput, fresh(output))),
          ask: (question) => answer(question, onInput, functions),
        };
        const { result } = await send(
          { type: "run", task, ...settings, interactive: onInput !== undefined },
          callbacks,
        );
        result.outputs.forEach(fresh);
        return result;
      }),
    interrupt: () => guard(async () => void (await send({ type: "interrupt" }))),
    restart: () => guard(() => send({ type: "restart" })),
    checkpoint: () => guard(() => send({ type: "checkpoint" })),
    fork: (options = {}) =>
      guard(async () => {
        const copy = await send({ type: "copy" });
        const parent = { ...copy.record, functions, temporary: copy.record.tabId !== undefined };
        const settings = readContextOptions(options, core.settings, parent);
        if (settings.language !== parent.language) {
          throw new SandboxError(
            "INVALID_LANGUAGE",
            `language: a fork of this context is ${languages[parent.language].label} too`,
          );
        }
        return contextHandle(core, guard, await directory.fork(copy, settings), settings.functions);
      }),
    install: (requirements, options) =>
      guard(async () => {
        const task = {
          kind: "install" as const,
          wheels: [],
          requirements: validate(packagesSchema, requirements, "requirements"),
        };
        const signal = validate(installOptionsSchema, options, "options")?.signal;
        const { error } = (await send({ type: "run", task }, { signal })).result;
        if (error)
          throw new SandboxError(
            "PACKAGE_UNAVAILABLE",
            signal?.aborted ? "The install was interrupted" : error.message,
          );
      }),
    complete: (code, cursor) =>
      guard(() => {
        validate(z.int().check(z.gte(0), z.lte(readCode(code).length)), cursor, "cursor");
        return send({ type: "complete", code, cursor });
      }),
    variables: () => guard(() => send({ type: "variables" })),
    send: (topic, data, buffers) => guard(() => send({ type: "send", message: readMessage(topic, data, buffers) })),
    on(topic, listener) {
      validate(topicSchema, topic, "topic");
      validate(functionSchema(), listener, "listener");
      return core.bus.on("message", ({ contextId, message }) => {
        if (contextId === id && message.topic === topic) listener(JSON.parse(message.json), [...message.buffers]);
      });
    },
    stop,
    [asyncDispose]: async () => (created ? warnOnFailure(stop()) : undefined),
  };
}

async function answer(
  question: Question,
  onInput: RunOptions["onInput"],
  functions: Functions = {},
): Promise<string | null> {
  if (question.kind === "input") return askForInput(onInput, question);
  const { name, argsJson } = question;
  const target = Object.hasOwn(functions, name) ? functions[name] : undefined;
  if (!target) {
    const known = Object.keys(functions).join(", ") || "none";
    throw new Error(`The page gave this context no function named ${JSON.stringify(name)}. It gave: ${known}`);
  }
  return withinLimit(JSON.stringify(await target(JSON.parse(withinLimit(argsJson)))) ?? "null");
}

function withinLimit(json: string): string {
  if (json.length <= limits.jsonChars) return json;
  throw new SandboxError("LIMIT_EXCEEDED", `A call carries at most ${limits.jsonChars / 2 ** 20} MB of JSON each way`);
}
