import { ignore } from "../async/signals.js";
import { type Exchange, Link } from "../protocol/link.js";
import { EmbedFrame, type EmbedTarget } from "./embed-frame.js";
import { PING, type Request } from "./messages.js";

const TICK_MS = 1000;
/** Pings left unanswered before the embed counts as gone. They are counted, not timed, so a suspended tab is safe. */
const MISSED_PINGS = 6;

type Answer = (request: unknown, exchange: Required<Exchange>) => unknown;

/** The page's end of the link to embed.html. Once the frame is gone, for whatever cause, every call rejects. */
export class Connection {
  readonly #link: Link;
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS);
  #missedPings = 0;

  static async open(target: EmbedTarget, answer: Answer): Promise<Connection> {
    const frame = new EmbedFrame(target);
    return new Connection(frame, await frame.connect(), answer);
  }

  private constructor(
    private readonly frame: EmbedFrame,
    private readonly port: MessagePort,
    answer: Answer,
  ) {
    this.#link = new Link((message) => port.postMessage(message), answer);
    port.onmessage = ({ data }) => {
      this.#missedPings = 0;
      this.#link.receive(data);
    };
  }

  /** The embed is the caller's own choice of host, so its results are taken as they come. */
  call<T>(request: Request, exchange?: Exchange): Promise<T> {
    this.#checkAttached();
    return this.#link.call(request, exchange) as Promise<T>;
  }

  /** Calls under way and later ones reject with the first `reason` given. */
  end(reason: Error): void {
    clearInterval(this.#ticker);
    this.#link.close(reason);
    this.port.close();
    this.frame.remove();
  }

  #checkAttached(): void {
    if (!this.frame.isAttached) this.end(this.frame.failure("is gone: its frame was removed from the page."));
  }

  /** A frame that crashed, or went to another page, gives no sign but silence. */
  #tick(): void {
    this.#checkAttached();
    if (this.#missedPings++ < MISSED_PINGS) this.#link.call(PING).catch(ignore);
    else this.end(this.frame.failure("stopped answering: its frame crashed or went to another page."));
  }
}
