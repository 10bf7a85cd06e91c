import { releaseProxy, wrap } from "comlink";
import { ignore, onAbort } from "../async/signals.js";
import type { FileChange, GuestChange } from "../protocol/file-changes.js";
import { type KernelReply, replySchemas } from "../protocol/guest-schemas.js";
import type { KernelCalls, SaveRequest, Snapshot } from "../protocol/kernel.js";
import { FloodGuard } from "./flood-guard.js";
import { Frame } from "./frame.js";
import type { Network } from "./network.js";

const TICK_MS = 1000;

/** How much longer a call or a stop may take in all, while the worker says that it is importing a library. */
export const IMPORT_PATIENCE_MS = 120_000;

/** Ticks that a call may take before the worker counts as hung. Once a run has started, it has a clock of its own. */
const PATIENCE: Record<PendingCall["method"], number> = {
  run: 8,
  supervised: Infinity,
  echo: Infinity,
  compile: 120,
  boot: 120,
  open: 60,
  save: 60,
  applyFiles: 8,
  complete: 8,
  help: 8,
  variables: 8,
  endWork: 8,
  ping: 8,
};

/**
 * Posts that may come unasked. Our own kernel batches, and stays under half of this. It must be low, since a flood slows
 * Firefox's delivery to a few thousand.
 */
const MESSAGES_PER_SECOND = 500;
/** What each call or post of ours adds to that allowance, since the kernel answers those without batching. */
const MESSAGES_PER_CALL = 20;

/** Posting a Blob is slow enough that a thousand in one message would be a long task. */
const FILES_PER_CALL = 200;

interface PendingCall {
  method: keyof KernelCalls | "supervised";
  ticksLeft: number;
  importMsLeft: number;
  reject(error: Error): void;
}

/**
 * The host's handle on one worker in its own frame. Its replies are checked here, and once it has
 * ended, for whatever cause, every call rejects: Comlink alone would leave them pending.
 */
export class IsolatedWorker {
  /** Given whatever the worker posts that is no reply to a call. Nothing has checked it yet. */
  onPost: ((data: unknown) => void) | undefined;
  onEnd: ((reason: Error) => void) | undefined;
  /** Given what timers and tasks wrote. Calls wait for it. */
  onFiles: ((changes: GuestChange[]) => Promise<void>) | undefined;
  /** Asked after each routine ping for what others have changed, which timers and threads should see. Calls wait for it. */
  catchUp: (() => Promise<FileChange[]>) | undefined;
  /** As of the last ping. */
  memoryMb: number | null = null;
  /** As of the last ping, whether something goes on in it that sleep would end. */
  hasWork = false;
  onWorkChanged: ((hasWork: boolean) => void) | undefined;

