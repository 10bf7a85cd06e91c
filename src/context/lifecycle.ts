import type { Environment } from "../api/environment.js";
import type { SlotHolder } from "../kernel/worker-slots.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import { contextNotFound } from "./record.js";
import type { RecordKeeper } from "./record-keeper.js";
import { type Awake, wake } from "./wake.js";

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
  onDied(reason: Error): void;
}

/** Whether a context has a worker, and the only code that changes that. */
export class Lifecycle {
  #phase: Phase = { name: "asleep" };
  #lastWrites: Promise<void> | undefined;

  constructor(
    private readonly env: Environment,
    private readonly keeper: RecordKeeper,
    private readonly listener: LifecycleListener,
  ) {}

  get phase(): Phase["name"] {
    return this.#phase.name;
  }

  get awake(): Awake | undefined {
    // Asking finds out a frame that was removed, and so may change the phase.
    return this.#phase.name === "awake" && !this.#phase.awake.kernel.worker.endedBy ? this.#phase.awake : undefined;
  }

  async wake(): Promise<Awake> {
    const { awake } = this;
    if (awake) return awake;
    if (this.#phase.name === "stopped") throw contextNotFound(this.keeper.record.id);
    if (this.#phase.name === "starting") return this.#phase.ready;
    const life = new AbortController();
    const ready = this.#start(life);
    this.#phase = { name: "starting", life, ready };
    this.keeper.update({ state: "starting" });
    return ready;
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
    this.env.slots.release(this.listener);
  }

  stop(): void {
    this.discard(contextNotFound(this.keeper.record.id), "stopped");
  }

  /** Resolves when no checkpoint of an ended worker is still being written. */
  async settled(): Promise<void> {
    await this.#lastWrites;
  }

  async #start(life: AbortController): Promise<Awake> {
    const { env, keeper, listener } = this;
    try {
      await this.settled();
      life.signal.throwIfAborted();
      await env.slots.acquire(listener, life.signal);
      life.signal.throwIfAborted();
      const awake = await wake(env, keeper, life.signal);
      const { worker } = awake.kernel;
      if (worker.endedBy) throw worker.endedBy;
      worker.onEnd = (reason) => {
        if (life.signal.aborted) return;
        keeper.update({ lossCause: reason.message });
        this.discard(reason);
        listener.onDied(reason);
      };
      this.#phase = { name: "awake", life, awake };
      keeper.update({ state: "idle" });
      listener.onStarted(awake);
      return awake;
    } catch (cause) {
      const error = life.signal.aborted ? life.signal.reason : startFailure(cause);
      if (!life.signal.aborted) this.discard(error);
      listener.onStarted(undefined);
      throw error;
    }
  }
}

function startFailure(cause: unknown): SandboxError {
  if (cause instanceof SandboxError) return cause;
  return new SandboxError("CONTEXT_CREATION_FAILED", `The context could not start: ${messageOf(cause)}`, { cause });
}
