// The contents of the files in an image, cut into pieces that are named by their digests.

import { damaged, digestOf } from "./checksum.js";
import type { Image } from "./format.js";

const PIECE_BYTES = 4 * 2 ** 20;
/** A file of this size shares no piece, so that it is not saved again when a neighbour grows. */
const OWN_PIECE_BYTES = 2 ** 18;

/** The files' bytes, end to end. Each piece is a copy, made when it is asked for. */
export function* cutAttachments(files: Uint8Array[]): Generator<{ id: string; bytes: Uint8Array<ArrayBuffer> }> {
  for (const group of groupsOf(files)) {
    const bytes = join(group, sizeOf(group));
    yield { id: digestOf(bytes), bytes };
  }
}

export function readAttachments({ manifest, read }: Image): Uint8Array {
  function* pieces() {
    for (const { id } of manifest.attachments) {
      const bytes = read(id);
      if (digestOf(bytes) !== id) throw damaged();
      yield bytes;
    }
  }
  const size = manifest.attachments.reduce((sum, piece) => sum + piece.size, 0);
  return join(pieces(), size);
}

export function sizeOf(files: Uint8Array[]): number {
  return files.reduce((sum, bytes) => sum + bytes.length, 0);
}

function* groupsOf(files: Uint8Array[]): Generator<Uint8Array[]> {
  let small: Uint8Array[] = [];
  let size = 0;
  for (const file of files) {
    const isLarge = file.length >= OWN_PIECE_BYTES;
    if (size > 0 && (isLarge || size + file.length > PIECE_BYTES)) {
      yield small;
      [small, size] = [[], 0];
    }
    if (isLarge) {
      for (let at = 0; at < file.length; at += PIECE_BYTES) yield [file.subarray(at, at + PIECE_BYTES)];
    } else {
      small.push(file);
      size += file.length;
    }
  }
  if (size > 0) yield small;
}

function join(parts: Iterable<Uint8Array>, size: number): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(size);
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
