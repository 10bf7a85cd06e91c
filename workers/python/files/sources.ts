import type { FileSource } from "../pyodide/types.js";

/** Each read of a Blob is a round trip to the browser, so it takes this much at a time. */
const WINDOW_BYTES = 4 * 2 ** 20;

export function readBlob(blob: Blob): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
}

/** A file that stays in its Blob, but for the stretch that was read last. */
export class BlobSource implements FileSource {
  #start = -1;
  #window = new Uint8Array();

  constructor(readonly blob: Blob) {}

  get size(): number {
    return this.blob.size;
  }

  read(position: number, length: number): Uint8Array {
    const start = position - (position % WINDOW_BYTES);
    if (start !== this.#start) {
      this.#window = readBlob(this.blob.slice(start, start + WINDOW_BYTES));
      this.#start = start;
    }
    return this.#window.subarray(position - start, position - start + length);
  }
}
