import { Queue } from "../async/queue.js";
import { abortable, ignore } from "../async/signals.js";
import type { Kernel } from "../kernel/kernel.js";
import { languages } from "../languages.js";
import { CARRY_FORMAT, type Carry } from "../protocol/carrying.js";
import { type ErrorCode, messageOf, OwnershipLost, SandboxError } from "../protocol/errors.js";
import type { Piece } from "../protocol/kernel.js";
import type { Checkpoints } from "../storage/checkpoints.js";
import type { Checkpoint, ContextRecord } from "../storage/records.js";
import { sizeOf } from "../storage/saved-state.js";
import { CheckpointSchedule } from "./checkpoint-schedule.js";
import { lastCellOf } from "./record.js";
import type { RecordKeeper } from "./record-keeper.js";

/** Past this much waiting behind the write that is under way, a snapshot waits for the disk. */
const BACKLOG_BYTES = 256 * 2 ** 20;

/** Saves one worker's state. Only the snapshot needs the worker, so storing it goes on while the next run does. */
export class Checkpointer {
  readonly schedule = new CheckpointSchedule();
  /** Set while the only checkpoint of the worker's variables is another build's. */
  isCarried = false;
  readonly #writes = new Queue();
  #backlogBytes = 0;

  /** `held` is the pieces that the worker's next snapshot may build on. Each keeps its data until that is stored. */
  constructor(
    private readonly kernel: Kernel,
    private readonly keeper: RecordKeeper,
    private readonly checkpoints: Checkpoints,
    private held: Piece[] = [],
  ) {}

  /** Whether the worker has done work that no snapshot holds, or the last one could not be stored. */
  get isBehind(): boolean {
    return this.keeper.record.ledger.runs > this.keeper.snapshotRuns || this.schedule.hasFailed || this.isCarried;
  }

  /**
   * Call it between runs. It resolves when the worker is free again, and `stored` when the checkpoint is safe. If `hurry`
   * aborts, it may give undefined, and the next snapshot goes on from what this one had done.
   */
  async take(hurry?: AbortSignal): Promise<{ stored: Promise<void> } | undefined> {
    const { kernel, keeper } = this;
    if (this.#backlogBytes > BACKLOG_BYTES) await abortable(this.settled(), hurry).catch(ignore);
    // Another tab may have evicted pieces. While a write is under way, that finds out.
    if (this.held.length > 0 && this.#writes.size === 0)
      this.held = await this.checkpoints.available(this.held).catch(() => []);
    if (hurry?.aborted) return undefined;

    const { id: contextId, ledger } = keeper.record;
    const [{ runs }, earlierRuns] = [ledger, keeper.snapshotRuns];
    keeper.snapshotRuns = runs;
    const startedAt = performance.now();
    const { isPartial, ...snapshot } = await kernel
      .snapshot(kernel.base, this.held, hurry)
      .catch((error) => this.#fail(kernel.worker.endedBy ? "CONTEXT_CREATION_FAILED" : "LIMIT_EXCEEDED", error));
    const fresh = snapshot.pieces?.filter((piece) => !this.held.includes(piece));
    this.held = snapshot.pieces ?? [];
    if (isPartial) {
      keeper.snapshotRuns = earlierRuns;
      return undefined;
    }
    this.isCarried = false;
    this.schedule.noteSnapshot(performance.now() - startedAt, snapshot.data.size, kernel.worker.memoryMb ?? 0);
    const checkpoint = { ...snapshot, contextId, runs, baseId: kernel.base?.id, carry: carryOf(keeper.record) };
    const bytes = snapshot.data.size + sizeOf(fresh);
    this.#backlogBytes += bytes;
    const stored = this.#writes.add(() => {
      this.#backlogBytes -= bytes;
      return this.#store(checkpoint);
    });
    return { stored: stored.catch((error) => this.#fail("STORAGE_FAILED", error)) };
  }

  /** Keeps the latest snapshot as the point before the next cell. Without storage there is none, and `undo` says so. */
  markUndoPoint(): void {
    const { record } = this.keeper;
    const point = {
      executionCount: record.executionCount + 1,
      lastCell: lastCellOf(record),
      ledger: structuredClone(record.ledger),
    };
    this.#writes.add(() => this.checkpoints.addPoint(point)).catch(ignore);
  }

  /** Resolves when no checkpoint is being written. */
  settled(): Promise<void> {
    return this.#writes.drained();
  }

  async #store(checkpoint: Checkpoint): Promise<void> {
    const { keeper, kernel } = this;
    // The record goes first, because one that is older than its checkpoint would lose count of the runs.
    await keeper.flushOrThrow();
    await this.checkpoints.put(checkpoint, kernel.base);
    for (const piece of checkpoint.pieces ?? []) piece.data = undefined;
    this.schedule.noteOutcome(true);
    // A worker that has ended meanwhile has left its own cause, which a later run's loss still needs.
    keeper.update({ savedRuns: checkpoint.runs, ...(!kernel.worker.endedBy && { lossCause: undefined }) });
    // It is needed only after an upgrade, and the next checkpoint tries again.
    if (checkpoint.carry?.core && kernel.script)
      await this.checkpoints.keepEngine(checkpoint, kernel.script).catch(ignore);
  }

  #fail(code: ErrorCode, cause: unknown): never {
    if (cause instanceof OwnershipLost) throw cause;
    const why = messageOf(cause).replace(/\.$/, "");
    // The Blobs themselves may be at fault, and they take memory until the next try.
    this.held = this.held.filter(({ data }) => !data);
    this.schedule.noteOutcome(false);
    if (!this.kernel.worker.endedBy) this.keeper.update({ lossCause: `its state could not be saved (${why})` });
    throw new SandboxError(code, `The context's state could not be saved: ${why}`, { cause });
  }
}

/** A session's state is a paused generator, which no other build can take, and a temporary context meets no other. */
function carryOf({ language, sessionId, tabId }: ContextRecord): Carry | undefined {
  if (sessionId !== undefined || tabId !== undefined) return undefined;
  const { heapImages, core } = languages[language];
  const hashes = Object.fromEntries(core.map(({ name, sha256 }) => [name, sha256]));
  return { format: CARRY_FORMAT, ...(heapImages && { core: hashes }) };
}
