// What a page and embed.html say to each other. After the greeting, it all travels as calls over a Link.

import * as z from "zod/mini";
import { packedSchema } from "./stand-ins.js";

/** Raised whenever a client and an embed from before and after a change could misread each other. */
export const PROTOCOL_VERSION = 1;

/** Posted to the embed's window with a port, and answered on that port with the embed's own. */
export const greetingSchema = z.object({ sandtab: z.number() });
export const greeting: z.infer<typeof greetingSchema> = { sandtab: PROTOCOL_VERSION };

/** Nothing else can be reached from outside. */
export const methods = {
  sandbox: ["listContexts", "deleteWorkspace", "prefetch", "health", "close"],
  sessions: ["start", "resume", "cancel", "delete", "get", "list", "invalidateCache"],
  archive: ["list", "read", "keep", "discard", "restore", "remove", "move"],
  files: ["write", "read", "readText", "readBlob", "list", "makeFolder", "move", "remove"],
  context: [
    "info",
    "interrupt",
    "restart",
    "undo",
    "checkpoint",
    "install",
    "complete",
    "help",
    "variables",
    "separateFiles",
    "stop",
  ],
} as const;

/** The client numbers its Context handles. Each stands for one handle in the embed, with the same rules. */
const handle = z.number();
/** A packed array. The sandbox checks what is in it. */
const args = packedSchema;

export const requestSchema = z.discriminatedUnion("to", [
  z.object({ to: z.enum(["open", "delete"]), args }),
  z.object({ to: z.literal("sandbox"), method: z.enum(methods.sandbox), args }),
  z.object({ to: z.literal("sessions"), method: z.enum(methods.sessions), args }),
  z.object({ to: z.literal("archive"), method: z.enum(methods.archive), args }),
  z.object({ to: z.literal("files"), method: z.enum(methods.files), workspace: z.optional(z.string()), args }),
  z.object({ to: z.literal("contextFiles"), method: z.enum(methods.files), handle, args }),
  z.object({ to: z.literal("context"), method: z.enum(methods.context), handle, args }),
  z.object({ to: z.enum(["createContext", "getContext"]), newHandle: handle, args }),
  z.object({ to: z.literal("fork"), handle, newHandle: handle, args }),
  z.object({ to: z.enum(["dispose", "release"]), handle }),
  // Its notes are outputs.
  z.object({ to: z.enum(["run", "exec"]), handle, args }),
  z.object({ to: z.literal("send"), handle, topic: z.string(), json: z.string(), buffers: z.array(z.unknown()) }),
  // Its notes are `[data, buffers]`, and it lasts until it is aborted.
  z.object({ to: z.literal("hear"), handle, topic: z.string() }),
  // Its notes are the events, and it lasts until it is aborted.
  z.object({ to: z.literal("listen"), event: z.string() }),
]);

export type Request = z.infer<typeof requestSchema>;

/** The call that the embed answers even while it is still loading the library. */
export const PING = "ping";

/** What the embed asks during a run. The answer is a line or null, or the function's result as JSON text. */
export const questionSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("input"), prompt: z.string(), secret: z.optional(z.boolean()) }),
  z.object({ kind: z.literal("call"), name: z.string(), value: z.unknown() }),
]);

export type Question = z.infer<typeof questionSchema>;
