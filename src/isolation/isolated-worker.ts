import { releaseProxy, wrap } from "comlink";
import { ignore } from "../async/signals.js";
import { toWireError } from "../protocol/errors.js";
import { guestMessageSchema, type KernelReply, replySchemas } from "../protocol/guest-schemas.js";
import type { Answers, FileChange, GuestRequest, KernelCalls, Reply } from "../protocol/kernel.js";
import type { GuestOutput } from "../protocol/outputs.js";
import { Frame } from "./frame.js";
import type { Network } from "./network.js";

const TICK_MS = 1000;

/** Ticks that a call may take before the worker counts as hung. Once a run has started, it has a clock of its own. */
const PATIENCE: Record<PendingCall["method"], number> = {
  signal: Infinity,
  run: 8,
  answer: Infinity,
  boot: 120,
  open: 60,
  save: 60,
  complete: 8,
  variables: 8,
  ping: 8,
};

/**
 * Messages that may come unasked. Our own kernel batches, and sends a few dozen. It must be low, since a flood slows
 * Firefox's delivery to a few thousand.
 */
const MESSAGES_PER_SECOND = 500;
/** What each call of ours adds to that allowance: its reply and a little output. */
const MESSAGES_PER_CALL = 10;
const MAX_OPEN_REQUESTS = 20_000;

export interface GuestListener {
  output(outputs: GuestOutput[]): void;
  request(request: GuestRequest): Promise<Answers[keyof Answers]>;
}

interface PendingCall {
  method: keyof KernelCalls | "signal";
  ticksLeft: number;
  reject(error: Error): void;
}

/**
 * The host's handle on one worker in its own frame. Everything that the worker says is checked here, and once it has
 * ended, for whatever cause, every call rejects: Comlink alone would leave them pending.
 */
export class IsolatedWorker {
  listener: GuestListener | undefined;
  onEnd: ((reason: Error) => void) | undefined;
  /** Given what timers and tasks wrote. Calls wait for it. */
  onFiles: ((changes: FileChange[]) => Promise<void>) | undefined;
  /** As of the last ping. */
  memoryMb: number | null = null;

