import type { Environment } from "../api/environment.js";
import { Queue } from "../async/queue.js";
import { abortable, ignore, onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import { logAbort, logSuccess } from "../health/abort-log.js";
import { languages } from "../languages.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Command, ContextCopy, RunCommand, RunHooks, RunReport } from "../routing/commands.js";
import type { ContextRecord } from "../storage/records.js";
import { listenBetweenRuns } from "./inbox.js";
import { emptyLedger } from "./ledger.js";
import { Lifecycle, type LifecycleListener } from "./lifecycle.js";
import { performRun } from "./perform-run.js";
import { contextNotFound, isRunning, settleUnowned } from "./record.js";
import { RecordKeeper } from "./record-keeper.js";
import { unstartedRun } from "./results.js";
import type { Awake } from "./wake.js";

const LAST_FILES_MS = 1500;

export interface Lease {
  /** Whether this tab has calls for the context that it has not been handed yet. */
  isWanted(): boolean;
  /** Gives the context up, once `stored` has resolved. */
  retire(stored: Promise<void>): void;
}

/** A context in the tab that holds its lock. It carries out commands one at a time, and looks after itself between them. */
export class LiveContext implements LifecycleListener {
  readonly #keeper: RecordKeeper;
  readonly #lifecycle: Lifecycle;
  readonly #queue = new Queue();
  readonly #idleTimer = new Timer(() => this.#queue.size === 0 && this.evict());
  readonly #checkpointTimer = new Timer(() => this.checkpointIfBehind());
  /** A session whose generator cannot be saved: it keeps its worker for as long as there is room. */
  readonly #unsavable: boolean;
  #currentRun: AbortController | undefined;
  #usedSinceStart = false;
  #stopped = false;
  #retired = false;

  constructor(
    private readonly env: Environment,
    stored: ContextRecord,
    private readonly lease: Lease,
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
    return !this.#stopped;
  }

  get memoryMb(): number | null {
    return this.#lifecycle.awake?.kernel.worker.memoryMb ?? null;
  }

  get evictionRank(): number | undefined {
    if (this.#queue.size > 0 || this.lease.isWanted() || this.#lifecycle.phase !== "awake") return undefined;
    return this.record.lastUsed * (this.#unsavable ? 2 : 1);
  }

  async handle(command: Command, hooks: RunHooks): Promise<unknown> {
    try {
      if (!this.isActive) throw contextNotFound(this.record.id);
      switch (command.type) {
        case "run":
          return await this.#run(command, hooks);
        case "start":
          return await this.#inTurn(() => this.#start());
        case "complete":
          return await this.#use(({ kernel }) => kernel.worker.call("complete", command.code, command.cursor));
        case "variables":
          return await this.#use(({ kernel }) => kernel.worker.call("variables"));
        case "checkpoint":
          return await (await this.#inTurn(() => this.#snapshot()))?.stored;
        case "copy":
          return await this.#inTurn(() => this.#copy());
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
    if (this.#queue.size === 0) await this.#lifecycle.awake?.kernel.worker.ping();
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
    this.#usedSinceStart = false;
    if (awake) listenBetweenRuns(this.env, this.record.id, awake);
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
      if (!replace || this.#stopped || this.env.closing.aborted) return;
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

  /** A new context that cannot start leaves nothing behind. */
  async #start(): Promise<void> {
    try {
      const { packageError } = await this.#lifecycle.wake();
      if (packageError) throw packageError;
      this.#usedSinceStart = true;
      this.#keeper.update({ lastUsed: Date.now() });
    } catch (error) {
      await this.#erase().catch(ignore);
      throw error;
    }
  }

  async #copy(): Promise<ContextCopy> {
    await (await this.#snapshot())?.stored;
    return { record: structuredClone(this.record), checkpoint: await this.env.images.getCheckpoint(this.record.id) };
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

  /** Resolves once the run has ended, and tells whether there was one. */
  async #interrupt(): Promise<boolean> {
    const run = this.#currentRun;
    run?.abort();
    if (run) await this.#queue.current;
    return run !== undefined;
  }

  async #restart(): Promise<void> {
    this.#currentRun?.abort();
    await this.#inTurn(async () => {
      await this.#abandonWorker(() => this.#lifecycle.discard(new Error("the context was restarted")));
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
    this.#stopped = true;
    this.#currentRun?.abort();
    if (this.#lifecycle.phase === "starting") this.#lifecycle.stop();
    await this.#queue.add(() => this.#erase());
  }

  async #erase(): Promise<void> {
    this.#stopped = true;
    await this.#abandonWorker(() => this.#lifecycle.stop());
    await this.#keeper.erase();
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
    await this.#lifecycle.awake?.kernel.worker.collectFiles();
    return this.record.ledger.runs > 0 ? this.#lifecycle.awake?.checkpointer.take() : undefined;
  }

  /** Ends the worker unsaved, but for the files that it wrote, if it gives them up in time. */
  async #abandonWorker(end: () => void): Promise<void> {
    const impatience = new Timer(end);
    impatience.start(LAST_FILES_MS);
    await this.#lifecycle.awake?.kernel.worker.collectFiles();
    impatience.cancel();
    end();
    await this.#lifecycle.settled();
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
    } else if (this.#queue.size === 0 && (this.#stopped || this.record.tabId !== this.env.tabId)) {
      // A temporary context stays with its tab even asleep, as its checkpoint is only here.
      this.#retired = true;
      this.#idleTimer.cancel();
      this.#checkpointTimer.cancel();
      this.lease.retire(this.#lifecycle.settled().then(() => this.#keeper.flush()));
    }
  }
}
