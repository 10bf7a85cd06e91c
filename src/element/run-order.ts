import { Queue } from "../async/queue.js";
import { abortable, ignore } from "../async/signals.js";
import type { RunOptions } from "../protocol/api.js";
import { hasCode } from "../protocol/errors.js";
import type { Completion } from "../protocol/kernel.js";
import { say } from "../render/words.js";
import { CellRunner } from "./cell-runner.js";
import { announce } from "./events.js";
import { codeOf, type Job, type Member, type Outcome, precedes } from "./member.js";
import { sandboxFor } from "./sandboxes.js";
import { withWorker } from "./worker-limit.js";

/** How often one Run starts over after a loss. Past that, the cell runs on what is left and says what is missing. */
const MAX_REBUILDS = 3;

interface Run {
  code: string;
  ending: "finished" | "cut short";
  /** A cell above has run with other code since. */
  isOutdated?: boolean;
}

class VariablesLost extends Error {}

/** Decides which of a group's cells run, and when. This file and all that it imports load on the first Run. */
export class RunOrder {
  /** The cells that have run in the present context. One that raised an error has finished. */
  #ran = new Map<Member, Run>();
  readonly #queue = new Queue();
  #runner: Promise<CellRunner> | undefined;

  constructor(private readonly members: ReadonlySet<Member>) {}

  async carryOut(job: Job): Promise<Outcome | undefined> {
    const { signal } = job.controller;
    try {
      return await this.#queue.add(() => withWorker(() => this.#runOrRebuild(job), signal), signal);
    } catch (error) {
      // The next Run starts again with a new connection or context.
      const codes = ["CONNECTION_FAILED", "SANDBOX_CLOSED", "CONTEXT_NOT_FOUND"] as const;
      if (!signal.aborted && codes.some((code) => hasCode(error, code))) void this.#closeRunner();
      throw error;
    }
  }