  readonly #frame: Frame;
  readonly #kernel: Record<keyof KernelCalls, (...args: unknown[]) => Promise<unknown>> & { [releaseProxy](): void };
  readonly #pending = new Set<PendingCall>();
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS);
  #ping: Promise<void> | undefined;
  #messages = 0;
  /** The times of the last two ticks. Allowing for both spans lets in the backlog of a page that was busy. */
  #ticks: [earlier: number, latest: number] = [performance.now() - TICK_MS, performance.now()];
  #openRequests = 0;
  #endedBy: Error | undefined;

  constructor(script: Promise<Blob>, network: Network) {
    this.#frame = new Frame(script, network, (error) => this.end(error));
    this.#frame.port.addEventListener("message", ({ data }) => this.#receive(data));
    this.#kernel = wrap(this.#frame.port) as never;
  }

  /** Why the worker ended, as words that follow "because". Undefined while it lives. */
  get endedBy(): Error | undefined {
    if (!this.#endedBy) this.#frame.checkAttached();
    return this.#endedBy;
  }

  /** Waits out a ping that is under way, so that a worker found hung is never blamed on this call. */
  async call<M extends keyof KernelCalls>(method: M, ...args: Parameters<KernelCalls[M]>): Promise<KernelReply<M>> {
    if (this.#ping) await this.#ping;
    return this.#invoke(method, args);
  }

  /** The signal to send with a run, which `raise` then sets off. */
  signalUrl(): Promise<string> {
    return this.#whileAlive("signal", () => this.#frame.signal);
  }

  raise(): void {
    this.#frame.raise();
  }

  /** Resolves once the worker has shown itself responsive, or has ended. Call it only between runs. */
  ping(): Promise<void> {
    this.#ping ??= this.signalUrl()
      .then(async (url) => {
        const { memoryMb, files } = await this.#invoke("ping", [url]);
        this.memoryMb = memoryMb;
        if (files.length > 0) await this.onFiles?.(files);
      })
      .catch(ignore)
      .finally(() => {
        this.#ping = undefined;
      });
    return this.#ping;
  }

  /** Resolves once `onFiles` has had all that was written so far, which a ping already under way may miss. */
  async collectFiles(): Promise<void> {
    await this.#ping;
    await this.ping();
  }

  end(reason: Error): void {
    if (this.#endedBy) return;
    this.#endedBy = reason;
    clearInterval(this.#ticker);
    // Comlink holds the port until its proxy is collected, and the port's listener holds the proxy.
    this.#kernel[releaseProxy]();
    this.#frame.remove();
    for (const { reject } of this.#pending) reject(reason);
    this.onEnd?.(reason);
  }

  async #invoke<M extends keyof KernelCalls>(method: M, args: unknown[]): Promise<KernelReply<M>> {
    this.#messages -= MESSAGES_PER_CALL;
    const reply = await this.#whileAlive(method, () =>
      this.#kernel[method](...args).catch((thrown) => Promise.reject(new Error(describe(thrown)))),
    );
    const parsed = replySchemas[method].safeParse(reply);
    if (parsed.success) return parsed.data as KernelReply<M>;
    this.end(new Error(`it sent a malformed reply to ${method}`, { cause: parsed.error }));
    throw this.#endedBy;
  }

  #whileAlive<T>(method: PendingCall["method"], start: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.endedBy) return reject(this.#endedBy);
      const call = { method, ticksLeft: PATIENCE[method], reject };
      this.#pending.add(call);
      start()
        .finally(() => this.#pending.delete(call))
        .then(resolve, reject);
    });
  }

  #tick(): void {
    this.#messages = -MESSAGES_PER_CALL * this.#pending.size;
    this.#ticks = [this.#ticks[1], performance.now()];
    this.#frame.checkAlive();
    for (const call of this.#pending) {
      if (call.ticksLeft-- <= 0) this.end(new Error("it stopped responding"));
    }
    if (this.#pending.size === 0) void this.ping();
  }

  #receive(data: unknown): void {
    const allowance = (MESSAGES_PER_SECOND * (performance.now() - this.#ticks[0])) / 1000;
    if (++this.#messages > allowance) this.end(new Error("it flooded the page with messages"));
    // One with an id is a reply, which Comlink takes.
    if (this.#endedBy || (data as { id?: unknown } | null)?.id) return;
    const { data: message } = guestMessageSchema.safeParse(data);
    if (message?.type === "output") this.listener?.output(message.outputs);
    else if (message?.type === "started") this.#onRunStarted();
    else if (message?.type === "request") void this.#answer(message.requestId, message.request);
    else if (message?.type === "fatal") this.end(new Error(`its runtime failed: ${message.message.slice(0, 500)}`));
  }

  #onRunStarted(): void {
    for (const call of this.#pending) if (call.method === "run") call.ticksLeft = Infinity;
  }

  async #answer(requestId: number, request: GuestRequest): Promise<void> {
    let reply: Reply;
    // Requests have a limit of their own, which covers the output that goes before each.
    this.#messages -= 2;
    if (++this.#openRequests > MAX_OPEN_REQUESTS) return this.end(new Error("it flooded the page with requests"));
    try {
      if (!this.listener) throw new Error("The worker belongs to no context");
      reply = { value: await this.listener.request(request) };
    } catch (error) {
      reply = { error: toWireError(error) };
    }
    await this.#invoke("answer", [requestId, reply]).catch(ignore);
    this.#openRequests--;
  }
}

/** What Comlink rethrows is the guest's own making, down to the type of its `message`. */
function describe(thrown: unknown): string {
  const message = (thrown as { message?: unknown } | null)?.message;
  return typeof message === "string" ? message.slice(0, 2000) : "the worker failed";
}