  readonly #frame: Frame;
  readonly #kernel: Record<keyof KernelCalls, (...args: unknown[]) => Promise<unknown>> & { [releaseProxy](): void };
  readonly #pending = new Set<PendingCall>();
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS);
  #ping: Promise<void> | undefined;
  readonly #flood = new FloodGuard(MESSAGES_PER_SECOND);
  #endedBy: Error | undefined;
  #importEndedAt = -Infinity;

  constructor(script: Promise<Blob>, network: Network) {
    this.#frame = new Frame(script, network, (error) => this.end(error));
    this.#frame.port.addEventListener("message", ({ data }) => this.#receive(data));
    // Comlink would start it only at the first call, and another build's engine gets none.
    this.#frame.port.start();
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

  /** Sends a long list in parts, and gives the last part, for the next call. That call reports a worker that has ended. */
  async sendAhead(files: FileChange[]): Promise<FileChange[]> {
    let at = 0;
    for (; files.length - at > FILES_PER_CALL; at += FILES_PER_CALL) {
      await this.call("applyFiles", files.slice(at, at + FILES_PER_CALL)).catch((error) => this.end(error));
    }
    return files.slice(at);
  }

  /** Once `hurry` aborts, a long save gives way. */
  save(request: SaveRequest, hurry?: AbortSignal): Promise<Snapshot> {
    const hurryUrl = hurry && this.#frame.hurryUrl;
    const unsubscribe = onAbort(hurry, () => this.#frame.hurry());
    return this.call("save", { ...request, hurryUrl }).finally(unsubscribe);
  }

  /** Pending while a ping is under way. */
  get pinging(): Promise<void> | undefined {
    return this.#ping;
  }

  post(data: unknown): void {
    this.#flood.spend(-MESSAGES_PER_CALL);
    this.#frame.port.postMessage(data);
  }

  /** The worker has begun what it was given, so from here on a long silence does not mean that it hangs. */
  noteStarted(): void {
    for (const call of this.#pending) if (call.method === "run") call.ticksLeft = Infinity;
  }

  noteImporting(isImporting: boolean): void {
    this.#importEndedAt = isImporting ? Infinity : performance.now();
  }

  /** Whether the worker says that it has been importing a library in the last `ms`. */
  hasImportedWithin(ms: number): boolean {
    return performance.now() - this.#importEndedAt < ms;
  }

  /** The signal to send with a run, which `raise` then sets off. */
  signalUrl(): Promise<string> {
    return this.whileAlive("supervised", () => this.#frame.signal);
  }

  raise(): void {
    this.#frame.raise();
  }

  /** Resolves once the worker has shown itself responsive, or has ended. It ends a worker that stays busy. */
  ping(isRoutine = false): Promise<void> {
    this.#ping ??= this.signalUrl()
      .then(async (url) => {
        const { memoryMb, hasWork, files } = await this.#invoke("ping", [url]);
        const hadWork = this.hasWork;
        this.memoryMb = memoryMb;
        this.hasWork = hasWork;
        if (files.length > 0) await this.onFiles?.(files);
        if (hadWork !== hasWork) this.onWorkChanged?.(hasWork);
        if (isRoutine) await this.sendFiles((await this.catchUp?.()) ?? []);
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

  /** Call it between runs. */
  async sendFiles(files: FileChange[]): Promise<void> {
    for (let at = 0; at < files.length; at += FILES_PER_CALL) {
      await this.#invoke("applyFiles", [files.slice(at, at + FILES_PER_CALL)]).catch((error) => this.end(error));
    }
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
    this.#flood.spend(-MESSAGES_PER_CALL);
    const reply = await this.whileAlive(method, () =>
      this.#kernel[method](...args).catch((thrown) => Promise.reject(new Error(describe(thrown)))),
    );
    const parsed = replySchemas[method].safeParse(reply);
    if (parsed.success) return parsed.data as KernelReply<M>;
    this.end(new Error(`it sent a malformed reply to ${method}`, { cause: parsed.error }));
    throw this.#endedBy;
  }

  /**
   * Waits for something that the worker must do, and rejects if it ends first. No ping is sent meanwhile. "supervised"
   * is for work that has a watchdog of its own, and "run" for work that has one once `noteStarted` is called.
   */
  whileAlive<T>(method: PendingCall["method"], start: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.endedBy) return reject(this.#endedBy);
      const call = { method, ticksLeft: PATIENCE[method], importMsLeft: IMPORT_PATIENCE_MS, reject };
      this.#pending.add(call);
      start()
        .finally(() => this.#pending.delete(call))
        .then(resolve, reject);
    });
  }

  #tick(): void {
    // This keeps the window short while the worker says nothing.
    this.#flood.spend(0);
    this.#frame.checkAlive();
    for (const call of this.#pending) {
      if (call.importMsLeft > 0 && this.hasImportedWithin(TICK_MS)) call.importMsLeft -= TICK_MS;
      else if (call.ticksLeft-- <= 0) this.end(new Error("it stopped responding"));
    }
    if (this.#pending.size === 0) void this.ping(true);
  }

  #receive(data: unknown): void {
    if (!this.#flood.spend(1)) this.end(new Error("it flooded the page with messages"));
    // One with an id is a reply, which Comlink takes.
    if (!this.#endedBy && !(data as { id?: unknown } | null)?.id) this.onPost?.(data);
  }
}

/** What Comlink rethrows is the guest's own making, down to the type of its `message`. */
function describe(thrown: unknown): string {
  const message = (thrown as { message?: unknown } | null)?.message;
  return typeof message === "string" ? message.slice(0, 2000) : "the worker failed";
}
