import { type Envelope, type GuestTopics, type HostTopics, seal, unseal } from "../../src/protocol/channel.js";

const BATCH_MS = 10;
/** The first messages after a quiet spell go at once, so that code which then blocks for good has still been heard. */
const EAGER_POSTS = 16;
const QUIET_MS = 250;
/** The page handles a batch in one task, which must stay short. */
const BATCH_SIZE = 500;

/** The worker's end of the channel. It batches a fast sender's messages, and never reorders them. */
export class Channel {
  readonly #handlers = new Map<string, (body: never) => void>();
  #batch: Envelope[] = [];
  #eager = EAGER_POSTS;
  #sentAt = -Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly port: MessagePort) {
    port.addEventListener("message", ({ data }) => {
      // The host is waiting for whatever follows from its message or its call.
      this.#eager = EAGER_POSTS;
      if (!Array.isArray(data)) return;
      for (const envelope of data as Envelope[]) this.#handlers.get(envelope.topic)?.(unseal(envelope) as never);
    });
  }

  /** Each topic has one handler. */
  on<T extends keyof HostTopics>(topic: T, handler: (body: HostTopics[T]) => void): void {
    this.#handlers.set(topic, handler);
  }

  post<T extends keyof GuestTopics>(topic: T, body: GuestTopics[T], parentRunId?: number): void {
    const size = this.#batch.push(seal(topic, body, parentRunId));
    const waited = performance.now() - this.#sentAt;
    if (waited > QUIET_MS) this.#eager = EAGER_POSTS;
    if (this.#eager-- > 0 || waited >= BATCH_MS || size >= BATCH_SIZE) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  /** Sends the batch if it has waited long enough. Busy code calls this, since it keeps timers from firing. */
  flushIfDue(time: number): void {
    if (time - this.#sentAt >= BATCH_MS) this.flush();
  }

  flush(): void {
    if (this.#batch.length === 0) return;
    if (this.#timer !== undefined) clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sentAt = performance.now();
    this.port.postMessage(this.#batch.splice(0));
  }
}
