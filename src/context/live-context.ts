import { ignore, onAbort } from "../async/signals.js";
import { logSuccess } from "../health/abort-log.js";
import { isWithinNetwork, narrow } from "../isolation/network.js";
import type { Learner } from "../learning/learner.js";
import type { Undone } from "../protocol/api.js";
import type { Message } from "../protocol/channel.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Completion, Help, Variable } from "../protocol/kernel.js";
import type { Checkpoints } from "../storage/checkpoints.js";
import type { Images } from "../storage/images.js";
import type { ContextRecord } from "../storage/records.js";
import type { Workspaces } from "../storage/workspaces.js";
import type { Caller, ContextCopy, RunOrder, RunReport } from "./caller.js";
import { emptyLedger } from "./ledger.js";
import { SCRATCH_PREFIX } from "./options.js";
import { moveToOwnWorkspace } from "./own-workspace.js";
import { performRun } from "./perform-run.js";
import { keepsWorkspace } from "./record.js";
import type { RecordKeeper } from "./record-keeper.js";
import { unstartedRun } from "./results.js";
import type { Turns } from "./turns.js";
import type { Awake } from "./waker.js";

/** A context in the tab that owns it. Each command is a method, and `Turns` decides when it gets the worker. */
export class LiveContext {
  #currentRun: AbortController | undefined;
  /** Stops the listeners of every message that has come so far. Later messages get a new one. */
  #stopListeners = new AbortController();
  /** Set while a run is in the worker. */
  #sentRun: { awake: Awake; ended: Promise<unknown> } | undefined;
  /** Messages that are waiting for a turn. They give it up to join a run that starts first. */
  readonly #waitingMessages = new Set<AbortController>();

  constructor(
    private readonly keeper: RecordKeeper,
    private readonly turns: Turns,
    private readonly images: Images,
    private readonly workspaces: Workspaces,
    private readonly learner?: Learner,
  ) {}

  get record(): ContextRecord {
    return this.keeper.record;
  }

  get isActive(): boolean {
    return !this.turns.isStopping;
  }

  get memoryMb(): number | null {
    return this.turns.lifecycle.awake?.kernel.worker.memoryMb ?? null;
  }

  /** A new context that cannot start leaves nothing behind. */
  start(caller: Caller): Promise<void> {
    return this.turns.take(async () => {
      try {
        const { packageError } = await this.#wakeFor(caller);
        if (packageError) throw packageError;
        this.keeper.update({ lastUsed: Date.now() });
      } catch (error) {
        await this.#erase().catch(ignore);
        throw error;
      }
    });
  }

