import type { Output, OutputEdit } from "../protocol/outputs.js";

/** Output is reported at most this often. */
const INTERVAL_MS = 250;
/** Silence is reported this often, so that a client that restarts its timeout on progress waits for a long call. */
const HEARTBEAT_MS = 5000;
const MESSAGE_CHARS = 1000;

/** Turns a call's output into progress reports: a count that grows, and the text printed since the last one. */
export class ProgressReporter {
  readonly #report: (progress: { progress: number; message: string }) => void;
  #count = 0;
  #text = "";
  #reportedAt = -Infinity;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(report: (progress: { progress: number; message: string }) => void) {
    this.#report = report;
    this.#flushIn(HEARTBEAT_MS);
  }

  add(output: Output | OutputEdit): void {
    if (output.output_type !== "stream") return;
    this.#text = (this.#text + output.text).slice(-MESSAGE_CHARS);
    const wait = this.#reportedAt + INTERVAL_MS - performance.now();
    if (wait > 0) this.#flushIn(wait);
    else this.#flush();
  }

  /** Stops reporting. Text that is still waiting is dropped, as the call's result holds it. */
  stop(): void {
    clearTimeout(this.#timer);
  }

  #flushIn(delay: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#flush(), delay);
  }

  #flush(): void {
    this.#report({ progress: ++this.#count, message: this.#text.toWellFormed() || "Still working" });
    this.#text = "";
    this.#reportedAt = performance.now();
    this.#flushIn(HEARTBEAT_MS);
  }
}
