import { batch, computed, signal } from "@preact/signals";
import type { Context, Recovery, RunError, RunResult } from "sandtab";
import { abortable } from "../../async/signals.js";
import { reportError } from "../notices/notices.js";
import { noteRun, UNDO_POINTS } from "../stale/tracking.js";
import type { CellModel } from "./cell.js";
import type { CellList } from "./cell-list.js";
import { OutputRouter } from "./output-router.js";
import { Questions } from "./questions.js";
import { type QueuedRun, RunQueue } from "./run-queue.js";

export interface RunTarget {
  connect(): Promise<Context>;
  /** Where the cells' relative paths start. */
  folder?(): string;
  /** Awaited before the code runs. */
  prepare?(code: string): Promise<void>;
  onError?(error: RunError): void;
  onLoss(recovery: Recovery): void;
}

type RunHow = Partial<Pick<QueuedRun, "pastErrors" | "steps" | "chooseNext">>;

/** Runs a notebook's cells one at a time, in the order they were asked for. */
export class Runner {
  readonly current = signal<CellModel>();
  readonly isBusy = computed(() => this.current.value !== undefined);
  readonly finishedRuns = signal(0);
  /** The cell of the latest run, if that bound or changed a variable. */
  readonly lastBinder = signal<CellModel>();
  readonly questions = new Questions();
  readonly outputs: OutputRouter;
  readonly #queue = new RunQueue();
  #stop = new AbortController();

  constructor(
    private readonly cells: CellList,
    private readonly target: RunTarget,
  ) {
    this.outputs = new OutputRouter(cells);
  }

  /** Runs the cells as they now stand. An error drops those that wait behind it, unless `pastErrors`. */
  run(cells: readonly CellModel[], { pastErrors = false, steps, chooseNext }: RunHow = {}): void {
    batch(() => {
      for (const cell of cells) cell.isEditing.value = false;
      const codeCells = cells.filter((cell) => cell.type.value === "code");
      this.#queue.add(codeCells.map((cell) => ({ cell, code: cell.source.value, pastErrors, steps, chooseNext })));
    });
    if (!this.isBusy.value) this.#drain();
  }

  /** Stops the running cell, and drops those that wait. */
  stop(): void {
    this.#queue.drop();
    this.#stop.abort();
  }

  /** A cell that is only waiting leaves the queue, and the others go on. */
  stopCell(cell: CellModel): void {
    if (cell === this.current.value) this.stop();
    else if (cell.phase.value === "queued") this.#queue.drop(cell);
  }

  async #drain(): Promise<void> {
    for (let next = this.#advance(), isFirst = true; next; next = this.#advance(), isFirst = false) {
      this.#stop = new AbortController();
      const { signal } = this.#stop;
      const succeeded = await this.#execute(next, signal, !isFirst && this.#queue.waiting === 0).catch((error) => {
        if (error === signal.reason) return false;
        reportError(error);
        this.#queue.drop();
        return false;
      });
      // Stop has emptied the queue already, so whatever waits now was asked for since.
      if (!succeeded && !next.pastErrors && !signal.aborted) this.#queue.drop();
      const follower = succeeded && !signal.aborted && next.chooseNext?.();
      if (follower) this.run([follower], next);
    }
  }

  #advance(): QueuedRun | undefined {
    return batch(() => {
      const next = this.#queue.advance();
      this.current.value = next?.cell;
      if (next) this.questions.withdraw();
      else this.questions.close();
      return next;
    });
  }

  async #execute(run: QueuedRun, signal: AbortSignal, endsSeries: boolean): Promise<boolean> {
    const { cell, code } = run;
    if (cell.type.value !== "code" || this.cells.indexOf(cell) < 0) return true;
    if (code.trim() === "") {
      cell.forgetRun();
      return true;
    }
    let result: RunResult | undefined;
    this.outputs.begin(cell);
    this.lastBinder.value = undefined;
    try {
      const [context] = await abortable(Promise.all([this.target.connect(), this.target.prepare?.(code)]), signal);
      // The last cell is often the long one, and a reload during it must not cost the work of the others. The context
      // tries a failed save again by itself.
      if (endsSeries) context.checkpoint().catch(() => {});
      result = await context.run(code, {
        signal,
        // A run with as many behind it as there are undo points would lose its own.
        undoable: this.#queue.waiting < UNDO_POINTS,
        trackNames: true,
        steps: run.steps,
        folder: this.target.folder?.(),
        onInput: async (prompt, details) => {
          const answer = await this.questions.ask(prompt, details?.secret);
          this.outputs.echo(prompt, details?.secret ? "········" : (answer ?? ""));
          return answer;
        },
        onStart: (executionCount) => this.outputs.number(executionCount),
        onOutput: (output) => this.outputs.push(output),
      });
    } finally {
      this.outputs.end(result);
    }
    batch(() => {
      noteRun(this.cells, cell, code, result);
      if (result.names?.bound.length) this.lastBinder.value = cell;
      this.finishedRuns.value++;
    });
    if (result.error) this.target.onError?.(result.error);
    if (result.recovery) this.target.onLoss(result.recovery);
    return result.success;
  }
}
