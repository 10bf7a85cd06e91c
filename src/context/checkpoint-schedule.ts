import type { RunOrder } from "./caller.js";

const QUIET_MS = 750;
/** Waiting this much longer for each megabyte that every snapshot writes anew keeps it from being saved over and over. */
const QUIET_MS_PER_MB = 100;
const LONGEST_RETRY_MS = 300_000;
/** What a snapshot is taken to cost until one has been timed. */
const TYPICAL_SNAPSHOT_MS = 40;
/** Snapshots that hold up a run may take this share of the time. */
const SHARE = 0.1;
/** They may take this much at once before that share applies. */
const BURST_MS = 300;
/** Just looking through a larger heap takes too long to put before a run that may well be quick. */
const QUICK_HEAP_MB = 256;
/** Past this much that every snapshot writes anew, a run does not wait for its undo point. */
const UNDO_WAIT_MB = 32;
const CHEAP_MB = 4;
/** Code that can wait or loop for as long as it likes. */
const OPEN_ENDED = /\b(while|await|sleep|input|prompt)\b|\bfor\s*\(\s*;/;

/** Decides when a context is saved: after a quiet spell, and before a run that may keep it busy for long. */
export class CheckpointSchedule {
  #snapshotMs = TYPICAL_SNAPSHOT_MS;
  #sizeMb = 0;
  #heapMb = 0;
  #failures = 0;
  #unsavedWorkMs = 0;
  #creditMs = BURST_MS;
  #creditedAt = performance.now();

  get hasFailed(): boolean {
    return this.#failures > 0;
  }

  /** How long the context should be quiet before a checkpoint. It doubles with each failure in a row. */
  get quietMs(): number {
    return Math.min((QUIET_MS + QUIET_MS_PER_MB * this.#sizeMb) * 2 ** this.#failures, LONGEST_RETRY_MS);
  }

  /**
   * Whether to save earlier runs' work before this one starts. A snapshot cannot be taken during a run and nobody knows
   * how long that will last, but one before every run would make a string of quick runs many times slower.
   */
  isDueBefore({ task, placeInQueue, undoable }: RunOrder): boolean {
    if (task.kind !== "cell" || this.hasFailed) return false;
    if (undoable && this.#sizeMb <= UNDO_WAIT_MB) return true;
    if (this.#unsavedWorkMs * SHARE >= Math.max(this.#snapshotMs, TYPICAL_SNAPSHOT_MS)) return true;
    if (this.#heapMb > QUICK_HEAP_MB) return false;
    const mayTakeLong = OPEN_ENDED.test(task.code) || (placeInQueue !== undefined && task.code.includes("("));
    return mayTakeLong && (placeInQueue === "last" || this.#credit() > 0);
  }

  /** Whether a snapshot is cheap enough to take only in case a timer, task or thread has changed something. */
  get isCheap(): boolean {
    return !this.hasFailed && this.#heapMb <= QUICK_HEAP_MB && this.#sizeMb <= CHEAP_MB;
  }

  noteRun(durationMs: number): void {
    this.#unsavedWorkMs += durationMs;
  }

  /** `bytes` leaves out the pieces, which the next snapshot can share. */
  noteSnapshot(durationMs: number, bytes: number, heapMb: number): void {
    this.#heapMb = heapMb;
    this.#snapshotMs = durationMs;
    this.#sizeMb = bytes / 2 ** 20;
    this.#unsavedWorkMs = 0;
    this.#creditMs = this.#credit() - durationMs;
  }

  noteOutcome(isStored: boolean): void {
    this.#failures = isStored ? 0 : this.#failures + 1;
  }

  #credit(): number {
    const time = performance.now();
    this.#creditMs = Math.min(this.#creditMs + (time - this.#creditedAt) * SHARE, BURST_MS);
    this.#creditedAt = time;
    return this.#creditMs;
  }
}