  async run(order: RunOrder, caller: Caller): Promise<RunReport> {
    const controller = new AbortController();
    const { signal } = controller;
    const unsubscribe = onAbort(caller.signal, () => controller.abort());
    const queued = this.#currentRun ? { placeInQueue: "middle" as const, ...order } : order;
    try {
      return await this.turns.take(() => this.#runNow(queued, { ...caller, signal }, controller), signal);
    } catch (error) {
      if (signal.aborted && error === signal.reason) return unstartedRun();
      throw error;
    } finally {
      unsubscribe();
    }
  }

  /** A message joins the run that is in the worker, which may be waiting for it. Otherwise it takes a turn. */
  async send(message: Message, caller: Caller): Promise<void> {
    const stop = this.#stopListeners.signal;
    await caller.begin?.(0);
    for (;;) {
      const run = this.#sentRun;
      if (run && isWithinNetwork(run.awake.network, caller.maxNetwork)) {
        return run.awake.courier.deliver(message, stop, run.ended).finally(() => this.turns.settle());
      }
      const place = new AbortController();
      this.#waitingMessages.add(place);
      try {
        return await this.turns.take(async () => {
          this.#waitingMessages.delete(place);
          await (await this.#wakeFor(caller)).courier.deliver(message, stop);
        }, place.signal);
      } catch (error) {
        if (!place.signal.aborted) throw error;
      } finally {
        this.#waitingMessages.delete(place);
      }
    }
  }

  complete(code: string, cursor: number, caller: Caller): Promise<Completion> {
    return this.#inspect(caller, ({ kernel }) => kernel.worker.call("complete", code, cursor));
  }

  help(expression: string, caller: Caller): Promise<Help | null> {
    return this.#inspect(caller, ({ kernel }) => kernel.worker.call("help", expression));
  }

  variables(caller: Caller): Promise<Variable[]> {
    return this.#inspect(caller, ({ kernel }) => kernel.worker.call("variables"));
  }

  async checkpoint(): Promise<void> {
    await (await this.turns.take(() => this.turns.snapshot()))?.stored;
  }

  copy(): Promise<ContextCopy> {
    return this.turns.take(async () => {
      await (await this.turns.snapshot())?.stored;
      return { record: structuredClone(this.record), checkpoint: await this.#checkpoints.get() };
    });
  }

  /** Gives the workspace that the context is in afterwards. Its worker lives on. */
  separateFiles(): Promise<string> {
    return this.turns.take(async () => {
      const { keeper, turns, record } = this;
      if (!keepsWorkspace(record)) {
        await turns.lifecycle.awake?.kernel.worker.collectFiles();
        await moveToOwnWorkspace(keeper, this.workspaces, turns.lifecycle.awake?.mirror);
      }
      // Files written before the move is stored would be out of sight after a reload.
      await keeper.flushOrThrow();
      return record.workspace;
    });
  }

  /** Resolves once the run or listener has ended, and tells whether there was a run. */
  async interrupt(background = false): Promise<boolean> {
    this.turns.checkOpen();
    const run = this.#currentRun;
    await Promise.all([run && this.turns.current, this.#stopGuestCode()]);
    if (background) await this.turns.take(() => this.turns.endWork());
    this.turns.settle();
    return run !== undefined;
  }

  restart(caller: Caller): Promise<void> {
    void this.#stopGuestCode();
    return this.turns.take(async () => {
      const { keeper, turns } = this;
      await turns.endUnsaved(() => turns.lifecycle.discard(new Error("the context was restarted")));
      await this.#checkpoints.drop();
      const abortLog = logSuccess(this.record.abortLog, Date.now());
      const blank = { recovery: undefined, lossCause: undefined, abortReason: undefined, executionCount: 0 };
      keeper.update({ shellJson: undefined, commands: undefined });
      keeper.update({ ...blank, undone: undefined, ledger: emptyLedger(), abortLog, lastUsed: Date.now() });
      await keeper.flush();
      await this.#wakeFor(caller);
    });
  }

  /** Goes back to before that cell, or before the last one. */
  undo(executionCount: number | undefined, caller: Caller): Promise<Undone> {
    return this.turns.take(async () => {
      const { keeper, turns, record } = this;
      const { describeUndo, findPoint, noPoint, revertedTo } = await import("./undo.js");
      await (turns.lifecycle.awake?.checkpointer ?? turns.lifecycle).settled();
      const point = findPoint(await this.#checkpoints.points(), record, executionCount);
      await caller.begin?.(0);
      // The worker ends only once the store has agreed, so that a failure there costs nothing.
      if (!(await this.#checkpoints.revertTo(point.executionCount))) throw noPoint(record, point.executionCount);
      await turns.endUnsaved(() => turns.lifecycle.discard(new Error("a run was undone")));
      const later = { ...record };
      keeper.update(revertedTo(structuredClone(point), record));
      await keeper.flush();
      await this.#wakeFor(caller);
      return describeUndo(point, later, record);
    });
  }

  /** With `ifUnusedSince`, only if the context has been idle since then. */
  async stop(ifUnusedSince?: number): Promise<void> {
    this.turns.checkOpen();
    const isInUse = ifUnusedSince !== undefined && (this.#currentRun || this.record.lastUsed > ifUnusedSince);
    if (isInUse) return this.turns.settle();
    void this.#stopGuestCode();
    await this.turns.takeLast(() => this.#erase());
  }

  async flush(): Promise<void> {
    await this.keeper.flush();
  }

  /** Refreshes `memoryMb`, unless the worker is busy. */
  async measure(): Promise<void> {
    if (this.turns.isIdle) await this.turns.lifecycle.awake?.kernel.worker.ping();
  }

  /** Its checkpoint was deleted. The next turn saves it again, since saving now would take back the room that was made. */
  noteEviction(): void {
    this.keeper.snapshotRuns = 0;
    this.keeper.update({ savedRuns: 0, lossCause: "its saved state was deleted to make room on a full disk" });
  }

  /** For a page that may be about to close. */
  saveSoon(): void {
    void this.keeper.flush();
    this.turns.checkpointIfBehind();
  }

  /** The sandbox is closing. A temporary context ends with it. */
  async close(save: boolean): Promise<void> {
    if (this.turns.isTemporaryHere && this.isActive) await this.stop().catch(ignore);
    void this.#stopGuestCode();
    await this.turns.close(save);
  }

  /** Another tab has the context now, or may take it. The worker ends unsaved, and nothing more is written. */
  abandon(): void {
    this.images.release(this.record);
    this.turns.abandon();
  }

  get #checkpoints(): Checkpoints {
    return this.images.checkpointsOf(this.record, this.keeper.fence);
  }

  async #runNow(order: RunOrder, caller: Caller, controller: AbortController): Promise<RunReport> {
    this.#currentRun = controller;
    try {
      // Waking settles which state the run starts from, and so what its undo point is.
      if (order.undoable) await this.#wakeFor(caller);
      await this.turns.checkpointBefore(order);
      if (order.task.kind === "cell" && this.learner?.mayHelp(this.record, order.task)) {
        const { kernel, mirror } = await this.#wakeFor(caller);
        // Whether an image fits depends on the files that the cell will see.
        if (mirror.isBehind) await kernel.worker.collectFiles();
        await kernel.worker.sendFiles(await mirror.incoming());
        const headStart = await this.learner.headStartFor(kernel, order.task, controller.signal);
        if (headStart) await this.turns.lifecycle.moveOn(headStart, controller.signal);
        controller.signal.throwIfAborted();
      }
      const awake = await this.#wakeFor(caller);
      return await performRun(this.keeper, awake, order, caller, (ended) => {
        this.#sentRun = { awake, ended };
        void ended.then(() => {
          this.#sentRun = undefined;
        });
        for (const place of this.#waitingMessages) place.abort();
      });
    } finally {
      this.#currentRun = undefined;
    }
  }

  #inspect<T>(caller: Caller, look: (awake: Awake) => Promise<T>): Promise<T> {
    return this.turns.take(async () => {
      try {
        // A preview can run guest code, but looking is no reason to replace a worker with one that may do more.
        const current = this.turns.lifecycle.awake?.network ?? "*";
        return await look(await this.#wakeFor({ maxNetwork: narrow(current, caller.maxNetwork) }));
      } catch (cause) {
        if (cause instanceof SandboxError) throw cause;
        const message = `The context's worker failed: ${messageOf(cause)}`;
        throw new SandboxError("CONTEXT_CREATION_FAILED", message, { cause });
      } finally {
        this.keeper.update({ lastUsed: Date.now() });
      }
    });
  }

  /** Guest code gets the context's network within the ceiling of whoever asked, not of the tab that owns it. */
  #wakeFor({ maxNetwork, signal }: Caller): Promise<Awake> {
    return this.turns.wake(narrow(this.record.network, maxNetwork), signal);
  }

  /** Resolves once no listener holds the worker. It never rejects. */
  async #stopGuestCode(): Promise<void> {
    this.#currentRun?.abort();
    this.#stopListeners.abort();
    this.#stopListeners = new AbortController();
    const courier = this.turns.lifecycle.awake?.courier;
    await Promise.all([courier?.settled(), courier?.interruptUnfinished()]);
  }

  /** A scratch workspace goes with the last context in it. */
  async #erase(): Promise<void> {
    const { workspace } = this.record;
    await this.turns.endForGood();
    this.images.release(this.record);
    const wasLast = await this.keeper.erase();
    if (wasLast && workspace.startsWith(SCRATCH_PREFIX)) await this.workspaces.remove(workspace, "");
  }
}
