import * as z from "zod/mini";
import type { Sandbox } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import type { Files } from "../protocol/files.js";
import { belowMount } from "../protocol/mount.js";
import { fromBase64, toBase64 } from "../protocol/pictures.js";
import { MODEL_TEXT_CHARS } from "./model-output.js";
import { described, optional, tool } from "./tool.js";

const MAX_LISTED = 500;

const path = described(z.string(), "Relative to the working directory, such as data/sales.csv.");
const place = {
  context_id: optional(z.string(), "Use the files of this context. Not needed for contexts from create_context."),
  workspace: optional(z.string(), "Use the files of this workspace instead."),
};
const encoding = z.enum(["utf-8", "base64"]);

/** A model may give a path as its code does, starting with /mnt/data. */
function located(path: string): string {
  return belowMount(path) ?? path;
}

async function filesAt(
  sandbox: Sandbox,
  { context_id, workspace }: { context_id?: string; workspace?: string },
): Promise<Files> {
  return sandbox.files(
    context_id === undefined ? workspace : (await (await sandbox.getContext(context_id)).info()).workspace,
  );
}

export async function writeFile(files: Files, path: string, content: string, as = "utf-8") {
  const bytes = as === "base64" ? decodeBase64(content) : new TextEncoder().encode(content);
  await files.write(located(path), bytes);
  return { path, size: bytes.length };
}

/** One page of a file: as text if it is UTF-8, else in base64. */
export async function readFile(files: Files, path: string, offset = 0, as?: z.output<typeof encoding>) {
  const file = await files.readBlob(located(path));
  const page = (content: string, encoding: string, length: number) => {
    const more = offset + length < file.size;
    return {
      path,
      content,
      encoding,
      size: file.size,
      ...(more && { truncated: true, next_offset: offset + length }),
    };
  };
  const slice = new Uint8Array(await file.slice(offset, offset + MODEL_TEXT_CHARS).arrayBuffer());
  const text = as === "base64" ? undefined : decodeText(slice, offset + slice.length < file.size);
  if (text !== undefined)
    return page(offset === 0 ? text.replace(/^\uFEFF/, "") : text, "utf-8", new TextEncoder().encode(text).length);
  const binary = slice.subarray(0, (MODEL_TEXT_CHARS / 4) * 3);
  return page(toBase64(binary), "base64", binary.length);
}

export async function listFiles(files: Files, folder?: string) {
  const all = await files.list(folder && located(folder));
  const listed = all.slice(0, MAX_LISTED).map(({ modifiedAt, ...entry }) => ({ ...entry, modified_at: modifiedAt }));
  return { files: listed, total: all.length, ...(all.length > MAX_LISTED && { truncated: true }) };
}

/** Returns undefined unless the bytes are UTF-8. With `stream`, a character cut by the end of the page is left out. */
function decodeText(bytes: Uint8Array, stream: boolean): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes, { stream });
  } catch {
    return undefined;
  }
}

function decodeBase64(content: string): Uint8Array {
  try {
    return fromBase64(content);
  } catch {
    throw new SandboxError("INVALID_PARAMS", "content: expected base64");
  }
}

export const fileTools = {
  write_file: tool({
    description:
      "Create or replace a file in the working directory that contexts share. Folders are made as needed. Code can then open or import it.",
    effect: "destroys",
    input: { path, content: z.string(), encoding: optional(encoding, "Of content. utf-8 by default."), ...place },
    output: { path: z.string(), size: z.number() },
    run: async (sandbox, args) => writeFile(await filesAt(sandbox, args), args.path, args.content, args.encoding),
  }),

  read_file: tool({
    description:
      "Read a file from the working directory, a page at a time. For a large file it is better to summarise it with run_code.",
    effect: "reads",
    input: {
      path,
      offset: optional(z.int().check(z.gte(0)), "The byte to start at: next_offset from the page before."),
      encoding: optional(encoding, "By default text comes as it is, and anything else in base64."),
      ...place,
    },
    output: {
      path: z.string(),
      content: z.string(),
      encoding: z.string(),
      size: described(z.number(), "Of the whole file, in bytes."),
      truncated: z.optional(z.boolean()),
      next_offset: z.optional(z.number()),
    },
    run: async (sandbox, args) => readFile(await filesAt(sandbox, args), args.path, args.offset, args.encoding),
  }),

  list_files: tool({
    description:
      "List the files and folders in the working directory, at any depth: what the user added and what code wrote.",
    effect: "reads",
    input: { path: optional(z.string(), "Only this folder."), ...place },
    output: {
      files: z.array(z.object({ path: z.string(), type: z.string(), size: z.number(), modified_at: z.string() })),
      total: z.number(),
      truncated: z.optional(z.boolean()),
    },
    run: async (sandbox, args) => listFiles(await filesAt(sandbox, args), args.path),
  }),

  delete_file: tool({
    description: "Delete a file, or a folder with all that it holds. This cannot be undone.",
    effect: "destroys",
    input: { path, ...place },
    output: { path: z.string(), deleted: z.boolean() },
    async run(sandbox, args) {
      await (await filesAt(sandbox, args)).remove(located(args.path));
      return { path: args.path, deleted: true };
    },
  }),
};
