export type StopReason = "interrupt" | "timeout";

/** A poll is a synchronous request of about a millisecond, so this many leave the guest nearly all of its time. */
const POLL_MS = 25;
/** Where polls are slower, as when they wait for a busy page, they are spread out, but no further than this. */
const SLOWEST_POLL_MS = 100;

/**
 * Tells busy code that it should stop, with no SharedArrayBuffer: the frame revokes a blob: URL, and reading that URL
 * then fails. The deadline is checked here too, because a hidden page's timers are throttled.
 */
export class StopFlag {
  #url: string | undefined;
  #spentUrl: string | undefined;
  #reason: StopReason | undefined;
  #deadline = Infinity;
  #nextPoll = 0;
  /** How many waits for a person or for packages are open. */
  #waits = 0;
  #checkedAt = 0;
  /** Whether the thread has been held ever since the last check. */
  #isHeld = false;

  /** `onCheck` runs on every check, which is the only turn that other work gets while guest code is busy. */
  constructor(private readonly onCheck: (time: number) => void) {}

  /** Why the code should stop, as last seen. It stays set until the flag is armed again. */
  get reason(): StopReason | undefined {
    return this.#reason;
  }

  /** Clears the flag. Without a URL it goes on watching the last one. A URL that has said stop is not read again. */
  arm(timeoutMs: number, url: string | undefined = this.#url): void {
    const time = performance.now();
    if (url !== this.#spentUrl) this.#url = url;
    this.#reason = undefined;
    this.#deadline = time + timeoutMs;
    this.#nextPoll = time + POLL_MS;
    this.#checkedAt = time;
  }

  /** Reads the clock on every call, so a hot path should call it about once a millisecond at most. */
  check(): StopReason | undefined {
    const time = performance.now();
    this.onCheck(time);
    if (this.#reason) return this.#reason;
    if (this.#waits > 0) this.#discountIdleTime(time);
    if (time >= this.#deadline) this.#reason = "timeout";
    else if (time >= this.#nextPoll && this.#url !== undefined) {
      if (isRevoked(this.#url)) {
        this.#reason = "interrupt";
        this.#spentUrl = this.#url;
        this.#url = undefined;
      }
      const cost = performance.now() - time;
      this.#nextPoll = time + cost + Math.min(Math.max(POLL_MS, 10 * cost), SLOWEST_POLL_MS);
    }
    return this.#reason;
  }

  /** Keeps the wait for `work` off the run's clock. Time in which other guest code holds the thread still counts. */
  async uncounted<T>(work: () => Promise<T>): Promise<T> {
    if (this.#waits++ === 0) this.#checkedAt = performance.now();
    try {
      return await work();
    } finally {
      this.#discountIdleTime(performance.now());
      this.#waits--;
    }
  }

  /** A timer fires only when the thread is free, so two checks with no timer between them enclose busy time. */
  #discountIdleTime(time: number): void {
    if (!this.#isHeld) {
      this.#deadline += time - this.#checkedAt;
      this.#isHeld = true;
      setTimeout(() => {
        this.#isHeld = false;
      });
    }
    this.#checkedAt = time;
  }
}

export function isRevoked(url: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.send();
    return request.status !== 200;
  } catch (error) {
    // A guest that has used up the stack makes any call fail, which is no signal.
    return (error as Error).name === "NetworkError";
  }
}
