import frameScript from "virtual:worker/frame";
import { ignore } from "../async/signals.js";
import type { FrameCommand, FrameReport } from "../protocol/frame.js";
import { conceal } from "./conceal.js";
import { contentSecurityPolicy, type Network } from "./network.js";
import { blockedByPage } from "./page-policy.js";

/** Pings left unanswered before the frame may count as dead. They are counted, not timed, so a suspended tab is safe. */
const MISSED_PINGS = 4;
/** While something is awaited of it: its start, which can mean starting a process, or a new signal. */
const MISSED_PINGS_WHEN_NEEDED = 30;

const attached = new Set<Frame>();

/** An opaque-origin frame that holds one worker. Its policy is the worker's network policy. */
export class Frame {
  /** The host's end of the worker's port. */
  readonly port: MessagePort;
  readonly #element = document.createElement("iframe");
  readonly #window: Window | null;
  /** A blob: URL that stays readable until the next `hurry`. */
  hurryUrl: string | undefined;
  readonly #control: MessagePort;
  #signal!: Promise<string>;
  #deliverSignal: ((url: string) => void) | undefined;
  /** Not counted until its script has been downloaded. */
  #missedPings = -Infinity;
  #hasAnswered = false;

  constructor(
    script: Promise<Blob>,
    network: Network,
    private readonly onFailure: (error: Error) => void,
  ) {
    const control = new MessageChannel();
    const kernel = new MessageChannel();
    this.port = kernel.port1;
    this.#control = control.port1;
    this.#control.onmessage = ({ data }: MessageEvent<FrameReport>) => this.#receive(data);
    this.#expectSignal();

    const element = this.#element;
    element.sandbox.add("allow-scripts");
    conceal(element);
    element.dataset.sandtab = "";
    // The empty frame within is a sign of life: see `#hasDied`.
    element.srcdoc = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(network)}"><script>${frameScript}</script><iframe></iframe>`;
    // Outside <body>, which client-side routers replace.
    document.documentElement.append(element);
    attached.add(this);
    this.#window = element.contentWindow;
    const loaded = new Promise((resolve) => element.addEventListener("load", resolve));
    Promise.all([script, loaded]).then(([source]) => {
      this.#window?.postMessage(source, "*", [control.port2, kernel.port2]);
    }, onFailure);
    script.then(() => {
      this.#missedPings = 0;
    }, ignore);
  }

  /** A blob: URL that stays readable until the next `raise`. It never settles once the frame is dead. */
  get signal(): Promise<string> {
    return this.#signal;
  }

  /** Tells the worker to stop what it is running. */
  raise(): void {
    if (this.#deliverSignal) return;
    this.#expectSignal();
    this.#send("raise");
    this.#missedPings = Math.min(this.#missedPings, MISSED_PINGS);
  }

  hurry(): void {
    this.#send("hurry");
  }

  /** Moving or removing a frame ends its worker with no event. */
  checkAttached(): void {
    if (this.#element.contentWindow !== this.#window) this.onFailure(new Error("its frame was removed from the page"));
  }

  /** Call about once a second: a frame whose process died gives no other sign. */
  checkAlive(): void {
    this.checkAttached();
    this.#send("ping");
    if (++this.#missedPings <= MISSED_PINGS) return;
    // Frames share a process. Those that died with this one must not be given a run.
    const dead = [...attached].filter((frame) => frame.#hasDied);
    for (const frame of dead) frame.onFailure(new Error("its process ended, most likely out of memory"));
    if (attached.has(this) && this.#deliverSignal && this.#missedPings > MISSED_PINGS_WHEN_NEEDED) {
      this.onFailure(new Error("its frame does not respond; if an output's script is stuck, reload the page"));
    }
  }

  /**
   * Silence alone proves nothing: in Chromium a busy output's frame shares this one's thread, while the worker goes on.
   * When the process ends, though, the browser removes the frames within, and their count can be read across origins.
   */
  get #hasDied(): boolean {
    return this.#hasAnswered && this.#window?.length === 0;
  }

  remove(): void {
    attached.delete(this);
    this.#element.remove();
    this.#control.close();
    this.port.close();
  }

  #expectSignal(): void {
    this.#signal = new Promise((resolve) => {
      this.#deliverSignal = resolve;
    });
  }

  #receive(report: FrameReport): void {
    this.#missedPings = 0;
    this.#hasAnswered = true;
    if (report.type === "signal") this.hurryUrl = report.hurryUrl;
    if (report.type === "blocked") this.onFailure(blockedByPage(report.what));
    else if (report.raised) {
      this.#deliverSignal?.(report.url);
      this.#deliverSignal = undefined;
    }
  }

  #send(command: FrameCommand): void {
    this.#control.postMessage(command);
  }
}
