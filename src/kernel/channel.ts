import { FloodGuard } from "../isolation/flood-guard.js";
import type { IsolatedWorker } from "../isolation/isolated-worker.js";
import { type Envelope, type GuestTopics, type HostTopics, seal, sizeOf, unseal } from "../protocol/channel.js";
import { envelopesSchema, topicSchemas } from "../protocol/guest-schemas.js";
import { limits } from "../protocol/limits.js";

const { messageBurst, messageBytes } = limits;

/**
 * The host's end of one worker's channel. Handlers get only what fits its topic's schema, and the rest is dropped. Our
 * own kernel keeps well within the rates here, so a worker that passes them has forged its messages, and is ended.
 */
export class Channel {
  readonly #handlers = new Map<string, (body: never, parentRunId: number | undefined) => void>();
  readonly #envelopes = new FloodGuard(3 * messageBurst.count);
  readonly #messageBytes = new FloodGuard(4 * messageBurst.bytes);

  constructor(private readonly worker: IsolatedWorker) {
    worker.onPost = (data) => {
      for (const envelope of envelopesSchema.safeParse(data).data ?? []) {
        const abuse = this.#findAbuse(envelope);
        if (abuse) return worker.end(new Error(abuse));
        this.#dispatch(envelope);
      }
    };
  }

  /** Each topic has one handler, for the rest of the worker's life. */
  on<T extends keyof GuestTopics>(topic: T, handler: (body: GuestTopics[T], parentRunId?: number) => void): void {
    this.#handlers.set(topic, handler);
  }

  post<T extends keyof HostTopics>(topic: T, body: HostTopics[T]): void {
    this.worker.post([seal(topic, body)]);
  }

  #findAbuse({ topic, json, buffers }: Envelope): string | undefined {
    const bytes = topic === "message" ? sizeOf({ json, buffers: buffers.filter((it) => it instanceof Uint8Array) }) : 0;
    // The data is JSON text inside JSON text, whose escapes can double its length.
    if (bytes > 3 * messageBytes) return "it sent a message that is over the size limit";
    return this.#envelopes.spend(1) && this.#messageBytes.spend(bytes)
      ? undefined
      : "it flooded the page with messages";
  }

  #dispatch(envelope: Envelope): void {
    const handler = this.#handlers.get(envelope.topic);
    if (!handler) return;
    let body: unknown;
    try {
      body = topicSchemas[envelope.topic as keyof GuestTopics].parse(unseal(envelope));
    } catch {
      return;
    }
    handler(body as never, envelope.parentRunId);
  }
}
