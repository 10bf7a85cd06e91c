import { asyncDispose, warnOnFailure } from "../async/dispose.js";
import { notify } from "../async/emitter.js";
import { ignore } from "../async/signals.js";
import { attachSchema } from "../context/options.js";
import { abortingCalls } from "../functions/grants.js";
import type { Offer } from "../functions/offer.js";
import { profileOf } from "../functions/profile.js";
import { markFresh } from "../outputs/provenance.js";
import type { Context, ContextInfo, ContextOptions, RunOptions, RunResult } from "../protocol/api.js";
import { askForInput, readMessage, topicSchema } from "../protocol/arguments.js";
import type { FunctionCall } from "../protocol/functions.js";
import type { Output } from "../protocol/outputs.js";
import { functionSchema, validate } from "../protocol/validate.js";
import { type Address, forward, type Remote, send, subscribe } from "./calls.js";
import type { Connection } from "./connection.js";
import { methods, questionSchema } from "./messages.js";

type Functions = ContextOptions["functions"];

let lastHandle = 0;

/** A handle still answers after its context has stopped, so the embed keeps its twin for as long as ours lives. */
const abandoned = new FinalizationRegistry<{ connection: Connection; handle: number }>(({ connection, handle }) => {
  connection.call({ to: "release", handle }).catch(ignore);
});

/** Asks the embed for a new handle. The rules of disposal stay with its twin there, which knows if it made the context. */
export async function remoteContext(
  remote: Remote,
  address: Address<"args" | "newHandle">,
  leadingArgs: unknown[],
  options: { functions?: Functions } | undefined,
): Promise<Context> {
  const { connection, guard, urls, grants } = remote;
  // Every method holds this, so a method that was taken off its object keeps the twin alive too.
  const twin = { handle: ++lastHandle };
  const functions = { ...options?.functions };
  // Options that are malformed go as they are, for the embed to refuse.
  const offered = attachSchema.safeParse(options).success ? grants.offer(functions) : undefined;
  const offer = offered instanceof Promise ? await offered : offered;
  const args = [...leadingArgs, offer ? { ...options, functions: offer.standIns } : options];
  const id: string = await send(remote, { ...address, newHandle: twin.handle }, args);
  abandoned.register(twin, { connection, ...twin });
  grants.remember(id, options?.functions);
  const info: ContextInfo = await send(remote, { to: "context", method: "info", ...twin }, []);
  return {
    id,
    profile: profileOf(info, remote.settings, offer),
    files: forward(methods.files, (method, args) => send(remote, { to: "contextFiles", method, ...twin }, args)),
    ...forward(methods.context, (method, args) => send(remote, { to: "context", method, ...twin }, args)),
    async run(code, options) {
      const result = await abortingCalls<RunResult>((signal) =>
        send(remote, { to: "run", ...twin }, [code, options], {
          note: (it) =>
            typeof it === "number" ? notify(options?.onStart, it) : notify(options?.onOutput, markFresh(it as Output)),
          ask: (question) => answer(question, options?.onInput, offer, { signal, contextId: id }),
        }),
      );
      for (const output of result.outputs) markFresh(output);
      return result;
    },
    exec: (command, options) =>
      send(remote, { to: "exec", ...twin }, [command, options], {
        note: (output) => notify(options?.onOutput, output as never),
        ask: () => askForInput(options?.onInput, { prompt: "" }),
      }),
    send: (topic, data, buffers) =>
      guard(() => connection.call({ to: "send", ...twin, ...readMessage(topic, data, buffers) })),
    on(topic, listener) {
      validate(topicSchema, topic, "topic");
      validate(functionSchema(), listener, "listener");
      const onNote = ([data, buffers]: Parameters<typeof listener>) => listener(data, buffers);
      return subscribe(connection, { to: "hear", ...twin, topic }, onNote);
    },
    fork(options = {}) {
      // Named again, so that the fork's own runs answer for the functions that it inherits.
      const inherits =
        typeof options === "object" && options && !Array.isArray(options) && options.functions === undefined;
      const given = inherits ? { ...options, functions } : options;
      return remoteContext(remote, { to: "fork", ...twin }, [], urls.offer(given));
    },
    [asyncDispose]: () => warnOnFailure(guard(() => connection.call({ to: "dispose", ...twin }))),
  };
}

async function answer(
  given: unknown,
  onInput: RunOptions["onInput"],
  offer: Offer | undefined,
  call: FunctionCall,
): Promise<unknown> {
  const question = validate(questionSchema, given, "question");
  if (question.kind === "input") return askForInput(onInput, question);
  return JSON.stringify(await offer?.call(question.name, question.value, call));
}
