import { Queue } from "../async/queue.js";
import type { Kernel } from "../kernel/kernel.js";
import { type ErrorCode, messageOf, OwnershipLost, SandboxError } from "../protocol/errors.js";
import type { Images } from "../storage/images.js";
import type { Checkpoint } from "../storage/records.js";
import { CheckpointSchedule } from "./checkpoint-schedule.js";
import type { RecordKeeper } from "./record-keeper.js";

/** Saves one worker's state. Only the snapshot needs the worker, so storing it goes on while the next run does. */
export class Checkpointer {
  readonly schedule = new CheckpointSchedule();
  readonly #writes = new Queue();

  constructor(
    private readonly kernel: Kernel,
    private readonly keeper: RecordKeeper,
    private readonly images: Images,
  ) {}

  /** Whether the worker has done work that no snapshot holds, or the last one could not be stored. */
  get isBehind(): boolean {
    return this.keeper.record.ledger.runs > this.keeper.snapshotRuns || this.schedule.hasFailed;
  }

  /** Call it between runs. It resolves when the worker is free again, and `stored` when the checkpoint is safe. */
  async take(): Promise<{ stored: Promise<void> }> {
    const { kernel, keeper } = this;
    const { id: contextId, ledger } = keeper.record;
    const { runs } = ledger;
    keeper.snapshotRuns = runs;
    const startedAt = performance.now();
    const snapshot = await kernel
      .snapshot(kernel.base)
      .catch((error) => this.#fail(kernel.worker.endedBy ? "CONTEXT_CREATION_FAILED" : "LIMIT_EXCEEDED", error));
    this.schedule.noteSnapshot(performance.now() - startedAt, snapshot.data.size);
    const checkpoint = { ...snapshot, contextId, runs, baseId: kernel.base?.id };
    const stored = this.#writes.add(() => this.#store(checkpoint));
    return { stored: stored.catch((error) => this.#fail("STORAGE_FAILED", error)) };
  }

  /** Resolves when no checkpoint is being written. */
  settled(): Promise<void> {
    return this.#writes.drained();
  }

  async #store(checkpoint: Checkpoint): Promise<void> {
    const { keeper, kernel, images } = this;
    // The record goes first, because one that is older than its checkpoint would lose count of the runs.
    await keeper.flushOrThrow();
    if (keeper.record.tabId === undefined) await images.putCheckpoint(checkpoint, kernel.base, keeper.fence);
    else await images.holdCheckpoint(checkpoint);
    this.schedule.noteOutcome(true);
    // A worker that has ended meanwhile has left its own cause, which a later run's loss still needs.
    keeper.update({ savedRuns: checkpoint.runs, ...(!kernel.worker.endedBy && { lossCause: undefined }) });
  }

  #fail(code: ErrorCode, cause: unknown): never {
    if (cause instanceof OwnershipLost) throw cause;
    const why = messageOf(cause).replace(/\.$/, "");
    this.schedule.noteOutcome(false);
    if (!this.kernel.worker.endedBy) this.keeper.update({ lossCause: `its state could not be saved (${why})` });
    throw new SandboxError(code, `The context's state could not be saved: ${why}`, { cause });
  }
}
