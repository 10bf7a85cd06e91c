import { asBlob, type FileData, joinData } from "../../src/protocol/file-data.js";
import { limits } from "../../src/protocol/limits.js";

/** Each read of a Blob is a round trip to the browser, so it takes this much at a time. */
const WINDOW_BYTES = 4 * 2 ** 20;
/** Firefox never finishes reading a slice that starts far into a Blob which another thread holds in memory. */
const SLICES_START_AT_ZERO = globalThis.navigator?.userAgent.includes("Firefox/");
const PAGE_BYTES = 2 ** 20;
const NOTHING = new Uint8Array();

const blobs = new WeakMap<FileData, Blob>();

type Bytes = Uint8Array<ArrayBuffer>;

export function readBlob(blob: Blob): Bytes {
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
}

/**
 * A File lies in a folder on disk, and can be read only until it changes or moves there. This gives the same bytes in a
 * form that outlasts that. What is too large for memory, or is past reading already, is left as it is.
 */
export function offDisk<T>(data: T, mostBytes = limits.fileBytes): T | Blob {
  try {
    return data instanceof File && data.size <= mostBytes ? new Blob([readBlob(data)]) : data;
  } catch {
    return data;
  }
}

/**
 * A file's bytes: a Blob that is read on demand, and after it pages in memory. Neither an append nor a read costs more
 * than its own bytes. A Blob is slow to make, so what is written stays in pages until something asks for one.
 */
export class Contents {
  #head: Blob | undefined;
  /** Every page but the last is full. What lies past `size` is zeros. */
  #pages: Bytes[] = [];
  #size = 0;
  /** The part of the Blob that was read last. */
  #window = NOTHING;
  #windowStart = 0;
  /** The plain bytes that the one page is a view of. Others have them too, so they are copied before a change. */
  #shared: ArrayBuffer | undefined;

  /** It takes a Uint8Array over, so the caller must not use that afterwards. */
  constructor(initial: FileData | Bytes = NOTHING) {
    this.#become(initial);
  }

  get size(): number {
    return this.#size;
  }

  /** Whether all of it is in the Blob. */
  get isBlob(): boolean {
    return this.#head?.size === this.#size;
  }

  /** Gives at least one byte from a position within the file, and perhaps fewer than were asked for. */
  read(position: number, length: number): Bytes {
    const inPages = position - this.#headSize;
    const wanted = Math.min(length, this.#size - position);
    if (inPages >= 0) {
      const start = inPages % PAGE_BYTES;
      return (this.#pages[Math.floor(inPages / PAGE_BYTES)] as Bytes).subarray(start, start + wanted);
    }
    if (position < this.#windowStart || position >= this.#windowStart + this.#window.length) this.#moveWindow(position);
    return this.#window.subarray(position - this.#windowStart, position - this.#windowStart + wanted);
  }

  /** The result may be a view, which the caller must not change or keep. */
  bytes(start = 0, end = this.#size): Bytes {
    const length = Math.min(end, this.#size) - start;
    if (length <= 0) return NOTHING;
    // Whoever reads it all has no use for a window.
    if (this.#head && this.isBlob && length === this.#size) return readBlob(this.#head);
    const first = this.read(start, length);
    if (first.length === length) return first;
    const whole = new Uint8Array(length);
    for (let done = 0; done < length; ) {
      const piece = this.read(start + done, length - done);
      whole.set(piece, done);
      done += piece.length;
    }
    return whole;
  }

  write(bytes: Uint8Array | Int8Array, position: number): void {
    if (bytes.length === 0) return;
    this.#unshare();
    if (position < this.#headSize) this.#become(this.bytes());
    if (position + bytes.length > this.#size) this.resize(position + bytes.length);
    for (let done = 0; done < bytes.length; ) {
      const at = position + done - this.#headSize;
      const piece = bytes.subarray(done, done + PAGE_BYTES - (at % PAGE_BYTES));
      (this.#pages[Math.floor(at / PAGE_BYTES)] as Bytes).set(piece, at % PAGE_BYTES);
      done += piece.length;
    }
  }

  resize(size: number): void {
    this.#unshare();
    if (size < this.#headSize) this.#setHead(size === 0 ? undefined : this.#head?.slice(0, size));
    const pages = this.#pages;
    const inPages = size - this.#headSize;
    const count = Math.ceil(inPages / PAGE_BYTES);
    if (size < this.#size) {
      pages.length = count;
      pages.at(-1)?.fill(0, inPages - (count - 1) * PAGE_BYTES);
    }
    for (let index = Math.max(0, pages.length - 1); index < count; index++) {
      const page = pages[index] ?? NOTHING;
      const needed = Math.min(PAGE_BYTES, inPages - index * PAGE_BYTES);
      if (page.length >= needed) continue;
      const grown = new Uint8Array(index > 0 ? PAGE_BYTES : Math.min(PAGE_BYTES, Math.max(needed, 2 * page.length)));
      grown.set(page);
      pages[index] = grown;
    }
    this.#size = size;
  }

  /** For a file that leaves the workspace, where nothing would renew it. */
  leaveDisk(): void {
    if (this.#head instanceof File) this.#setHead(offDisk(this.#head));
  }

  /** The whole in the form that is stored, which then takes the place of the pages. */
  toData(): FileData {
    if (!this.isBlob && !this.#shared) this.#become(this.dataFrom(0));
    return this.#shared ?? (this.#head as Blob);
  }

  /** It gives the same Blob until the contents change, which is how a module's loader knows of an edit. */
  toBlob(): Blob {
    const data = this.toData();
    if (!blobs.has(data)) blobs.set(data, asBlob(data));
    return blobs.get(data) as Blob;
  }

  /** The bytes from a position on. */
  dataFrom(start: number): FileData {
    const parts: (Blob | Bytes)[] = [];
    if (this.#head && start < this.#head.size) {
      const mustRead = SLICES_START_AT_ZERO && start > 0;
      parts.push(mustRead ? this.bytes(start, this.#head.size) : start > 0 ? this.#head.slice(start) : this.#head);
    }
    for (let at = Math.max(start, this.#headSize); at < this.#size; ) {
      const piece = this.read(at, Infinity);
      parts.push(piece);
      at += piece.length;
    }
    return joinData(...parts);
  }

  get #headSize(): number {
    return this.#head?.size ?? 0;
  }

  #setHead(head: Blob | undefined): void {
    this.#head = head;
    this.#window = NOTHING;
  }

  #become(whole: FileData | Bytes): void {
    const bytes = whole instanceof Blob ? NOTHING : whole instanceof ArrayBuffer ? new Uint8Array(whole) : whole;
    const length = Math.ceil(bytes.length / PAGE_BYTES);
    this.#setHead(whole instanceof Blob ? whole : undefined);
    this.#shared = whole instanceof ArrayBuffer ? whole : undefined;
    this.#pages = Array.from({ length }, (_, index) => bytes.subarray(index * PAGE_BYTES, (index + 1) * PAGE_BYTES));
    this.#size = this.#headSize + bytes.length;
  }

  #unshare(): void {
    if (this.#shared) this.#become(new Uint8Array(this.#shared.slice()));
  }

  #moveWindow(position: number): void {
    const aligned = position - (position % WINDOW_BYTES);
    const [start, end] = SLICES_START_AT_ZERO && aligned > 0 ? [0, this.#size] : [aligned, aligned + WINDOW_BYTES];
    this.#window = readBlob((this.#head as Blob).slice(start, end));
    this.#windowStart = start;
  }
}
