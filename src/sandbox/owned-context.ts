import { Queue } from "../async/queue.js";
import { abortable, ignore, onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import { logAbort, logSuccess } from "../health/abort-log.js";
import { languages } from "../languages.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { ContextRecord } from "../storage/records.js";
import { toEvent } from "./collector.js";
import type { Command, RunCommand, RunHooks, RunReport } from "./commands.js";
import type { Environment } from "./environment.js";
import { emptyLedger } from "./ledger.js";
import { Lifecycle, type LifecycleListener } from "./lifecycle.js";
import { performRun } from "./perform-run.js";
import { contextNotFound, isRunning, settleUnowned } from "./record.js";
import { RecordKeeper } from "./record-keeper.js";
import { unstartedRun } from "./results.js";
import type { Awake } from "./wake.js";

/** A context in the tab that holds its lock. It carries out commands one at a time, and looks after itself between them. */
export class OwnedContext implements LifecycleListener {
  readonly #keeper: RecordKeeper;
  readonly #lifecycle: Lifecycle;
  readonly #queue = new Queue();
  readonly #idleTimer = new Timer(() => this.#queue.size === 0 && this.evict());
  readonly #checkpointTimer = new Timer(() => this.checkpointIfBehind());
  /** A session whose generator cannot be saved: it keeps its worker for as long as there is room. */
  readonly #unsavable: boolean;
  #currentRun: AbortController | undefined;
  #usedSinceStart = false;
  #retired = false;

  /** `retire` gives the context up, once `stored` has resolved. */
  constructor(
    private readonly env: Environment,
    stored: ContextRecord,
    private readonly retire: (stored: Promise<void>) => void,
  ) {
    const record = settleUnowned(stored);
    this.#keeper = new RecordKeeper(env, record);
    this.#lifecycle = new Lifecycle(env, this.#keeper, this);
    this.#unsavable = record.sessionId !== undefined && !languages[record.language].heapImages;
    if (isRunning(stored)) this.#keeper.update({ abortLog: record.abortLog });
  }

  get record(): ContextRecord {
    return this.#keeper.record;
  }

  get isActive(): boolean {
    return this.#lifecycle.phase !== "stopped";
  }

  get memoryMb(): number | null {
    return this.#lifecycle.awake?.runtime.worker.memoryMb ?? null;
  }

  get evictionRank(): number | undefined {
    if (this.#queue.size > 0 || this.#lifecycle.phase !== "awake") return undefined;
    return this.record.lastUsed * (this.#unsavable ? 2 : 1);
  }

  async handle(command: Command, hooks: RunHooks): Promise<unknown> {
    try {
      if (!this.isActive) throw contextNotFound(this.record.id);
      switch (command.type) {
        case "run":
          return await this.#run(command, hooks);
        case "start":
          return await this.#use(({ packageError }) => (packageError ? Promise.reject(packageError) : undefined));
        case "complete":
          return await this.#use(({ runtime }) => runtime.worker.call("complete", command.code, command.cursor));
        case "variables":
          return await this.#use(({ runtime }) => runtime.worker.call("variables"));
        case "checkpoint":
          return await (await this.#inTurn(() => this.#snapshot()))?.stored;
        case "interrupt":
          return await this.#interrupt();
        case "restart":
          return await this.#restart();
        case "stop":
          return await this.#stop(command.ifUnusedSince);
      }
    } finally {
      this.#settle();
    }
  }

  flush(): Promise<void> {
    return this.#keeper.flush();
  }

  /** Refreshes `memoryMb`, unless the worker is busy. */
  async measure(): Promise<void> {
    if (this.#queue.size === 0) await this.#lifecycle.awake?.runtime.worker.ping();
  }

  evict(): void {
    this.#inBackground(() => this.#sleep());
  }

  checkpointIfBehind(): void {
    const awake = this.#lifecycle.awake;
    if (!awake?.checkpointer.isBehind || this.#unsavable || this.#queue.size > 0) return;
    this.#inBackground(async () => {
      // Not awaited: the next run need not wait for the store.
      (await this.#snapshot())?.stored.catch(ignore);
    });
  }

  async close(save: boolean): Promise<void> {
    if (this.record.tabId === this.env.tabId) await this.#stop().catch(ignore);
    this.#currentRun?.abort();
    if (!save || this.#lifecycle.phase === "starting") this.#lifecycle.discard(this.env.closing.reason);
    await this.#queue.add(() => this.#sleep());
    this.#settle();
  }

  onStarted(awake: Awake | undefined): void {
    const { id: contextId } = this.record;
    this.#usedSinceStart = false;
    if (awake) {
      awake.runtime.worker.listener = {
        output: (outputs) => {
          for (const output of outputs) this.env.bus.publish("output", { contextId, output: toEvent(output) });
        },
        request: async (request) => {
          if (request.kind === "call") throw new Error("The page's functions can be called only during a run");
          return request.kind === "input" ? null : awake.runtime.fetchPackages(request, this.env.progress(contextId));
        },
      };
    }
    this.#settle();
  }

  /** Replaces the worker unasked, but only once for each use, so that one that keeps dying is left asleep. */
  onDied(reason: Error): void {
    const betweenRuns = !this.#currentRun;
    if (betweenRuns) {
      const message = `The worker ended between runs because ${reason.message}`;
      this.#keeper.update({ abortLog: logAbort(this.record.abortLog, Date.now(), "crash", message) });
    }
    const replace = this.#usedSinceStart && !this.#unsavable;
    this.#inBackground(async () => {
      if (!replace || this.env.closing.aborted) return;
      await this.#lifecycle.wake();
      if (!this.record.abortReason) this.#keeper.update({ abortLog: logSuccess(this.record.abortLog, Date.now()) });
    });
  }

  async #run(command: RunCommand, hooks: RunHooks): Promise<RunReport> {
    const controller = new AbortController();
    const { signal } = controller;
    const unsubscribe = onAbort(hooks.signal, () => controller.abort());
    const run = async () => {
      this.#currentRun = controller;
      try {
        const awake = this.#lifecycle.awake ?? (await abortable(this.#lifecycle.wake(), signal));
        this.#usedSinceStart = true;
        return await performRun(this.env, this.#keeper, awake, command, { ...hooks, signal });
      } finally {
        this.#currentRun = undefined;
      }
    };
    try {
      return await this.#inTurn(run, signal);
    } catch (error) {
      if (signal.aborted && error === signal.reason) return unstartedRun();
      throw error;
    } finally {
      unsubscribe();
    }
  }

  #use<T>(work: (awake: Awake) => T | Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      try {
        const awake = await this.#lifecycle.wake();
        this.#usedSinceStart = true;
        return await work(awake);
      } catch (cause) {
        if (cause instanceof SandboxError) throw cause;
        throw new SandboxError("CONTEXT_CREATION_FAILED", `The context's worker failed: ${messageOf(cause)}`, {
          cause,
        });
      } finally {
        this.#keeper.update({ lastUsed: Date.now() });
      }
    });
  }

  /** Resolves once the run has ended. */
  async #interrupt(): Promise<void> {
    const run = this.#currentRun;
    run?.abort();
    if (run) await this.#queue.current;
  }

  async #restart(): Promise<void> {
    const discard = () => this.#lifecycle.discard(new Error("the context was restarted"));
    this.#currentRun?.abort();
    if (this.#currentRun) discard();
    await this.#inTurn(async () => {
      await this.#storeFiles();
      discard();
      await this.#lifecycle.settled();
      await this.env.images.dropCheckpoint(this.record.id);
      const abortLog = logSuccess(this.record.abortLog, Date.now());
      const blank = {
        ledger: emptyLedger(),
        executionCount: 0,
        recovery: undefined,
        lossCause: undefined,
        abortReason: undefined,
      };
      this.#keeper.update({ ...blank, abortLog, lastUsed: Date.now() });
      await this.#keeper.flush();
      await this.#lifecycle.wake();
    });
  }

  async #stop(ifUnusedSince?: number): Promise<void> {
    if (ifUnusedSince !== undefined && (this.#currentRun || this.record.lastUsed > ifUnusedSince)) return;
    this.#currentRun?.abort();
    this.#lifecycle.stop();
    await this.#queue.add(async () => {
      await this.#lifecycle.settled();
      await this.#keeper.erase();
    });
  }

  async #sleep(): Promise<void> {
    if (this.#unsavable)
      this.#keeper.update({ lossCause: "its worker was ended, and a paused generator cannot be saved" });
    else
      await this.#snapshot()
        .then((taken) => taken?.stored)
        .catch(ignore);
    this.#lifecycle.discard(new Error("it went to sleep"));
  }

  /** Undefined when the context is asleep, or has never run anything. */
  async #snapshot(): Promise<{ stored: Promise<void> } | undefined> {
    await this.#storeFiles();
    return this.record.ledger.runs > 0 ? this.#lifecycle.awake?.checkpointer.take() : undefined;
  }

  /** Stores what timers and tasks wrote since the last run. */
  async #storeFiles(): Promise<void> {
    await this.#lifecycle.awake?.runtime.worker.ping();
    const awake = this.#lifecycle.awake;
    await awake?.runtime.worker
      .call("takeFiles")
      .then((files) => awake.mirror.store(files))
      .catch(ignore);
  }

  #inTurn<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#queue.add(() => {
      if (!this.isActive) throw contextNotFound(this.record.id);
      this.env.closing.throwIfAborted();
      return job();
    }, signal);
  }

  #inBackground(job: () => Promise<unknown>): void {
    void this.#queue
      .add(job)
      .catch(ignore)
      .then(() => this.#settle());
  }

  /** Decides what happens while no command is under way. */
  #settle(): void {
    if (this.#queue.size > 0 || this.#retired || this.#lifecycle.phase === "starting") return;
    const awake = this.#lifecycle.awake;
    if (awake) {
      const idleMs = this.#unsavable ? Infinity : this.env.settings.idleTimeoutMs;
      this.#idleTimer.start(this.record.lastUsed + idleMs - Date.now());
      if (awake.checkpointer.isBehind) this.#checkpointTimer.start(awake.checkpointer.quietMs);
      this.env.slots.rebalance();
    } else if (this.#queue.size === 0) {
      this.#retired = true;
      this.#idleTimer.cancel();
      this.#checkpointTimer.cancel();
      this.retire(this.#lifecycle.settled().then(() => this.#keeper.flush()));
    }
  }
}
