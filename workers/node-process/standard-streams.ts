import { Readable } from "readable-stream";
import { loop, services, supervisor } from "../node/lent.js";
import { Buffer } from "../node/modules/buffer.js";
import { connectStreams, stderr, stdout } from "../node/stdio.js";
import type { Handle } from "../system/calls.js";
import { concatBytes } from "../system/text.js";
import type { Connection } from "./connection.js";

const CHUNK_BYTES = 2 ** 16;
/** A writer that is this far ahead stands still until its reader has caught up. */
const AHEAD_BYTES = 2 ** 24;
const HOLD_MS = 5;
const NEWLINE = 10;

/** Joins `process.stdin`, `stdout`, `stderr` and the console to the process's handles. */
export class StandardStreams {
  readonly #encoder = new TextEncoder();
  #held: { fd: 1 | 2; pieces: Uint8Array[]; size: number } | undefined;
  #sentAt = -Infinity;
  #ahead = 0;
  /** Taken from the input, and not yet given out. */
  #unread: Uint8Array = new Uint8Array();
  #stream: Readable | undefined;

  constructor(private readonly connection: Connection) {
    connectStreams({
      write: (name, data) => this.#write(name === "stdout" ? 1 : 2, data),
      input: () => this.#input(),
      readLine: () => this.#readLine(),
      readNow: (toEnd) => this.#readNow(toEnd),
    });
    // As in Node, code that replaces `process.stdout.write` hears the console too.
    Object.assign(services.output, {
      write: (name: string, text: string) => (name === "stdout" ? stdout : stderr).write(text),
      flushIfDue: (time: number) => this.#flushIfDue(time),
    });
    for (const stream of [stdout, stderr]) Object.assign(stream, { isTTY: undefined, columns: undefined });
  }

  handleOf(fd: number): Handle {
    return this.connection.launch.command.stdio[fd] as Handle;
  }

  flush(): void {
    const held = this.#held;
    if (!held) return;
    [this.#held, this.#sentAt] = [undefined, performance.now()];
    this.connection.link.tell("write", this.handleOf(held.fd), concatBytes(held.pieces));
    this.#ahead += held.size;
    if (this.#ahead < AHEAD_BYTES) return;
    this.#ahead = 0;
    this.connection.block({ drain: this.handleOf(held.fd) });
  }

  async readToEnd(): Promise<Buffer> {
    const pieces: Uint8Array[] = [];
    do pieces.push(await this.#read());
    while (pieces.at(-1)?.length);
    return Buffer.concat(pieces);
  }

  #write(fd: 1 | 2, data: string | Uint8Array): void {
    if (this.#held?.fd !== fd) {
      this.flush();
      queueMicrotask(() => this.flush());
    }
    const bytes = typeof data === "string" ? this.#encoder.encode(data) : new Uint8Array(data);
    this.#held ??= { fd, pieces: [], size: 0 };
    this.#held.pieces.push(bytes);
    this.#held.size += bytes.length;
    if (this.#held.size >= CHUNK_BYTES) this.flush();
    this.#flushIfDue(performance.now());
  }

  #flushIfDue(time: number): void {
    if (time - this.#sentAt >= HOLD_MS) this.flush();
    this.connection.link.flushIfDue(time);
  }

  #takeUnread(length = Infinity): Uint8Array {
    const bytes = this.#unread.subarray(0, length);
    this.#unread = this.#unread.subarray(bytes.length);
    return bytes;
  }

  /** It gives no bytes at the end. The process lasts while it waits, unless `onHold` lets go. */
  async #read(onHold?: (release: () => void) => void): Promise<Uint8Array> {
    if (this.#unread.length > 0) return this.#takeUnread();
    let held = supervisor.owner.looseEnds?.hold();
    function release(): void {
      held?.();
      held = undefined;
    }
    onHold?.(release);
    const bytes = await this.connection.link.ask("read", this.handleOf(0), CHUNK_BYTES, null).finally(release);
    return bytes as Uint8Array;
  }

  async #readLine(): Promise<string | null> {
    const pieces: Uint8Array[] = [];
    for (let bytes = await this.#read(); bytes.length > 0; bytes = await this.#read()) {
      this.#unread = bytes;
      const end = bytes.indexOf(NEWLINE);
      pieces.push(this.#takeUnread(end < 0 ? Infinity : end + 1));
      if (end >= 0) break;
    }
    return pieces.length > 0
      ? Buffer.concat(pieces)
          .toString()
          .replace(/\r?\n$/, "")
      : null;
  }

  #readNow(toEnd: boolean): Buffer {
    const early = this.#takeUnread();
    if (early.length > 0 && !toEnd) return Buffer.from(early);
    this.flush();
    const bytes = this.connection.block<ArrayBuffer>({ read: this.handleOf(0), toEnd });
    return Buffer.concat([early, new Uint8Array(bytes)]);
  }

  #input(): Readable {
    if (this.#stream) return this.#stream;
    let letGo = () => {};
    const read = async () => {
      const bytes = await this.#read((release) => {
        letGo = release;
      });
      loop.afterIo(() => stream.push(bytes.length > 0 ? Buffer.from(bytes) : null));
    };
    const stream: Readable = new Readable({ highWaterMark: 0, read: () => void read() });
    // Input that nobody wants any more does not keep the process.
    for (const event of ["pause", "close"]) stream.on(event, () => letGo());
    this.#stream = Object.assign(stream, { fd: 0, ref: () => stream, unref: () => letGo() });
    return stream;
  }
}
