import type { Environment } from "../api/environment.js";
import { SCRATCH_PREFIX } from "../api/options.js";
import { Queue } from "../async/queue.js";
import { ignore } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import type { Transaction } from "../storage/database.js";
import type { ContextRecord } from "../storage/records.js";
import { infoOf, isRunning } from "./record.js";

const WRITE_BEHIND_MS = 50;

/**
 * The owner's copy of a context's record. Changes are written a little later, which keeps storage off the path of a
 * quick run; whoever makes a change that a reload must not miss awaits `flush`.
 */
export class RecordKeeper {
  /** The stored copy shows a run under way, which a reload would take for a crash. */
  storedAsRunning = false;
  readonly #timer = new Timer(() => void this.flush());
  readonly #writes = new Queue();
  #dirty = false;
  #erased = false;

  constructor(
    private readonly env: Environment,
    readonly record: ContextRecord,
  ) {}

  update(changes: Partial<ContextRecord> = {}): void {
    if (this.#erased) return;
    const { record, env } = this;
    const stateChanged = changes.state !== undefined && changes.state !== record.state;
    Object.assign(record, changes);
    this.#dirty = true;
    if (!this.#timer.pending) this.#timer.start(WRITE_BEHIND_MS);
    if (record.sessionId !== undefined) return;
    if (stateChanged && env.bus.has("context")) env.bus.emit("context", infoOf(record));
    if (changes.abortLog) env.bus.publish("aborts", { contextId: record.id, log: changes.abortLog });
  }

  /** Never rejects: a context goes on without storage, and the next change tries again. */
  flush(): Promise<void> {
    const { record, env } = this;
    this.#timer.cancel();
    return this.#writes.add(async () => {
      if (!this.#dirty || this.#erased) return;
      this.#dirty = false;
      const copy = structuredClone(record);
      this.storedAsRunning = isRunning(copy);
      await env.store.writeDurable(["contexts"], 0, (tx) => tx.put("contexts", record.id, copy)).catch(ignore);
      if (record.sessionId === undefined) env.bus.send("context", infoOf(copy));
    });
  }

  /** Deletes the record and its checkpoint, and a scratch workspace that nothing else uses. */
  async erase(): Promise<void> {
    const { record, env } = this;
    this.#erased = true;
    this.#timer.cancel();
    await this.#writes.drained();
    const lastInScratch = async (tx: Transaction) =>
      record.workspace.startsWith(SCRATCH_PREFIX) &&
      (await tx.list("contexts")).every((it) => it.workspace !== record.workspace);
    const [, eraseFiles] = await Promise.all([
      env.images.dropCheckpoint(record.id),
      env.store.write(["contexts"], (tx) => tx.delete("contexts", record.id).then(() => lastInScratch(tx))),
    ]);
    if (eraseFiles) await env.workspaces.remove(record.workspace, "");
    if (record.sessionId !== undefined) return;
    env.bus.publish("aborts", { contextId: record.id });
    env.bus.publish("context", infoOf({ ...record, state: "asleep" }, "stopped"));
  }
}
