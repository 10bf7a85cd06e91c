import type { StreamName } from "../../../src/protocol/outputs.js";
import type { Services } from "../../shared/engine.js";
import { reopen } from "../pyodide/descriptors.js";
import type { FileSystem } from "../pyodide/file-system.js";
import type { Stream } from "../pyodide/types.js";

const READ_ONLY = 0;
const WRITE_ONLY = 1;
/**
 * This many writes are sent at once before buffering starts, so that code which prints and then hangs is still heard.
 */
const DIRECT_WRITES = 8;

/** Connects descriptors 0, 1 and 2 to the run, below Python, so that `os.write` and C code are heard too. */
export class StandardStreams {
  readonly #decoders = { stdout: utf8Decoder(), stderr: utf8Decoder() };
  /** Buffers consecutive writes to one stream, since decoding each separately would cost more than printing it. */
  readonly #burst = new Uint8Array(2 ** 16);
  #burstLength = 0;
  #burstStream: StreamName = "stdout";
  #writesInARow = 0;
  #flushOnReturn: Promise<void> | undefined;

  #lines: string[] = [];
  #unread = new Uint8Array();

  constructor(
    files: FileSystem,
    private readonly services: Services,
  ) {
    const open = (stream: Stream) => {
      stream.seekable = false;
    };
    files.makeDevice("stdin", {
      open,
      read: (_stream, heap, offset, length) => this.#read(heap.subarray(offset, offset + length)),
    });
    for (const name of ["stdout", "stderr"] as const) {
      files.makeDevice(name, {
        open,
        write: (_stream, heap, offset, length) => this.#write(name, heap.subarray(offset, offset + length)),
      });
    }
    for (const [fd, path] of ["dev/stdin", "dev/stdout", "dev/stderr"].entries()) {
      const flags = fd === 0 ? READ_ONLY : WRITE_ONLY;
      reopen(files, { fds: [fd], flags, position: 0, inode: 0, path }, files.find(path));
    }
  }

  /**
   * Sends the buffered writes. Call it regularly while Python is busy, and before any other output, to keep the order.
   * It also runs by itself when Python returns.
   */
  flush(): void {
    if (this.#burstLength > 0) this.#send(this.#burstStream, this.#burst.subarray(0, this.#burstLength));
    this.#burstLength = this.#writesInARow = 0;
  }

  /** Reads at most one line of the run's input, so that Python's buffer cannot swallow lines meant for a later read. */
  #read(target: Int8Array | Uint8Array): number {
    const { stdin } = this.services.host;
    if (stdin !== this.#lines) this.#unread = new Uint8Array();
    this.#lines = stdin;
    if (this.#unread.length === 0 && stdin.length > 0) this.#unread = new TextEncoder().encode(`${stdin.shift()}\n`);
    const piece = this.#unread.subarray(0, target.length);
    this.#unread = this.#unread.subarray(piece.length);
    target.set(piece);
    return piece.length;
  }

  #write(name: StreamName, bytes: Int8Array | Uint8Array): number {
    if (name !== this.#burstStream || this.#burstLength + bytes.length > this.#burst.length) this.flush();
    this.#burstStream = name;
    if (this.#writesInARow++ < DIRECT_WRITES) this.#send(name, bytes);
    else {
      this.#flushOnReturn ??= Promise.resolve().then(() => {
        this.#flushOnReturn = undefined;
        this.flush();
      });
      this.#burst.set(bytes, this.#burstLength);
      this.#burstLength += bytes.length;
    }
    return bytes.length;
  }

  #send(name: StreamName, bytes: Int8Array | Uint8Array): void {
    this.services.output.write(name, this.#decoders[name].decode(bytes, { stream: true }));
  }
}

function utf8Decoder(): TextDecoder {
  return new TextDecoder("utf-8", { ignoreBOM: true });
}
