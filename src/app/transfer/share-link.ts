// A notebook as the text of a URL fragment: its name, its .ipynb text and any files, as gzipped JSON in base64url.

import { type Notebook, parseNotebook, serializeNotebook } from "sandtab/notebook";
import { fromBase64, toBase64 } from "../../protocol/pictures.js";
import { isWithin } from "../notebook/names.js";
import { formatBytes } from "../ui/format.js";

/** Chromium refuses URLs past 2 MB. */
export const MAX_PAYLOAD_CHARS = 2_000_000;
export const MAX_INFLATED_BYTES = 16 * 2 ** 20;
/** Bytes that do not compress still fit into a link. */
export const FILE_LIMITS = { count: 100, bytes: 2 ** 20 };

export interface SharedFile {
  path: string;
  data: Blob;
}

export interface Shared {
  name: string;
  notebook: Notebook;
  /** Absent when there are none. */
  files?: SharedFile[];
}

export class ShareLinkError extends Error {}

export async function encodeShared({ name, notebook, files = [] }: Shared): Promise<string> {
  checkAmount(files);
  const encoded = await Promise.all(
    files.map(async ({ path, data }) => ({ path, base64: toBase64(new Uint8Array(await data.arrayBuffer())) })),
  );
  const extra = files.length > 0 && { files: encoded };
  const json = new Blob([JSON.stringify({ name, ipynb: serializeNotebook(notebook), ...extra })]);
  const advice = extra ? "Take fewer files along." : "Download it as a file instead.";
  const tooLarge = new ShareLinkError(`This notebook is too large for a link. ${advice}`);
  if (json.size > MAX_INFLATED_BYTES) throw tooLarge;
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const base64 = toBase64(new Uint8Array(packed));
  if (base64.length > MAX_PAYLOAD_CHARS) throw tooLarge;
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The payload is untrusted. Whatever is wrong with it gives a ShareLinkError. */
export async function decodeShared(payload: string): Promise<Shared> {
  try {
    if (payload.length > MAX_PAYLOAD_CHARS)
      throw new ShareLinkError("This link is longer than any that Sandtab makes.");
    const { name, ipynb, files } = await inflateJson(fromBase64(payload.replaceAll("-", "+").replaceAll("_", "/")));
    if (typeof name !== "string" || typeof ipynb !== "string") throw new TypeError("Not a shared notebook");
    return { name, notebook: parseNotebook(ipynb), ...(files !== undefined && { files: readFiles(files) }) };
  } catch (cause) {
    if (cause instanceof ShareLinkError) throw cause;
    throw new ShareLinkError("This link is damaged. It may have been cut short on its way to you.", { cause });
  }
}

function checkAmount(files: SharedFile[]): void {
  checkCount(files);
  const bytes = files.reduce((sum, { data }) => sum + data.size, 0);
  if (bytes > FILE_LIMITS.bytes)
    throw new ShareLinkError(`A link can hold at most ${formatBytes(FILE_LIMITS.bytes)} of files.`);
}

function checkCount({ length }: unknown[]): void {
  if (length > FILE_LIMITS.count) throw new ShareLinkError(`A link can hold at most ${FILE_LIMITS.count} files.`);
}

function readFiles(given: unknown): SharedFile[] {
  if (!Array.isArray(given)) throw new TypeError("Not a list of files");
  checkCount(given);
  const files = given.map(({ path, base64 }) => {
    if (typeof path !== "string" || typeof base64 !== "string") throw new TypeError("Not a file");
    return { path, data: new Blob([fromBase64(base64)]) };
  });
  checkAmount(files);
  for (const { path } of files) {
    const isPlain = !/\0|(^|\/)\.{0,2}(\/|$)/.test(path);
    const isAlone = files.filter((other) => isWithin(other.path, path)).length === 1;
    if (!isPlain || !isAlone)
      throw new ShareLinkError(`This link has a file that cannot lie at “${path.slice(0, 100)}”.`);
  }
  return files;
}

async function inflateJson(packed: Uint8Array<ArrayBuffer>): Promise<Record<string, unknown>> {
  const inflated = inSlices(packed).pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (let next = await inflated.read(); !next.done; next = await inflated.read()) {
    size += next.value.length;
    if (size > MAX_INFLATED_BYTES) {
      await inflated.cancel();
      throw new ShareLinkError(`This link unpacks to more than ${MAX_INFLATED_BYTES / 2 ** 20} MB.`);
    }
    chunks.push(next.value);
  }
  return JSON.parse(await new Blob(chunks).text());
}

/** A browser inflates each chunk whole, to as much as 1,000 times its size, before the limit can be checked. */
function inSlices(bytes: Uint8Array<ArrayBuffer>): ReadableStream<BufferSource> {
  const SLICE = 4096;
  return new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += SLICE) controller.enqueue(bytes.subarray(at, at + SLICE));
      controller.close();
    },
  });
}
