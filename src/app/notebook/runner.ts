import { batch, computed, signal } from "@preact/signals";
import type { Context, Output, OutputEdit } from "sandtab";

import { reportError } from "../notices/notices.js";
import type { CellModel } from "./cell.js";
import type { CellList } from "./cell-list.js";
import { Transcript } from "./transcript.js";

export interface RunTarget {
  connect(): Promise<Context>;
  onLoss(message: string): void;
}

/** Runs a notebook's cells one at a time, in the order they were asked for. */
export class Runner {
  readonly current = signal<CellModel>();
  readonly isBusy = computed(() => this.current.value !== undefined);
  readonly finishedRuns = signal(0);
  #queue: { cell: CellModel; pastErrors: boolean }[] = [];
  #stop = new AbortController();
  #lastRun?: Transcript;
  readonly #transcripts = new WeakMap<CellModel, Transcript>();
  /** Late output can overtake the result of its run, which waits for storage and would then wipe it out. */
  readonly #heldBack: (Output | OutputEdit)[] = [];
  #awaitsResult = false;
  readonly #byCount = new Map<number, CellModel>();

  constructor(
    private readonly cells: CellList,
    private readonly target: RunTarget,
  ) {}

  /** An error drops the cells that wait behind it, unless `pastErrors`. */
  run(cells: readonly CellModel[], { pastErrors = false } = {}): void {
    batch(() => {
      for (const cell of cells) {
        cell.isEditing.value = false;
        if (cell.type.value !== "code" || cell.phase.value === "queued") continue;
        if (cell.phase.value === "idle") cell.phase.value = "queued";
        this.#queue.push({ cell, pastErrors });
      }
    });
    if (!this.isBusy.value) this.#drain();
  }

  stop(): void {
    this.#dropQueue();
    this.#stop.abort();
  }

  /** The cell that a traceback means. Counts repeat after a restart, so this tab's own record comes first. */
  cellOfRun(executionCount: number): CellModel | undefined {
    const all = this.cells.all.value;
    const known = this.#byCount.get(executionCount);
    return known && all.includes(known) ? known : all.find((cell) => cell.executionCount.value === executionCount);
  }

  /** What a timer or task printed between runs goes under the cell that ran last. */
  showLateOutput(output: Output | OutputEdit): void {
    if (this.#awaitsResult) {
      this.#heldBack.push(output);
      return;
    }
    this.#show(output, this.#lastRun);
  }

  async #drain(): Promise<void> {
    for (let next = this.#queue.shift(); next; next = this.#queue.shift()) {
      const { cell, pastErrors } = next;
      this.current.value = cell;
      cell.phase.value = "running";
      try {
        if (!(await this.#execute(cell)) && !pastErrors) this.#dropQueue();
      } catch (error) {
        if (error !== this.#stop.signal.reason) reportError(error);
        this.#dropQueue();
      }
      batch(() => {
        this.#awaitsResult = false;
        cell.question.value = undefined;
        cell.phase.value = "idle";
        for (const output of this.#heldBack.splice(0)) this.showLateOutput(output);
      });
    }
    this.current.value = undefined;
  }

  async #execute(cell: CellModel): Promise<boolean> {
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    if (cell.type.value !== "code" || this.cells.indexOf(cell) < 0) return true;
    const code = cell.source.value;
    if (code.trim() === "") {
      cell.setResult();
      return true;
    }
    const context = await unlessAborted(this.target.connect(), signal);
    const transcript = this.#transcriptOf(cell);
    transcript.begin();
    this.#awaitsResult = true;
    const result = await context
      .run(code, {
        signal,
        onInput: (prompt) => ask(cell, prompt),
        onOutput: (output) => this.#show(output, transcript),
      })
      .catch((error) => {
        transcript.end();
        throw error;
      });
    transcript.end(result);
    this.finishedRuns.value++;
    this.#lastRun = transcript;
    this.#byCount.set(result.executionCount, cell);
    if (result.recovery) this.target.onLoss(result.recovery.message);
    return result.success;
  }

  /** An update reaches its display under whichever cell that is. */
  #show(output: Output | OutputEdit, transcript: Transcript | undefined): void {
    if (output.output_type !== "update_display_data") {
      transcript?.push(output);
      return;
    }
    const isTarget = (it: Output) => "metadata" in it && it.metadata.display_id === output.display_id;
    for (const cell of this.cells.all.value) {
      if (cell === this.current.value || cell.outputs.value.some(isTarget)) this.#transcriptOf(cell).push(output);
    }
  }

  #transcriptOf(cell: CellModel): Transcript {
    const transcript = this.#transcripts.get(cell) ?? new Transcript(cell);
    this.#transcripts.set(cell, transcript);
    return transcript;
  }

  #dropQueue(): void {
    batch(() => {
      for (const { cell } of this.#queue) if (cell.phase.value === "queued") cell.phase.value = "idle";
    });
    this.#queue = [];
  }
}

function ask(cell: CellModel, prompt: string): Promise<string | null> {
  return new Promise((resolve) => {
    const answer = (text: string | null) => {
      cell.question.value = undefined;
      resolve(text);
    };
    cell.question.value = { prompt, answer };
  });
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    work.then(resolve, reject);
  });
}
