import type { FileSource } from "../pyodide/types.js";

/** Each read of a Blob is a round trip to the browser, so it takes this much at a time. */
const WINDOW_BYTES = 4 * 2 ** 20;
/** Firefox never finishes reading a slice that starts far into a Blob which another thread holds in memory. */
const SLICES_START_AT_ZERO = navigator.userAgent.includes("Firefox/");

export function readBlob(blob: Blob): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
}

/** Reads a file from its Blob on demand, and keeps only the part that was read last in memory. */
export class BlobSource implements FileSource {
  #start = 0;
  #window = new Uint8Array();

  constructor(readonly blob: Blob) {}

  get size(): number {
    return this.blob.size;
  }

  read(position: number, length: number): Uint8Array {
    if (position < this.#start || position >= this.#start + this.#window.length) this.#moveWindow(position);
    return this.#window.subarray(position - this.#start, position - this.#start + length);
  }

  #moveWindow(position: number): void {
    const aligned = position - (position % WINDOW_BYTES);
    const [start, end] = SLICES_START_AT_ZERO && aligned > 0 ? [0, this.size] : [aligned, aligned + WINDOW_BYTES];
    this.#window = readBlob(this.blob.slice(start, end));
    this.#start = start;
  }
}
