import { limits } from "../../src/protocol/limits.js";

const MB = 2 ** 20;
const { messageBurst: burst, messageRate: rate } = limits;

/** How much guest code may still `send`. A busy worker hears no acknowledgements, so the allowance grows with time. */
export class SendAllowance {
  #count: number = burst.count;
  #bytes: number = burst.bytes;
  #refilledAt = 0;

  /** Each message from the page earns a reply, however fast the page sends them. */
  earnReply(): void {
    this.#count++;
  }

  /** Throws, and spends nothing, if the message is too large or comes too soon. */
  spend(bytes: number): void {
    if (bytes > limits.messageBytes) {
      throw new RangeError(
        `send: the message is over the limit of ${limits.messageBytes / MB} MB. Use a file instead.`,
      );
    }
    const time = performance.now();
    const seconds = (time - this.#refilledAt) / 1000;
    this.#refilledAt = time;
    this.#count = Math.min(this.#count + seconds * rate.count, burst.count);
    this.#bytes = Math.min(this.#bytes + seconds * rate.bytes, burst.bytes);
    if (this.#count < 1 || this.#bytes < bytes) {
      throw new RangeError(
        `send: too many messages. The limit is ${rate.count} messages and ${rate.bytes / MB} MB a second: wait, or send fewer.`,
      );
    }
    this.#count--;
    this.#bytes -= bytes;
  }
}
