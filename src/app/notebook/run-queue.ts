import type { CellModel } from "./cell.js";

export interface QueuedRun {
  cell: CellModel;
  /** As it stood when the run was asked for. */
  code: string;
  /** An error in this run does not drop those behind it. */
  pastErrors: boolean;
  /** The run is recorded, for stepping through. */
  steps?: boolean;
  /** Chooses a cell to run next, once this one has succeeded. */
  chooseNext?(): CellModel | undefined;
}

/** The runs that were asked for and have not ended. It keeps the `phase` of their cells up to date. */
export class RunQueue {
  #running?: QueuedRun;
  #waiting: QueuedRun[] = [];
  #lastRequest: QueuedRun[] = [];

  get waiting(): number {
    return this.#waiting.length;
  }

  /** A cell waits at most once, with the code of the latest request. */
  add(runs: QueuedRun[]): void {
    if (this.#repeatsLastRequest(runs)) return;
    const asked = new Map(runs.map((run) => [run.cell, run]));
    const others = this.#waiting.filter(({ cell }) => !asked.has(cell));
    const allWait = this.#waiting.length - others.length === runs.length;
    this.#set(this.#running, allWait ? this.#waiting.map((run) => asked.get(run.cell) ?? run) : [...others, ...runs]);
    if (runs.length > 0) this.#lastRequest = runs;
  }

  /** Ends the running one, and gives the next. */
  advance(): QueuedRun | undefined {
    this.#set(this.#waiting[0], this.#waiting.slice(1));
    if (!this.#running) this.#lastRequest = [];
    return this.#running;
  }

  /** Takes one cell out of the wait, or all of them. */
  drop(cell?: CellModel): void {
    this.#set(this.#running, cell ? this.#waiting.filter((run) => run.cell !== cell) : []);
    this.#lastRequest = [];
  }

  /** Asking for the same series of cells while it is under way is impatience. One cell may be run over and over. */
  #repeatsLastRequest(runs: QueuedRun[]): boolean {
    const last = this.#lastRequest;
    const isSame = ({ cell, code, pastErrors }: QueuedRun, index: number) =>
      cell === last[index]?.cell && code === last[index].code && pastErrors === last[index].pastErrors;
    return runs.length > 1 && runs.length === last.length && runs.every(isSame);
  }

  #set(running: QueuedRun | undefined, waiting: QueuedRun[]): void {
    const phases = new Map<CellModel, CellModel["phase"]["value"]>();
    for (const run of [this.#running, ...this.#waiting]) if (run) phases.set(run.cell, "idle");
    for (const { cell } of waiting) phases.set(cell, "queued");
    if (running) phases.set(running.cell, "running");
    [this.#running, this.#waiting] = [running, waiting];
    for (const [cell, phase] of phases) cell.phase.value = phase;
  }
}
