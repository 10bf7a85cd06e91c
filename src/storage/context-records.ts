import type { Fence } from "./database.js";
import type { Journal } from "./journal.js";
import type { ContextRecord } from "./records.js";
import { deleteState, STATE_TABLES } from "./saved-state.js";
import type { Store } from "./store.js";

/** Room enough for most records. */
const RECORD_BYTES = 2 ** 14;

const journalKey = ({ id, epoch = 0 }: ContextRecord) => `${id}:${epoch}`;

/** The stored records of contexts. A record that is read includes what the journal knows beyond it. */
export class ContextRecords {
  /** A sandbox that does not persist has no journal. */
  constructor(
    private readonly store: Store,
    private readonly journal: Journal | undefined,
  ) {}

  async get(id: string): Promise<ContextRecord | undefined> {
    const record = await this.store.get("contexts", id);
    return record && this.#withJournal(record);
  }

  async list(): Promise<ContextRecord[]> {
    return (await this.store.list("contexts")).map((record) => this.#withJournal(record));
  }

  /** Reads a record whose owner fell silent, and starts a new epoch, which shuts that tab's fence. */
  async takeOver(id: string): Promise<ContextRecord | undefined> {
    const taken = await this.store.writeState(["contexts"], RECORD_BYTES, async (tx) => {
      const stored = await tx.get("contexts", id);
      if (!stored) return undefined;
      const lossCause = "its tab stopped answering, and another tab took it over";
      const record = { ...this.#withJournal(stored), epoch: (stored.epoch ?? 0) + 1, lossCause };
      await tx.put("contexts", id, record);
      return { stored, record };
    });
    if (taken) this.clearJournal(taken.stored);
    return taken?.record;
  }

  async put(record: ContextRecord, fence?: Fence): Promise<void> {
    await this.store.writeState(["contexts"], RECORD_BYTES, (tx) =>
      Promise.all([fence?.(tx), tx.put("contexts", record.id, record)]),
    );
  }

  /** Deletes the record with its saved state, and tells whether it was the last in its workspace. */
  async erase(record: ContextRecord, fence?: Fence): Promise<boolean> {
    const others = await this.store.write(["contexts", ...STATE_TABLES], async (tx) => {
      await Promise.all([fence?.(tx), tx.delete("contexts", record.id), deleteState(tx, record.id)]);
      return tx.list("contexts");
    });
    this.clearJournal(record);
    return others.every(({ workspace }) => workspace !== record.workspace);
  }

  /** Notes at once how many runs the record has, and which names they bound. Returns whether that worked. */
  writeJournal(record: ContextRecord, names: string[]): boolean {
    const { revision = 0, ledger, executionCount, recovery } = record;
    return (
      this.journal?.write(journalKey(record), { revision, runs: ledger.runs, executionCount, names, recovery }) ?? false
    );
  }

  clearJournal(record: ContextRecord): void {
    this.journal?.remove(journalKey(record));
  }

  #withJournal(record: ContextRecord): ContextRecord {
    const entry = this.journal?.read(journalKey(record));
    if (!entry || entry.revision <= (record.revision ?? 0)) return record;
    const { revision, runs, executionCount, names, recovery } = entry;
    const unconfirmed = [...(record.ledger.unconfirmed ?? []), ...names];
    return { ...record, revision, executionCount, recovery, ledger: { ...record.ledger, runs, unconfirmed } };
  }
}
