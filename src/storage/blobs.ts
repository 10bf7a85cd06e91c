import { messageOf, SandboxError } from "../protocol/errors.js";
import { asBlob, type FileData, SMALL_FILE_BYTES, sizeOfData } from "../protocol/file-data.js";

const IS_CHROMIUM = globalThis.navigator?.vendor === "Google Inc.";
/** Chromium hands a Blob up to this size to the browser's process at once, and a larger one bit by bit. */
const INLINE_BYTES = 250_000;
const COMPARED_BYTES = 2 ** 20;

/** In Chromium a Blob dies with the frame that made it. Streaming it keeps the copy from being one long task. */
export function copyBlob(blob: Blob): Promise<Blob> {
  return new Response(blob.stream()).blob();
}

/** The two must be of one size. */
export async function haveSameBytes(first: FileData, second: FileData): Promise<boolean> {
  for (let at = 0; at < sizeOfData(first); at += COMPARED_BYTES) {
    const read = async (it: FileData) =>
      new Uint8Array(
        await asBlob(it)
          .slice(at, at + COMPARED_BYTES)
          .arrayBuffer(),
      );
    const [ours, theirs] = await Promise.all([read(first), read(second)]);
    if (ours.some((byte, index) => byte !== theirs[index])) return false;
  }
  return true;
}

/** The same bytes, in a Blob that IndexedDB will keep whole. */
export async function storable(blob: Blob): Promise<Blob> {
  try {
    // Firefox and WebKit may store all of what a slice was cut from, and nothing tells a slice from a whole.
    if (!IS_CHROMIUM) return await copyBlob(blob);
    // A private window in Chromium stores only a reference, which breaks if the Blob's maker ends before the browser has
    // all of it. Reading waits for that.
    if (blob.size > INLINE_BYTES) await blob.slice(-1).arrayBuffer();
    return blob;
  } catch (cause) {
    return unreadable(cause);
  }
}

/** A file's contents in the form that is stored. `keep` is for those that stay a Blob. */
export async function storableData(data: FileData, keep = storable): Promise<FileData> {
  if (data instanceof ArrayBuffer) return data;
  return data.size > SMALL_FILE_BYTES ? keep(data) : data.arrayBuffer().catch(unreadable);
}

function unreadable(cause: unknown): never {
  throw new SandboxError("STORAGE_FAILED", `The data to store could not be read: ${messageOf(cause)}`, { cause });
}
