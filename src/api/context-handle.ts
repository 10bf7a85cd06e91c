import * as z from "zod/mini";
import { asyncDispose, warnOnFailure } from "../async/dispose.js";
import { notify } from "../async/emitter.js";
import type { Guard } from "../async/guard.js";
import { packagesSchema, readContextOptions } from "../context/options.js";
import { abortingCalls, type Grants } from "../functions/grants.js";
import type { Offer } from "../functions/offer.js";
import { profileOf } from "../functions/profile.js";
import { narrow } from "../isolation/network.js";
import { languages } from "../languages.js";
import { markFresh } from "../outputs/provenance.js";
import type { Context, ContextOptions, RunOptions } from "../protocol/api.js";
import { askForInput, readMessage, topicSchema } from "../protocol/arguments.js";
import { SandboxError } from "../protocol/errors.js";
import type { FunctionCall } from "../protocol/functions.js";
import type { Question } from "../protocol/kernel.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import { functionSchema, signalSchema, validate } from "../protocol/validate.js";
import type { Command } from "../routing/commands.js";
import type { Found } from "../routing/directory.js";
import type { Callbacks } from "../routing/router.js";
import type { Core } from "./core.js";
import { exec } from "./exec.js";
import { filesHandle } from "./files-handle.js";
import { readCode, readRunOptions } from "./options.js";

type Functions = ContextOptions["functions"];

const installOptionsSchema = z.optional(z.object({ signal: z.optional(signalSchema) }));

const interruptOptionsSchema = z.optional(z.strictObject({ background: z.optional(z.boolean()) }));
const undoOptionsSchema = z.optional(z.strictObject({ executionCount: z.optional(z.int().check(z.positive())) }));

/** What the handles of one sandbox object share. */
export interface Shared {
  core: Core;
  guard: Guard;
  grants: Grants;
}

/** `find` is called once the functions have been checked, so that bad ones leave no context behind. */
export async function contextHandle(
  shared: Shared,
  functions: Functions,
  find: () => Promise<Found>,
): Promise<Context> {
  const { core, guard, grants } = shared;
  const offer = await grants.offer(functions);
  // `created` says that this handle made the context, and so stops it when disposed of.
  const { record, created } = await find();
  const { id } = record;
  const network = narrow(record.network, core.settings.maxNetwork);
  grants.remember(id, functions);
  const { router, directory } = core;
  const send = <C extends Command>(command: C, callbacks?: Callbacks) => router.send(id, command, callbacks);
  const fresh = (output: Output | OutputEdit) => markFresh(output, record.network === "*");
  const stop = () => guard(() => send({ type: "stop" }).then(() => grants.forget(id)));
  return {
    id,
    files: filesHandle(core.workspaces, guard, () => core.moves.workspaceOf(record), id),
    profile: profileOf({ ...record, network }, core.settings, offer),
    info: () => guard(() => directory.info(id)),
    run: (code, options) =>
      guard(() =>
        abortingCalls(async (calls) => {
          const { signal, onInput, onStart, onOutput, folder, script, steps, trackNames, untilIdle, ...settings } =
            readRunOptions(options);
          const waitMs = untilIdle ? (settings.timeoutMs ?? record.timeoutMs) : undefined;
          const task = {
            kind: "cell",
            code: readCode(code),
            folder,
            script,
            steps,
            trackNames,
            catalog: offer?.catalog,
            waitMs,
          } as const;
          const callbacks: Callbacks = {
            signal,
            onStart: (executionCount) => notify(onStart, executionCount),
            onOutput: onOutput && ((output) => notify(onOutput, fresh(output))),
            ask: (question) => answer(question, onInput, offer, { signal: calls, contextId: id }),
          };
          const { result } = await send(
            { type: "run", task, ...settings, interactive: onInput !== undefined },
            callbacks,
          );
          result.outputs.forEach(fresh);
          return result;
        }),
      ),
    exec: (command, options) =>
      guard(() => exec((order, callbacks) => send({ type: "run", ...order }, callbacks), command, options)),
    interrupt: (options) =>
      guard(
        async () => void (await send({ type: "interrupt", ...validate(interruptOptionsSchema, options, "options") })),
      ),
    restart: () => guard(() => send({ type: "restart" })),
    undo: (options) => guard(() => send({ type: "undo", ...validate(undoOptionsSchema, options, "options") })),
    separateFiles: () => guard(() => core.moves.separate(record)),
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
        return contextHandle(shared, settings.functions, () => directory.fork(copy, settings));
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
    help: (expression) =>
      guard(() =>
        send({ type: "help", expression: validate(z.string().check(z.maxLength(1000)), expression, "expression") }),
      ),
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
  offer: Offer | undefined,
  call: FunctionCall,
): Promise<string | null> {
  if (question.kind === "input") return askForInput(onInput, question);
  if (offer) return offer.answer(question.name, question.argsJson, call);
  throw new Error(`The page gave this context no function named ${JSON.stringify(question.name)}. It gave: none`);
}
