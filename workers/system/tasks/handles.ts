// Joins the streams of one worker to the pipes that the system keeps, which is how they reach other workers.

import { messageOf } from "../../../src/protocol/errors.js";
import type { Handle, StandardHandles, System } from "../calls.js";
import { isSystemError } from "../errors.js";
import { newHandle } from "../streams.js";
import { encode } from "../text.js";
import { CHUNK_BYTES, Channel, WriteWindow } from "./channels.js";

/** A handle that this worker holds, as a channel. */
export class HandleChannel extends Channel {
  readonly kind = "pipe";
  readonly #writes = new WriteWindow();
  #undrained = 0;

  constructor(
    private readonly system: System,
    readonly handle: Handle,
  ) {
    super();
  }

  override async write(bytes: Uint8Array): Promise<void> {
    const { system, handle } = this;
    await this.#writes.add(bytes.length, Promise.resolve(system.ask("write", handle, bytes)));
    this.#undrained += bytes.length;
    if (this.#undrained < CHUNK_BYTES) return;
    this.#undrained = 0;
    await system.ask("drain", handle);
  }

  protected override async pull(): Promise<Uint8Array | null> {
    const bytes = await this.system.ask("read", this.handle, CHUNK_BYTES, null);
    return bytes?.length ? bytes : null;
  }

  protected override async close(): Promise<void> {
    this.system.tell("close", this.handle);
  }
}

/** Carries bytes between channels of this worker and the standard streams of one process in another. */
export class Bridge {
  readonly stdio: StandardHandles;
  /** Resolves once nobody has the other ends open. */
  readonly finished: Promise<unknown>;
  readonly #childsEnds: Handle[] = [];
  /** For each pipe of output, the write that is under way. */
  readonly #outputs = new Map<Handle, Promise<unknown> | undefined>();
  #failure: unknown;

  constructor(
    private readonly system: System,
    private readonly channels: [Channel, Channel, Channel],
    private readonly name: string,
  ) {
    const pumps: Promise<unknown>[] = [];
    const handleFor = (channel: Channel, isInput: boolean): Handle => {
      if (channel instanceof HandleChannel && !channel.hasUnread) return channel.handle;
      const [read, write] = [newHandle(), newHandle()];
      const [theirs, mine] = isInput ? [read, write] : [write, read];
      system.tell("pipe", read, write, false);
      this.#childsEnds.push(theirs);
      channel.hold();
      // A failure closes the pipe, which ends a process that goes on writing.
      const pump = (isInput ? this.#feed(channel, mine) : this.#collect(mine, channel)).catch((error) => {
        if (!isSystemError(error, "EPIPE")) this.#failure ??= error;
      });
      pumps.push(pump.then(() => this.#finish(mine, channel)));
      return theirs;
    };
    const [input, output, errors] = channels;
    const stdout = handleFor(output, false);
    this.stdio = [handleFor(input, true), stdout, errors === output ? stdout : handleFor(errors, false)];
    this.finished = Promise.all(pumps);
  }

  /** Call it once the process has been asked for, and so has its own share of the handles. */
  closeChildsEnds(): void {
    for (const handle of this.#childsEnds) this.system.tell("close", handle);
  }

  /** Call it once the process has ended. If its output could not be written, it failed, whatever its own status says. */
  async conclude(status: number): Promise<number> {
    await this.#flush();
    if (this.#failure === undefined) return status;
    await this.channels[2].write(encode(`${this.name}: ${messageOf(this.#failure)}\n`)).catch(() => {});
    return 1;
  }

  /** Resolves once all that was written so far is passed on. The process's own children may keep the pipes open. */
  async #flush(): Promise<void> {
    while (this.#outputs.size > 0) {
      const readable = await this.system.ask("poll", [...this.#outputs.keys()], [], 0);
      const writes = [...this.#outputs.values()].filter((write) => write !== undefined);
      if (!readable && writes.length === 0) return;
      await Promise.allSettled(writes);
    }
  }

  /** It reads only on demand, so a process that ignores its input leaves that to the next. */
  async #feed(channel: Channel, handle: Handle): Promise<void> {
    while (await this.system.ask("wanted", handle)) {
      const bytes = await channel.read();
      if (!bytes) return;
      try {
        await this.system.ask("write", handle, bytes);
      } catch {
        return channel.unread(bytes);
      }
    }
  }

  async #collect(handle: Handle, channel: Channel): Promise<void> {
    for (;;) {
      this.#outputs.set(handle, undefined);
      const bytes = await this.system.ask("read", handle, CHUNK_BYTES, null);
      if (!bytes?.length) return;
      const write = channel.write(bytes).then(() => channel.settle());
      this.#outputs.set(handle, write);
      await write;
    }
  }

  async #finish(handle: Handle, channel: Channel): Promise<void> {
    this.#outputs.delete(handle);
    this.system.tell("close", handle);
    await channel.release().catch(() => {});
  }
}
