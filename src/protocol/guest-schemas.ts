// A worker is untrusted: all that it sends, replies included, is read through these.

import * as z from "zod/mini";
import type { Envelope, GuestTopics } from "./channel.js";
import { SMALL_FILE_BYTES } from "./file-data.js";
import type { KernelCalls } from "./kernel.js";
import { limits } from "./limits.js";
import { PART_NAMES } from "./npm.js";
import { normalizePath } from "./paths.js";

const text = (max: number) => z.string().check(z.maxLength(max));
const names = z.array(z.string());
const modules = z.array(text(256)).check(z.maxLength(100));
const versions = z.record(z.string(), z.string());
const runError = z.object({ name: z.string(), message: z.string(), traceback: z.string() });
const nameChanges = z.object({ bound: names, deleted: names });
const bytes = z.instanceof(Uint8Array);
const json = text(limits.jsonChars);

function isJson(value: unknown): boolean {
  try {
    return typeof value === "string" || JSON.stringify(value) !== undefined;
  } catch {
    return false;
  }
}

/** Rebuilt from its JSON text, so that nothing else which structured clone can carry gets into a notebook. */
const jsonValue = z.pipe(
  z.custom<unknown>(isJson),
  z.transform((value): unknown => (typeof value === "string" ? value : JSON.parse(JSON.stringify(value)))),
);
const bundle = { data: z.record(z.string(), jsonValue), metadata: z.record(z.string(), jsonValue) };

const outputs = z.array(
  z.discriminatedUnion("output_type", [
    z.object({ output_type: z.literal("stream"), name: z.enum(["stdout", "stderr"]), text: z.string() }),
    z.object({ output_type: z.literal("display_data"), ...bundle }),
    z.object({ output_type: z.literal("update_display_data"), display_id: text(1000), ...bundle }),
    z.object({ output_type: z.literal("clear_output"), wait: z.boolean() }),
    z.object({ output_type: z.literal("gap"), chars: z.number().check(z.positive()) }),
  ]),
);

/** Length is a limit that the store reports, and no breach of the protocol. */
function isEntryPath(path: string): boolean {
  try {
    return path.length > limits.pathChars || (path !== "" && normalizePath(path) === path);
  } catch {
    return false;
  }
}

const path = z.string().check(z.refine(isEntryPath));
const modifiedAt = z.catch(z.number().check(z.gte(-8e15), z.lte(8e15)), () => Date.now());
const data = z.union([
  z.instanceof(ArrayBuffer).check(z.refine((it) => it.byteLength <= SMALL_FILE_BYTES)),
  z.instanceof(Blob),
]);
const version = text(2 * limits.pathChars);
const place = { path, serial: z.optional(z.int()) };
const replaces = z.optional(version);
const written = { ...place, modifiedAt, version, replaces };
const origin = z.object({ path, version, modifiedAt, size: z.int().check(z.gte(0)), data: z.optional(data) });
const files = z.array(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("file"), ...written, data }),
    z.object({ type: z.literal("carried"), ...written, from: z.optional(origin), appended: z.optional(data) }),
    z.object({ type: z.literal("folder"), ...place, modifiedAt }),
    z.object({ type: z.literal("deleted"), ...place, replaces }),
    z.object({ type: z.literal("missed"), ...place }),
    z.object({ type: z.literal("unlocked"), path, ticket: z.int() }),
  ]),
);

export const envelopesSchema: z.ZodMiniType<Envelope[]> = z.array(
  z.object({
    topic: z.string(),
    parentRunId: z.optional(z.int()),
    json: z.string(),
    buffers: z.array(z.union([bytes, z.instanceof(ArrayBuffer), z.instanceof(Blob)])),
  }),
);