  /** Fetches Python ahead of the first Run. It starts no worker. */
  async warmUp(): Promise<void> {
    const cells = this.#inPageOrder().map(({ markup }) => markup);
    if (!this.#runner && cells[0]?.language === "python") await (await sandboxFor(cells)).prefetch();
  }

  /** The context closes once every cell that ran in it has left, so the next page starts afresh under the same name. */
  forget(member: Member): void {
    this.#runner?.then((it) => it.forget(member), ignore);
    const hadRun = this.#ran.delete(member);
    const isUnused = this.#ran.size === 0 && (hadRun || ![...this.members].some(({ job }) => job));
    if (isUnused) void this.#closeRunner();
  }

  async reset(jobsEnded: Promise<unknown>): Promise<void> {
    const dropped = this.#closeRunner();
    // The views are cleared from the queue: after the aborted jobs have written their status, and before any new job.
    await this.#queue.add(async () => {
      await jobsEnded;
      this.#ran.clear();
      for (const { view } of this.members) view.clear();
    });
    await dropped;
  }

  async complete(code: string, cursor: number): Promise<Completion | undefined> {
    return (await this.#runner)?.complete(code, cursor);
  }

  /** Runs the job's cells. Variables that were lost, or that come from code since edited, are rebuilt in a new context. */
  async #runOrRebuild(job: Job): Promise<Outcome | undefined> {
    const cells = this.#inPageOrder();
    const isOutdated = cells.slice(0, cells.indexOf(job.target)).some((cell) => this.#isOutdated(cell));
    if (isOutdated) this.#startAfresh();
    for (let rebuilds = Number(isOutdated); ; rebuilds++) {
      try {
        const outcome = await this.#runUpTo(job, rebuilds < MAX_REBUILDS);
        if (outcome && rebuilds > 0) job.target.view.status += ` ${say("(variables were rebuilt)")}`;
        return outcome;
      } catch (error) {
        if (!(error instanceof VariablesLost)) throw error;
        job.controller.signal.throwIfAborted();
        this.#startAfresh();
      }
    }
  }

  #isOutdated(cell: Member): boolean {
    const run = this.#ran.get(cell);
    return run !== undefined && (run.isOutdated || run.code !== codeOf(cell));
  }

  #startAfresh(): void {
    // A cell that had to be stopped, or that crashed, would do the same again, so it still counts as run.
    const cutShort = [...this.#ran].filter(([cell, { ending }]) => ending === "cut short" && !this.#isOutdated(cell));
    void this.#closeRunner();
    this.#ran = new Map(cutShort);
  }

  async #runUpTo(job: Job, mayRebuild: boolean): Promise<Outcome | undefined> {
    const { target, controller } = job;
    const { signal } = controller;
    const cells = this.#inPageOrder();
    target.view.clear();
    target.view.status = say("Starting…");
    const runner = await abortable(this.#startRunner(cells), signal);

    const runCell = async (cell: Member, code: string, options?: RunOptions) => {
      await runner.prepare(cell.markup, target.view, signal);
      if (mayRebuild && (await runner.hasLostVariables(signal))) throw new VariablesLost();
      signal.throwIfAborted();
      if (this.#ran.has(cell) && this.#ran.get(cell)?.code !== code) {
        for (const [other, run] of this.#ran) run.isOutdated ||= precedes(cell, other);
      }
      const run: Run = { code, ending: "cut short" };
      this.#ran.set(cell, run);
      const view = cell.markup.setup ? target.view : cell.view;
      const result = await runner.run(cell, code, view, { signal, ...options });
      if (result.success || result.abortReason === "error") run.ending = "finished";
      // The context can also fall asleep between the check above and the run.
      if (mayRebuild && result.recovery) throw new VariablesLost();
      announce(cell.element, "sandtab-run", { code, result });
      return result;
    };

    for (const cell of cells.slice(0, cells.indexOf(target))) {
      if (this.#ran.has(cell) || !this.members.has(cell)) continue;
      target.view.status = say("Running earlier cells…");
      if (!cell.job) this.#occupy(cell, job);
      const result = await runCell(cell, codeOf(cell)).finally(() => this.#vacate(cell, job));
      signal.throwIfAborted();
      // A visible cell shows its own error, which is often the point of the example. A setup cell is hidden, so its
      // error is shown in the cell that the reader ran.
      if (cell.markup.setup && !result.success) {
        this.#ran.delete(cell);
        target.view.status = "";
        target.view.problem = say("This page's setup code failed: {name}: {message}", { ...result.error });
        return undefined;
      }
    }
    if (job.purpose !== "check") {
      // A drawing or a game takes its time, and the reader is watching it.
      const isUnlimited = /\bturtle\b/.test(job.code) && !target.element.hasAttribute("timeout");
      const limit = isUnlimited && { timeoutMs: Number.POSITIVE_INFINITY };
      return { result: await runCell(target, job.code, { ...limit, ...(job.purpose === "step" && { steps: true }) }) };
    }
    // Judging runs code of its own first, which must not be the one to hear of a loss.
    if (mayRebuild && (await runner.hasLostVariables(signal))) throw new VariablesLost();
    const run = (stdin?: string[]) => runCell(target, job.code, { stdin });
    return runner.judge({ markup: target.markup, code: job.code, signal, run });
  }

  #inPageOrder(): Member[] {
    return [...this.members].filter(({ element }) => element.isConnected).sort((a, b) => (precedes(a, b) ? -1 : 1));
  }

  #startRunner(cells: Member[]): Promise<CellRunner> {
    if (this.#runner) return this.#runner;
    const runner = CellRunner.start(cells.map((cell) => cell.markup));
    runner.catch(() => {
      if (this.#runner === runner) this.#runner = undefined;
    });
    this.#runner = runner;
    return runner;
  }

  async #closeRunner(): Promise<void> {
    const runner = this.#runner;
    this.#runner = undefined;
    this.#ran.clear();
    await runner?.then((it) => it.close()).catch(ignore);
  }

  #occupy(cell: Member, job: Job): void {
    cell.job = job;
    cell.view.busy = true;
  }

  #vacate(cell: Member, job: Job): void {
    if (cell.job !== job) return;
    cell.job = undefined;
    cell.view.busy = false;
  }
}
