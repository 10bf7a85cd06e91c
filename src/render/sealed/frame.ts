import { messageOf } from "../../protocol/errors.js";
import { isRecord } from "../../protocol/nbformat.js";
import { h } from "../dom.js";
import { download, type FrameLibrary } from "./library.js";
import type { Theme, ToFrame } from "./messages.js";
import { themeAt } from "./page-theme.js";
import { blockedByPage, openSealed, type Tier } from "./wrapper.js";

const MAX_HEIGHT = 20_000;
const MESSAGES_PER_SECOND = 2000;
/** Pings, one a second, that may go unanswered. They are counted, not timed, so a suspended tab is safe. */
const MISSED_PINGS = 30;

export interface FrameOptions {
  library: FrameLibrary;
  /** What the output is, for screen readers and notes, such as "Plotly chart". */
  title: string;
  /** "data" unless given. Only what `gateScripts` lets through may ask for "script". */
  tier?: Tier;
}

export interface FrameEvents {
  /** Given what the library sent, which is untrusted. If this throws, the frame fails. */
  receive(data: unknown): void;
  resized?(height: number): void;
  /** The frame has been removed. `reason` can follow a colon. */
  failed(reason: string): void;
}

/** One library running in an opaque-origin frame that fills `parent`, and the page's end of its port. */
export class SealedFrame {
  readonly #wrapper: HTMLIFrameElement;
  readonly #channel = new MessageChannel();
  #ticker?: ReturnType<typeof setInterval>;
  #theme = "";
  #missedPings = 0;
  #messagesThisSecond = 0;
  #isClosed = false;

  constructor(
    private readonly parent: HTMLElement,
    options: FrameOptions,
    private readonly events: FrameEvents,
  ) {
    this.#wrapper = h("iframe", { title: options.title });
    this.restyle();
    this.#channel.port1.onmessage = ({ data }) => {
      try {
        this.#receive(data);
      } catch (error) {
        this.fail(error);
      }
    };
    this.#open(options).catch((error) => this.fail(error));
  }

  /** May be called at once: what is sent waits for the library. */
  send(data: unknown): void {
    this.#post({ type: "data", data });
  }

  /** Tells the frame how the page looks now, if that has changed. */
  restyle(theme: Theme = themeAt(this.parent)): void {
    if (JSON.stringify(theme) === this.#theme) return;
    this.#theme = JSON.stringify(theme);
    // A frame is transparent only while its scheme is that of its element.
    for (const element of [this.#wrapper, this.#wrapper.contentDocument?.documentElement]) {
      element?.style.setProperty("color-scheme", theme.dark ? "dark" : "light");
    }
    this.#post({ type: "theme", theme });
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#ticker);
    this.#channel.port1.close();
    this.#wrapper.remove();
  }

  /** Does nothing once the frame is closed. */
  fail(error: unknown): void {
    if (this.#isClosed) return;
    this.close();
    this.events.failed(messageOf(error));
  }

  async #open({ library, tier = "data" }: FrameOptions): Promise<void> {
    const [script, inner] = await Promise.all([download(library), openSealed(this.#wrapper, this.parent, tier)]);
    if (this.#isClosed) return this.close();
    inner.postMessage(script, "*", [this.#channel.port2]);
    this.#ticker = setInterval(() => this.#tick(), 1000);
  }

  #tick(): void {
    this.#messagesThisSecond = 0;
    if (++this.#missedPings > MISSED_PINGS) this.fail("it stopped responding");
    else this.#post({ type: "ping" });
  }

  #receive(message: unknown): void {
    this.#missedPings = 0;
    if (++this.#messagesThisSecond > MESSAGES_PER_SECOND) throw new Error("it flooded the page with messages");
    const { type, data, height, reason, image } = isRecord(message) ? message : ({} as Record<string, unknown>);
    if (type === "data") this.events.receive(data);
    else if (type === "height" && typeof height === "number") this.events.resized?.(Math.min(height, MAX_HEIGHT));
    else if (type === "save" && image instanceof Blob) this.#save(image);
    else if (type === "escape") this.#leave();
    else if (type === "failed" && typeof reason === "string") throw new Error(reason.slice(0, 300));
    else if (type === "blocked") throw blockedByPage("script-src blob:");
    else if (type !== "pong") throw new Error("it sent a malformed message");
  }

  get #isInUse(): boolean {
    return (this.#wrapper.getRootNode() as Document | ShadowRoot).activeElement === this.#wrapper;
  }

  #save(image: Blob): void {
    if (!this.#isInUse || !navigator.userActivation.isActive) return;
    const href = URL.createObjectURL(new Blob([image], { type: "image/png" }));
    h("a", { href, download: "chart.png" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  /** Gives the keyboard back to the page, whose shortcuts hear nothing that is typed in a frame. */
  #leave(): void {
    if (!this.#isInUse) return;
    this.parent.focus({ preventScroll: true });
    this.parent.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true, composed: true }));
  }

  #post(message: ToFrame): void {
    this.#channel.port1.postMessage(message);
  }
}
