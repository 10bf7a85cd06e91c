// What streams are open on. A channel is shared by every stream that descends from one `open` or one end of a pipe.

import { SystemError } from "../errors.js";
import type { FileCalls, OpenMode } from "../files.js";
import type { Stream } from "../process.js";
import { concatBytes } from "../text.js";

/** Large enough that a call costs little beside its bytes, and small enough to keep a turn short. */
export const CHUNK_BYTES = 2 ** 18;

export type Promised<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export abstract class Channel {
  abstract readonly kind: Stream["kind"];
  #holders = 0;
  /** What readers gave back. The last comes first. */
  readonly #unread: Uint8Array[] = [];
  #arrival: Promise<void> | undefined;

  async read(): Promise<Uint8Array | null> {
    if (this.#arrival && this.#unread.length === 0) await this.#arrival;
    return this.#unread.pop() ?? this.pull();
  }

  async ready(): Promise<void> {
    if (this.#unread.length > 0) return;
    this.#arrival ??= this.pull()
      .then((bytes) => void (bytes && this.#unread.unshift(bytes)))
      .finally(() => {
        this.#arrival = undefined;
      });
    await this.#arrival;
  }

  unread(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#unread.push(bytes);
  }

  async write(_bytes: Uint8Array): Promise<void> {
    throw new SystemError("EBADF");
  }

  /** Rejects if a write that has already resolved went on to fail. */
  async settle(): Promise<void> {}

  async remaining(): Promise<number | undefined> {
    return undefined;
  }

  async skip(_bytes: number): Promise<void> {
    throw new SystemError("ESPIPE");
  }

  hold(): void {
    this.#holders++;
  }

  async release(): Promise<void> {
    if (--this.#holders === 0) await this.close();
  }

  get hasUnread(): boolean {
    return this.#unread.length > 0;
  }

  protected async pull(): Promise<Uint8Array | null> {
    throw new SystemError("EBADF");
  }

  protected async close(): Promise<void> {}

  /** Forgets what was given back, and tells how much that was. */
  protected dropUnread(): number {
    return this.#unread.splice(0).reduce((size, bytes) => size + bytes.length, 0);
  }
}

/** Gives whatever `next` does, and discards what is written. */
export class Device extends Channel {
  constructor(
    private readonly next: () => Uint8Array | null = () => null,
    readonly kind: Stream["kind"] = "device",
  ) {
    super();
  }

  override async write(): Promise<void> {}

  protected override async pull(): Promise<Uint8Array | null> {
    return this.next();
  }
}

/** Lets writes go on ahead of their replies, up to a chunk's worth. A failure comes out of a later call. */
export class WriteWindow {
  #last: Promise<unknown> = Promise.resolve();
  #failure: unknown;
  #cost = 0;

  async add(size: number, write: Promise<unknown>): Promise<void> {
    this.#last = write.catch((error) => {
      this.#failure ??= error;
    });
    // Each call in flight takes memory too, however few its bytes.
    this.#cost += Math.max(size, 2 ** 10);
    if (this.#cost >= CHUNK_BYTES || this.#failure) await this.settle();
  }

  async settle(): Promise<void> {
    this.#cost = 0;
    await this.#last;
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
  }
}

export class FileChannel extends Channel {
  readonly kind = "file";
  readonly #writes = new WriteWindow();
  #position = 0;

  constructor(
    private readonly calls: Promised<FileCalls>,
    private readonly file: number,
    private readonly mode: OpenMode,
  ) {
    super();
  }

  override async write(bytes: Uint8Array): Promise<void> {
    if (this.mode === "r") throw new SystemError("EBADF");
    const position = this.#position - this.dropUnread();
    this.#position = position + bytes.length;
    const write = this.calls.writeFile(this.file, bytes, this.mode === "a" ? undefined : position);
    return this.#writes.add(bytes.length, write);
  }

  override settle(): Promise<void> {
    return this.#writes.settle();
  }

  override async remaining(): Promise<number> {
    await this.skip(0);
    return Math.max(0, (await this.calls.fileSize(this.file)) - this.#position);
  }

  override async skip(bytes: number): Promise<void> {
    this.#position = Math.max(0, this.#position - this.dropUnread() + bytes);
  }

  protected override async pull(): Promise<Uint8Array | null> {
    if (this.mode !== "r" && this.mode !== "rw") throw new SystemError("EBADF");
    const bytes = await this.calls.readFile(this.file, this.#position, CHUNK_BYTES);
    this.#position += bytes.length;
    return bytes.length > 0 ? bytes : null;
  }

  protected override async close(): Promise<void> {
    const closed = this.calls.closeFile(this.file);
    // A reader has nothing to learn from the reply, and later calls come after this one all the same.
    if (this.mode === "r") return void closed.catch(() => {});
    await this.#writes.settle();
    await closed;
  }
}

/** A pipe between processes of one worker. */
export function makePipe(): [read: Channel, write: Channel] {
  const pieces: Uint8Array[] = [];
  let [size, hasReader, hasWriter] = [0, true, true];
  let waiters: (() => void)[] = [];
  const change = () => new Promise<void>((resolve) => waiters.push(resolve));
  function announce(): void {
    for (const wake of waiters) wake();
    waiters = [];
  }

  class ReadEnd extends Channel {
    readonly kind = "pipe";

    protected override async pull(): Promise<Uint8Array | null> {
      while (pieces.length === 0 && hasWriter) await change();
      const bytes = pieces.length > 0 ? concatBytes(pieces.splice(0)) : null;
      size = 0;
      announce();
      return bytes;
    }

    protected override async close(): Promise<void> {
      hasReader = false;
      announce();
    }
  }

  class WriteEnd extends Channel {
    readonly kind = "pipe";

    override async write(bytes: Uint8Array): Promise<void> {
      while (size >= CHUNK_BYTES && hasReader) await change();
      if (!hasReader) throw new SystemError("EPIPE");
      pieces.push(bytes);
      size += bytes.length;
      announce();
    }

    protected override async close(): Promise<void> {
      hasWriter = false;
      announce();
    }
  }

  return [new ReadEnd(), new WriteEnd()];
}
