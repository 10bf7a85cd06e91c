import type { PartName } from "../../../src/protocol/npm.js";
import { checksum } from "../checksum.js";
import type { Extra } from "../files.js";
import type { Node, SavedVariable, Value } from "./graph.js";

export interface Contents {
  nodes: Node[];
  variables: SavedVariable[];
  /** A listener that could not be saved has no value. */
  listeners: { topic: string; runId?: number; value?: Value }[];
  /** The specifiers of the modules that nodes refer to. */
  modules: string[];
  /** The parts that were loaded, which restored functions may need, and Node's `process.env`. */
  parts: PartName[];
  env?: Record<string, string>;
  /** Where relative paths started. */
  folder: string;
  /** The workspace's links and modes. */
  extras: Extra[];
  lostNames: string[];
  notes: string[];
}

export interface Image {
  contents: Contents;
  /** The bytes of every buffer and Blob, end to end. */
  binary: Uint8Array<ArrayBuffer>;
}

/**
 * The header holds a checksum of all that follows it, then the length of the JSON. The JSON and the binary part come
 * next.
 */
const HEADER_BYTES = 8;

export async function writeImage(contents: Contents, binary: BlobPart[], maxBytes: number): Promise<Blob> {
  const json = new TextEncoder().encode(JSON.stringify(contents));
  const whole = new Blob([new Uint8Array(HEADER_BYTES), json, ...binary]);
  if (whole.size > maxBytes) throw tooLarge(maxBytes);
  const bytes = new Uint8Array(await whole.arrayBuffer());
  const header = new DataView(bytes.buffer);
  header.setUint32(4, json.length);
  header.setUint32(0, checksum(bytes.subarray(4)));
  return new Blob([bytes]);
}

export async function readImage(blob: Blob): Promise<Image> {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  const header = new DataView(bytes.buffer);
  if (bytes.length < HEADER_BYTES || header.getUint32(0) !== checksum(bytes.subarray(4))) {
    throw new Error("The saved state is damaged");
  }
  const end = HEADER_BYTES + header.getUint32(4);
  const contents = JSON.parse(new TextDecoder().decode(bytes.subarray(HEADER_BYTES, end)));
  return { contents, binary: bytes.subarray(end) };
}

export function tooLarge(maxBytes: number): RangeError {
  return new RangeError(`The variables are over the limit of ${Math.round(maxBytes / 2 ** 20)} MB for saved state`);
}
