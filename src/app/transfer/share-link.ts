// A notebook as the text of a URL fragment: its name and .ipynb text, as gzipped JSON in base64url.

import { type Notebook, parseNotebook, serializeNotebook } from "sandtab/notebook";

/** Chromium refuses URLs past 2 MB. */
export const MAX_PAYLOAD_CHARS = 2_000_000;
export const MAX_INFLATED_BYTES = 16 * 2 ** 20;

export interface Shared {
  name: string;
  notebook: Notebook;
}

export class ShareLinkError extends Error {}

export async function encodeShared({ name, notebook }: Shared): Promise<string> {
  const json = new Blob([JSON.stringify({ name, ipynb: serializeNotebook(notebook) })]);
  const tooLarge = new ShareLinkError("This notebook is too large for a link. Download it as a file instead.");
  if (json.size > MAX_INFLATED_BYTES) throw tooLarge;
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  if (base64.length > MAX_PAYLOAD_CHARS) throw tooLarge;
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The payload is untrusted. Whatever is wrong with it gives a ShareLinkError. */
export async function decodeShared(payload: string): Promise<Shared> {
  try {
    if (payload.length > MAX_PAYLOAD_CHARS)
      throw new ShareLinkError("This link is longer than any that Sandtab makes.");
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const { name, ipynb } = await inflateJson(Uint8Array.from(binary, (char) => char.charCodeAt(0)));
    if (typeof name !== "string" || typeof ipynb !== "string") throw new TypeError("Not a shared notebook");
    return { name, notebook: parseNotebook(ipynb) };
  } catch (cause) {
    if (cause instanceof ShareLinkError) throw cause;
    throw new ShareLinkError("This link is damaged. It may have been cut short on its way to you.", { cause });
  }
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
