import { action, note } from "../dom.js";
import { type FrameOptions, SealedFrame } from "./frame.js";
import { watchTheme } from "./page-theme.js";

const TAG = "sandtab-sealed";
/** Frames that stay alive out of sight, so that scrolling back finds a chart zoomed as it was left. */
const MAX_UNSEEN = 6;
/** An output must stay in sight this long to be drawn, so that scrolling past it costs nothing. */
const SETTLE_MS = 80;

/** The page's side of the talk with one frame. */
export interface Connection {
  /** Given what the library sent, which is untrusted. Throw to refuse it: a note then takes the frame's place. */
  receive?(data: unknown): void;
  /** The frame is gone. */
  closed?(): void;
}

export interface SealedViewOptions extends FrameOptions {
  /** Pixels to set aside until the frame has measured itself. */
  height: number;
  /** What to say until then. */
  waiting?: string;
  /** The frame holds state that `connect` cannot give it again, so it is not ended for being out of sight. */
  keep?: boolean;
  /** Called for each new frame: when the view first comes into sight, and again if it was ended or moved meanwhile. */
  connect(send: (data: unknown) => void, fail: (reason: unknown) => void): Connection | undefined;
}

/** Oldest first. */
const unseen = new Set<HTMLElement & { stop(): void }>();

function define(): void {
  class SealedView extends HTMLElement {
    options!: SealedViewOptions;
    #frame?: SealedFrame;
    #connection?: Connection;
    #timer?: ReturnType<typeof setTimeout>;
    #hasFailed = false;
    readonly #sight = new IntersectionObserver((entries) => this.#seen(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: "200px",
      scrollMargin: "200px",
    } as IntersectionObserverInit);

    constructor() {
      super();
      queueMicrotask(() => watchTheme(this, () => this.#frame?.restyle()));
    }

    connectedCallback() {
      this.#sight.observe(this);
    }

    disconnectedCallback() {
      this.#sight.disconnect();
      this.stop();
    }

    stop() {
      clearTimeout(this.#timer);
      unseen.delete(this);
      this.#frame?.close();
      this.#connection?.closed?.();
      this.#frame = this.#connection = undefined;
    }

    #seen(isInSight: boolean) {
      clearTimeout(this.#timer);
      unseen.delete(this);
      if (isInSight && this.#frame) this.#frame.restyle();
      else if (isInSight && !this.#hasFailed) this.#timer = setTimeout(() => this.#start(), SETTLE_MS);
      else if (this.#frame && !this.options.keep) unseen.add(this);
      if (unseen.size > MAX_UNSEEN) unseen.values().next().value?.stop();
    }

    #start() {
      this.#hasFailed = false;
      const waiting = note(this.options.waiting ?? "");
      waiting.style.position = "absolute";
      this.replaceChildren(waiting);
      this.style.height ||= `${this.options.height}px`;
      const frame = new SealedFrame(this, this.options, {
        receive: (data) => this.#connection?.receive?.(data),
        resized: (height) => {
          waiting.remove();
          this.style.height = `${height}px`;
        },
        failed: (reason) => this.#fail(reason),
      });
      this.#frame = frame;
      const fail = (reason: unknown) => frame.fail(reason);
      try {
        this.#connection = this.options.connect((data) => frame.send(data), fail);
      } catch (error) {
        fail(error);
      }
    }

    #fail(reason: string) {
      this.stop();
      this.#hasFailed = true;
      this.style.height = "";
      const again = action("Try again", () => this.#start());
      this.replaceChildren(note(`This ${this.options.title} cannot be shown: ${reason.replace(/\.$/, "")}. `, again));
    }
  }
  customElements.define(TAG, SealedView);
}

/** An element that runs a library in a sealed frame while it is in sight, as tall as its content and themed as the page. */
export function sealedView(options: SealedViewOptions): HTMLElement {
  if (!customElements.get(TAG)) define();
  const view = Object.assign(document.createElement(TAG), { options, tabIndex: -1 });
  view.style.cssText = `display: block; position: relative; outline: 0; height: ${options.height}px`;
  return view;
}
