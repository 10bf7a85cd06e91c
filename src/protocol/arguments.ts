// How the page's arguments are read and used, which is the same for its own handles and for the remote client.

import * as z from "zod/mini";
import type { RunOptions, SandboxEvents } from "./api.js";
import { type Message, sizeOf } from "./channel.js";
import { messageOf, SandboxError } from "./errors.js";
import { limits } from "./limits.js";
import { validate } from "./validate.js";

export const DEFAULT_WORKSPACE = "default";

/** Counted in code points, so that a name in any script gets the same room. */
export const nameSchema = z.string().check(
  z.refine(
    (name) => name.trim() !== "" && name.length <= 2 * limits.nameChars && [...name].length <= limits.nameChars,
    {
      error: `expected non-blank text of at most ${limits.nameChars} characters`,
      params: { limit: limits.nameChars },
    },
  ),
);
export const workspaceSchema = nameSchema.check(z.refine((name) => !name.includes("\0"), "expected no NUL character"));
export const sandboxNameSchema = z.string().check(z.minLength(1));
export const topicSchema = z.string().check(z.maxLength(limits.nameChars));
export const eventSchema = z.enum([
  "context",
  "run",
  "output",
  "files",
  "conflict",
  "progress",
  "session",
  "sessionUpdate",
  "alert",
  "eviction",
  "archive",
  "folder",
] satisfies (keyof SandboxEvents)[]);

const buffersSchema = z.array(
  // By tag, since `instanceof` fails for an array from another frame.
  z.custom<Uint8Array>((it) => Object.prototype.toString.call(it) === "[object Uint8Array]", "expected a Uint8Array"),
);

/** The message holds the data and the bytes as they are now, whatever the caller goes on to do with them. */
export function readMessage(topic: unknown, data: unknown = null, buffers: unknown = []): Message {
  const message = {
    topic: validate(topicSchema, topic, "topic"),
    json: toJson(data),
    buffers: validate(z.object({ buffers: buffersSchema }), { buffers }, "buffers").buffers,
  };
  if (sizeOf(message) > limits.messageBytes) {
    const limit = `${limits.messageBytes / 2 ** 20} MB`;
    throw new SandboxError(
      "LIMIT_EXCEEDED",
      `The message is over the limit of ${limit}. Put the data in a file instead.`,
    );
  }
  return { ...message, buffers: message.buffers.map((it) => new Uint8Array(it)) };
}

/** `details` is left out unless it is needed, since `onInput: prompt` would show it as the default answer. */
export async function askForInput(
  onInput: RunOptions["onInput"],
  { prompt, secret }: { prompt: string; secret?: boolean },
): Promise<string | null> {
  const line = await (secret ? onInput?.(prompt, { secret }) : onInput?.(prompt));
  return line === null || line === undefined ? null : String(line);
}

function toJson(data: unknown): string {
  try {
    const json = JSON.stringify(data) as string | undefined;
    if (json === undefined) throw new Error(`it is a ${typeof data}`);
    return json;
  } catch (cause) {
    throw new SandboxError("INVALID_PARAMS", `data: expected JSON (${messageOf(cause)})`, { cause });
  }
}
