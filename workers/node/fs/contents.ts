// A Blob is slow to make and to read back, so what the guest writes stays as bytes until something asks for its Blob.

import { limits } from "../../../src/protocol/limits.js";
import { type FileEntry, systemError } from "./places.js";

/** Each array may have spare room after it in its buffer, which an append takes over. */
const held = new WeakMap<FileEntry, Uint8Array<ArrayBuffer>>();

/** The entry takes over `bytes`. */
export function fileEntry(path: string, bytes: Uint8Array<ArrayBuffer>): FileEntry {
  let blob: Blob | undefined;
  const entry: FileEntry = {
    type: "file",
    path,
    modifiedAt: Date.now(),
    get data() {
      blob ??= new Blob([held.get(entry) ?? ""]);
      held.delete(entry);
      return blob;
    },
  };
  held.set(entry, bytes);
  return entry;
}

export function sizeOf(entry: FileEntry): number {
  return held.get(entry)?.length ?? entry.data.size;
}

/** The caller must not change the bytes. */
export function read(entry: FileEntry, start = 0, end = sizeOf(entry)): Uint8Array<ArrayBuffer> {
  const bytes = held.get(entry)?.subarray(start, end);
  return bytes ?? new Uint8Array(new FileReaderSync().readAsArrayBuffer(entry.data.slice(start, end)));
}

/** The file with `bytes` written at `position`. Appends take amortised constant time. */
export function written(entry: FileEntry, bytes: Uint8Array, position: number): FileEntry {
  const size = checkSize(entry, Math.max(sizeOf(entry), position + bytes.length));
  const old = read(entry);
  const fits = position >= old.length && size <= old.buffer.byteLength && held.has(entry);
  const room = old.length === 0 ? size : Math.min(2 * size, limits.fileBytes);
  const whole = new Uint8Array(fits ? old.buffer : new ArrayBuffer(room), 0, size);
  if (!fits) whole.set(old);
  whole.set(bytes, position);
  return fileEntry(entry.path, whole);
}

export function resized(entry: FileEntry, size: number): FileEntry {
  const whole = new Uint8Array(checkSize(entry, size));
  if (size > 0) whole.set(read(entry, 0, size));
  return fileEntry(entry.path, whole);
}

function checkSize({ path }: FileEntry, size: number): number {
  if (size > limits.fileBytes) throw systemError("EFBIG", `over ${limits.fileBytes / 2 ** 20} MB, write`, path);
  return size;
}
