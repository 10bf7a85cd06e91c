import type { Environment } from "../api/environment.js";
import { Queue } from "../async/queue.js";
import type { Kernel } from "../kernel/kernel.js";
import { type ErrorCode, messageOf, SandboxError } from "../protocol/errors.js";
import { copyBlob, storable } from "../storage/blobs.js";
import type { RecordKeeper } from "./record-keeper.js";

const QUIET_MS = 750;
/** Waiting this much longer for each megabyte keeps a large state from being saved over and over. */
const QUIET_MS_PER_MB = 100;
const QUIET_MS_AFTER_FAILURE = 30_000;

/** Saves one worker's state. Only the snapshot needs the worker; storing it goes on while the next run does. */
export class Checkpointer {
  /** How long the context should be quiet before a checkpoint. */
  quietMs = QUIET_MS;
  readonly #writes = new Queue();

  /** `takenAtRuns` is the ledger's count at the latest snapshot, or at the state that the worker started from. */
  constructor(
    private readonly env: Environment,
    private readonly keeper: RecordKeeper,
    private readonly kernel: Kernel,
    public takenAtRuns: number,
  ) {}

  get isBehind(): boolean {
    return this.keeper.record.ledger.runs > this.takenAtRuns;
  }

  /** Call it between runs. It resolves when the worker is free again, and `stored` when the checkpoint is safe. */
  async take(): Promise<{ stored: Promise<void> }> {
    const { env, kernel, keeper } = this;
    const { id: contextId, ledger } = keeper.record;
    this.takenAtRuns = ledger.runs;
    const runs = ledger.runs;
    const snapshot = await kernel
      .snapshot(kernel.base)
      .catch((error) => this.#fail(kernel.worker.endedBy ? "CONTEXT_CREATION_FAILED" : "LIMIT_EXCEEDED", error));
    this.quietMs = QUIET_MS + (QUIET_MS_PER_MB * snapshot.data.size) / 2 ** 20;
    const store = async () => {
      const volatile = keeper.record.tabId !== undefined;
      const data = await (env.settings.persist && !volatile ? storable : copyBlob)(snapshot.data);
      // The record first: one that is behind its checkpoint would lose count of the names.
      keeper.update({ lossCause: undefined });
      await keeper.flush();
      await env.images.putCheckpoint(
        { ...snapshot, data, contextId, runs, baseId: kernel.base?.id },
        kernel.base,
        volatile,
      );
    };
    return { stored: this.#writes.add(store).catch((error) => this.#fail("STORAGE_FAILED", error)) };
  }

  /** Resolves when no checkpoint is being written. */
  settled(): Promise<void> {
    return this.#writes.drained();
  }

  #fail(code: ErrorCode, cause: unknown): never {
    const why = messageOf(cause).replace(/\.$/, "");
    this.quietMs = QUIET_MS_AFTER_FAILURE;
    if (!this.kernel.worker.endedBy) this.keeper.update({ lossCause: `its state could not be saved (${why})` });
    throw new SandboxError(code, `The context's state could not be saved: ${why}`, { cause });
  }
}
