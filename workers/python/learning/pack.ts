// A pack is the bytecode of some of one archive's files. Each entry is a checksum of the rest of it, the file's offset in
// the archive, the size of the code, and the code, padded to whole words.

import { checksum } from "../image/checksum.js";

const SUM_BYTES = 8;
const HEAD_BYTES = 16;

type Bytes = Uint8Array<ArrayBuffer>;

export class Pack {
  readonly #entries = new Map<number, Bytes>();

  constructor(bytes: Bytes = new Uint8Array()) {
    for (let at = 0; at + HEAD_BYTES <= bytes.length; ) {
      const [, , offset = 0, size = 0] = new Uint32Array(bytes.buffer, at, HEAD_BYTES / 4);
      this.#entries.set(offset, bytes.subarray(at, at + entrySize(size)));
      at += entrySize(size);
    }
  }

  /** A damaged entry counts as missing. An empty one stands for a file that each import must compile for itself. */
  get(offset: number): Bytes | undefined {
    const entry = this.#entries.get(offset);
    if (!entry) return undefined;
    const [low, high, , size = 0] = new Uint32Array(entry.buffer, entry.byteOffset, HEAD_BYTES / 4);
    const isSound = checksum(entry.subarray(SUM_BYTES)).join() === `${low},${high}`;
    return isSound ? entry.subarray(HEAD_BYTES, HEAD_BYTES + size) : undefined;
  }

  set(offset: number, code: Uint8Array): void {
    const entry = new Uint8Array(entrySize(code.length));
    const head = new Uint32Array(entry.buffer, 0, HEAD_BYTES / 4);
    head.set([offset, code.length], SUM_BYTES / 4);
    entry.set(code, HEAD_BYTES);
    head.set(checksum(entry.subarray(SUM_BYTES)));
    this.#entries.set(offset, entry);
  }

  toBlob(): Blob {
    return new Blob([...this.#entries].flatMap(([offset, entry]) => (this.get(offset) ? [entry] : [])));
  }
}

function entrySize(codeBytes: number): number {
  return HEAD_BYTES + Math.ceil(codeBytes / 4) * 4;
}
