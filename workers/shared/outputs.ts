import { limits } from "../../src/protocol/limits.js";
import type { MimeBundle, StreamName } from "../../src/protocol/outputs.js";
import type { Channel } from "./channel.js";
import { OutputBuffer } from "./output-buffer.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the ways to clear a terminal
const CLEAR_SCREEN = /\x1b(?:\[2J|\[(?:[01];[01])?H\x1b\[0?J|c)/g;

/** Where guest code prints. Each run has a buffer of its own, so one run's timer cannot clear or crowd out another's. */
export class Outputs {
  /** The engine sets this. It gives the run that started the code now running, where the engine can tell. */
  findParent: () => number | undefined = () => undefined;
  /** The engine sets this while a thread prints, which no later run is to overhear. */
  isAside = false;
  /** Lets code that keeps a display up to date find out that it may be gone. */
  clearCount = 0;
  readonly #buffers = new Map<number | string, OutputBuffer>();
  #latestRunId = 0;

  constructor(private readonly channel: Channel) {}

  /** Whose code is running. Code that cannot be traced to a run counts as the latest run's. */
  get parentRunId(): number {
    return this.findParent() ?? this.#latestRunId;
  }

  write(name: StreamName, text: string, runId = this.parentRunId): void {
    const buffer = this.#bufferOf(runId);
    const clearsAt = text.includes("\x1b") ? [...text.matchAll(CLEAR_SCREEN)].at(-1)?.index : undefined;
    if (clearsAt !== undefined) {
      buffer.write(name, text.slice(0, clearsAt));
      this.clear(true, runId);
    }
    buffer.write(name, text.slice(clearsAt));
  }

  /** The text is no part of any run's result. */
  writeAside(name: StreamName, text: string, runId: number): void {
    const before = this.isAside;
    this.isAside = true;
    try {
      this.write(name, text, runId);
    } finally {
      this.isAside = before;
    }
  }

  display(bundle: MimeBundle): void {
    this.#bufferOf(this.parentRunId).display(bundle);
  }

  update(displayId: string, bundle: MimeBundle): void {
    this.#bufferOf(this.parentRunId).update(displayId, bundle);
  }

  clear(wait: boolean, runId = this.parentRunId): void {
    this.clearCount++;
    this.#bufferOf(runId).clear(wait);
  }

  /** Sends what has waited long enough, on the channel too. Busy code calls this, since it keeps timers from firing. */
  flushIfDue(time: number): void {
    for (const buffer of this.#buffers.values()) buffer.flushIfDue(time);
    this.channel.flushIfDue(time);
  }

  flush(): void {
    for (const buffer of this.#buffers.values()) buffer.flush();
  }

  beginRun(runId: number, budget: number): void {
    this.drain();
    this.#latestRunId = runId;
    this.#bufferOf(runId).rotate(budget);
  }

  /** Sends all that is held, the tails of floods included. Whatever prints next gets a new budget. */
  drain(): void {
    for (const buffer of this.#buffers.values()) buffer.rotate(limits.outputChars);
    this.#buffers.clear();
  }

  #bufferOf(runId: number): OutputBuffer {
    const [key, topic] = this.isAside ? ([`aside ${runId}`, "aside"] as const) : ([runId, "output"] as const);
    let buffer = this.#buffers.get(key);
    if (!buffer) {
      buffer = new OutputBuffer((outputs) => this.channel.post(topic, outputs, runId));
      this.#buffers.set(key, buffer);
    }
    return buffer;
  }
}