export const topicSchemas: { [T in keyof GuestTopics]: z.ZodMiniType<GuestTopics[T]> } = {
  started: z.null(),
  assigns: names,
  output: outputs,
  aside: outputs,
  request: z.object({
    requestId: z.number(),
    request: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("input"), prompt: z.string(), secret: z.optional(z.boolean()) }),
      z.object({ kind: z.literal("call"), name: z.string(), argsJson: z.string() }),
      z.object({ kind: z.literal("program"), name: z.string() }),
      z.object({ kind: z.enum(["python", "pinned", "bytecode"]) }),
      z.object({
        kind: z.literal("lesson"),
        sources: z.record(z.string(), z.array(z.int())),
        sourceBytes: z.number(),
        slow: modules,
        opening: modules,
      }),
      z.object({ kind: z.literal("database"), path: path.check(z.maxLength(limits.pathChars)), ticket: z.int() }),
      z.object({ kind: z.literal("part"), name: z.enum(PART_NAMES) }),
      z.object({ kind: z.literal("release"), spec: z.string(), via: names.check(z.maxLength(limits.npmPackages)) }),
      z.object({ kind: z.literal("npm"), specs: names.check(z.maxLength(5000)), held: names, replaces: z.boolean() }),
      z.object({
        kind: z.literal("packages"),
        lines: names,
        constraints: names,
        wheels: z.array(z.tuple([z.string(), z.instanceof(Blob)])),
        installed: versions,
      }),
      z.object({ kind: z.literal("modules"), names, installed: versions }),
      z.object({ kind: z.literal("pin"), pins: names, removed: names }),
    ]),
  }),
  message: z.object({ topic: text(limits.nameChars), json: text(limits.messageBytes), buffers: z.array(bytes) }),
  delivered: z.object({ deliveryId: z.number(), names: nameChanges, files, unfinished: z.boolean() }),
  finished: nameChanges,
  importing: z.boolean(),
  lingering: z.object({ files, error: runError, abortReason: z.enum(["timeout", "interrupt"]) }),
  commands: z.array(text(limits.nameChars)).check(z.maxLength(limits.namedCommands)),
  fatal: z.string(),
};

export type KernelReply<M extends keyof KernelCalls> = Awaited<ReturnType<KernelCalls[M]>>;

export const replySchemas: { [M in keyof KernelCalls]: z.ZodMiniType<KernelReply<M>> } = {
  compile: z.void(),
  boot: z.void(),
  open: z.object({ lostNames: names, notes: names }),
  run: z.object({
    files,
    result: z.optional(z.object(bundle)),
    error: z.optional(runError),
    abortReason: z.optional(z.enum(["error", "timeout", "interrupt", "memory", "crash"])),
    names: z.optional(nameChanges),
    product: z.optional(z.object({ json: z.string(), data: z.optional(z.instanceof(Blob)) })),
    shell: z.optional(z.object({ exitCode: z.int(), sessionJson: text(limits.shellSessionChars) })),
    usage: z.optional(z.object({ read: names, bound: names, kept: names, missing: names })),
    session: z.optional(
      z.discriminatedUnion("status", [
        z.object({ status: z.literal("waiting"), formJson: json }),
        z.object({ status: z.literal("completed"), resultJson: z.optional(json) }),
      ]),
    ),
  }),
  complete: z.object({ start: z.int(), matches: z.array(z.object({ text: z.string(), kind: z.string() })) }),
  help: z.nullable(
    z.object({
      type: z.string(),
      documentation: z.string(),
      call: z.optional(z.object({ parameters: z.array(z.string()), returns: z.string() })),
    }),
  ),
  variables: z.array(z.object({ name: z.string(), type: z.string(), preview: z.string() })),
  save: z.object({
    image: z.instanceof(Blob),
    wheels: names,
    pieces: z.optional(
      z.array(z.object({ id: text(64), data: z.optional(z.instanceof(Blob)) })).check(z.maxLength(10_000)),
    ),
    isPartial: z.optional(z.boolean()),
  }),
  applyFiles: z.void(),
  endWork: z.void(),
  echo: z.void(),
  ping: z.object({ memoryMb: z.nullable(z.number()), hasWork: z.boolean(), files }),
};
