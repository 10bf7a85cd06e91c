import { onAbort } from "../async/signals.js";
import type { Network } from "../isolation/network.js";
import type { SlotHolder, WorkerSlots } from "../kernel/worker-slots.js";
import type { HeadStart } from "../learning/head-start.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import { contextNotFound, isRunning } from "./record.js";
import type { RecordKeeper } from "./record-keeper.js";
import type { Awake, Waker } from "./waker.js";

/**
 *   asleep ──wake──▶ starting ──▶ awake
 *     ▲                 │           │
 *     └─────────────────┴───────────┘  discard, a failed start, or the worker's death
 *
 * `stop` leads from any of them to stopped, which is final. Aborting `life` ends the worker and all that hangs on it.
 */
type Phase =
  | { name: "asleep" | "stopped" }
  | { name: "starting"; life: AbortController; ready: Promise<Awake> }
  | { name: "awake"; life: AbortController; awake: Awake };

export interface LifecycleListener extends SlotHolder {
  /** A start ended, well or not. */
  onStarted(awake: Awake | undefined): void;
  /** The worker ended, and not by `discard` or `stop`. */
  onDied(reason: Error, duringRun: boolean): void;
}

/** Whether a context has a worker, and the only code that changes that. */
export class Lifecycle {
  #phase: Phase = { name: "asleep" };
  #lastWrites: Promise<void> | undefined;

  constructor(
    private readonly keeper: RecordKeeper,
    private readonly waker: Waker,
    private readonly slots: WorkerSlots,
    private readonly listener: LifecycleListener,
  ) {}

  get phase(): Phase["name"] {
    return this.#phase.name;
  }

  get awake(): Awake | undefined {
    // Reading `endedBy` checks whether the page has removed the frame, which would end the worker and change the phase.
    return this.#phase.name === "awake" && !this.#phase.awake.kernel.worker.endedBy ? this.#phase.awake : undefined;
  }

  /** `network` is the policy of the worker, if this call is the one that starts it. */
  async wake(network: Network): Promise<Awake> {
    const { awake } = this;
    if (awake) return awake;
    if (this.#phase.name === "stopped") throw contextNotFound(this.keeper.record.id);
    if (this.#phase.name === "starting") return this.#phase.ready;
    const life = new AbortController();
    const ready = this.#start(network, life);
    this.#phase = { name: "starting", life, ready };
    this.keeper.update({ state: "starting", hasWork: undefined });
    return ready;
  }

  /** Exchanges the worker for one that is further on. The old one serves on if that fails, or if `signal` aborts. */
  async moveOn(headStart: HeadStart, signal: AbortSignal | undefined): Promise<void> {
    const old = this.#phase;
    if (old.name !== "awake") return;
    const life = new AbortController();
    const giveUp = () => life.abort(new Error("it was no longer needed"));
    const subscriptions = [signal, old.life.signal].map((it) => onAbort(it, giveUp));
    try {
      const successor = this.waker.succeed(this.keeper, old.awake.network, life.signal, headStart);
      // A checkpoint's Blobs would end with the frame that made them.
      const [awake] = await Promise.all([successor, old.awake.checkpointer.settled()]);
      this.#enter(life, awake);
    } catch {
      return giveUp();
    } finally {
      for (const unsubscribe of subscriptions) unsubscribe();
    }
    old.life.abort(new Error("another worker took over"));
  }

  /** Ends the worker at once, unsaved. What is waiting on it rejects with `reason`. */
  discard(reason: Error, next: "asleep" | "stopped" = "asleep"): void {
    const phase = this.#phase;
    if (phase.name === "stopped") return;
    this.#phase = { name: next };
    if (!("life" in phase)) return;
    if (phase.name === "awake") this.#lastWrites = phase.awake.checkpointer.settled();
    phase.life.abort(reason);
    if (next === "asleep") this.keeper.update({ state: "asleep" });
    this.slots.release(this.listener);
  }

  stop(): void {
    this.discard(contextNotFound(this.keeper.record.id), "stopped");
  }

  /** Resolves when no checkpoint of an ended worker is still being written. */
  async settled(): Promise<void> {
    await this.#lastWrites;
  }

  async #start(network: Network, life: AbortController): Promise<Awake> {
    const { keeper, listener } = this;
    try {
      await this.settled();
      life.signal.throwIfAborted();
      await this.slots.acquire(listener, life.signal);
      life.signal.throwIfAborted();
      const awake = await this.waker.wake(keeper, network, life.signal);
      this.#enter(life, awake);
      return awake;
    } catch (cause) {
      const error = life.signal.aborted ? life.signal.reason : startFailure(cause);
      if (!life.signal.aborted) this.discard(error);
      listener.onStarted(undefined);
      throw error;
    }
  }

  #enter(life: AbortController, awake: Awake): void {
    const { keeper, listener } = this;
    const { worker } = awake.kernel;
    if (worker.endedBy) throw worker.endedBy;
    worker.onEnd = (reason) => {
      if (life.signal.aborted) return;
      const duringRun = isRunning(keeper.record);
      keeper.update({ lossCause: reason.message });
      this.discard(reason);
      listener.onDied(reason, duringRun);
    };
    this.#phase = { name: "awake", life, awake };
    keeper.update({ state: "idle" });
    listener.onStarted(awake);
  }
}

function startFailure(cause: unknown): SandboxError {
  if (cause instanceof SandboxError) return cause;
  return new SandboxError("CONTEXT_CREATION_FAILED", `The context could not start: ${messageOf(cause)}`, { cause });
}
