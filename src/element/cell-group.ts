import { Queue } from "../async/queue.js";
import { abortable, ignore } from "../async/signals.js";
import type { RunResult } from "../protocol/api.js";
import { hasCode, messageOf } from "../protocol/errors.js";
import type { CellRunner } from "./cell-runner.js";
import type { Job, Member } from "./member.js";
import { withWorker } from "./worker-limit.js";

/** How often one Run starts over after a loss. Past that, the cell runs on what is left and says what is missing. */
const MAX_REBUILDS = 3;

class VariablesLost extends Error {}

const named = new Map<string, CellGroup>();

/** The cells that share one context. The group decides which of them run and when, and loads nothing until one does. */
export class CellGroup {
  readonly #members = new Set<Member>();
  /** The cells that have run in the present context. One that raised an error has finished. */
  #ran = new Map<Member, "finished" | "cut short">();
  readonly #jobs = new Set<Job>();
  readonly #queue = new Queue();
  #runner: Promise<CellRunner> | undefined;

  private constructor(private readonly key: string | undefined) {}

  /** A cell that names no context gets a group of its own. */
  static join(member: Member): CellGroup {
    const { language, context: name } = member.markup;
    const key = name && JSON.stringify([language, name]);
    const group = (key && named.get(key)) || new CellGroup(key);
    if (key) named.set(key, group);
    group.#members.add(member);
    return group;
  }

  /** The context closes once every cell that ran in it has left, so the next page starts afresh under the same name. */
  leave(member: Member): void {
    member.job?.controller.abort();
    member.view.clear();
    this.#members.delete(member);
    this.#runner?.then((it) => it.forget(member), ignore);
    const hadRun = this.#ran.delete(member);
    const isUnused = this.#ran.size === 0 && (hadRun || ![...this.#members].some(({ job }) => job));
    if (isUnused) void this.#closeRunner();
    if (this.key && this.#members.size === 0) named.delete(this.key);
  }

  /** Asking again while the cell is waiting or running joins that run. */
  run(target: Member): Promise<RunResult | undefined> {
    const { job: current } = target;
    if (current?.target === target && !current.controller.signal.aborted) return current.done;
    const controller = new AbortController();
    // The job starts a microtask later, because cells that were just removed from the page take that long to leave.
    const job: Job = { target, controller, done: Promise.resolve().then(() => this.#carryOut(job)) };
    this.#jobs.add(job);
    this.#occupy(target, job);
    target.view.status = "Waiting…";
    return job.done;
  }

  async reset(): Promise<void> {
    const jobs = [...this.#jobs];
    for (const { controller } of jobs) controller.abort();
    const dropped = this.#closeRunner();
    // The views are cleared from the queue: after the aborted jobs have written their status, and before any new job.
    await this.#queue.add(async () => {
      await Promise.allSettled(jobs.map(({ done }) => done));
      this.#ran.clear();
      for (const { view } of this.#members) view.clear();
    });
    await dropped;
  }

  async #carryOut(job: Job): Promise<RunResult | undefined> {
    const { target, controller } = job;
    try {
      const run = () => withWorker(() => this.#runOrRebuild(job), controller.signal);
      return await this.#queue.add(run, controller.signal);
    } catch (error) {
      const isShown = target.job === job && this.#members.has(target);
      if (isShown) target.view.status = controller.signal.aborted ? "Stopped" : "";
      if (controller.signal.aborted) return undefined;
      if (isShown) target.view.problem = messageOf(error);
      // The next Run starts again with a new connection or context.
      const codes = ["CONNECTION_FAILED", "SANDBOX_CLOSED", "CONTEXT_NOT_FOUND"] as const;
      if (codes.some((code) => hasCode(error, code))) void this.#closeRunner();
      throw error;
    } finally {
      this.#jobs.delete(job);
      this.#vacate(target, job);
    }
  }

  /** Runs the job's cells. If the context turns out to have lost variables, they are rebuilt in a new one. */
  async #runOrRebuild(job: Job): Promise<RunResult | undefined> {
    for (let rebuilds = 0; ; rebuilds++) {
      try {
        const result = await this.#runUpTo(job, rebuilds < MAX_REBUILDS);
        if (result && rebuilds > 0) job.target.view.status += " (variables were rebuilt)";
        return result;
      } catch (error) {
        if (!(error instanceof VariablesLost)) throw error;
        job.controller.signal.throwIfAborted();
        // A cell that had to be stopped, or that crashed, would do the same again, so it still counts as run.
        const cutShort = [...this.#ran].filter(([, ending]) => ending === "cut short");
        void this.#closeRunner();
        this.#ran = new Map(cutShort);
      }
    }
  }

  async #runUpTo(job: Job, mayRebuild: boolean): Promise<RunResult | undefined> {
    const { target, controller } = job;
    const { signal } = controller;
    const cells = this.#inPageOrder();
    target.view.clear();
    target.view.status = "Starting…";
    const runner = await abortable(this.#startRunner(cells), signal);

    const runCell = async (cell: Member) => {
      await runner.prepare(cell.markup, target.view, signal);
      if (mayRebuild && (await runner.hasLostVariables(signal))) throw new VariablesLost();
      signal.throwIfAborted();
      const ran = this.#ran.set(cell, "cut short");
      const view = cell.markup.setup ? target.view : cell.view;
      const result = await runner.run(cell, view, signal);
      if (ran.has(cell) && (result.success || result.abortReason === "error")) ran.set(cell, "finished");
      // The context can also fall asleep between the check above and the run.
      if (mayRebuild && result.recovery) throw new VariablesLost();
      return result;
    };

    for (const cell of cells.slice(0, cells.indexOf(target))) {
      if (this.#ran.has(cell) || !this.#members.has(cell)) continue;
      target.view.status = "Running earlier cells…";
      if (!cell.job) this.#occupy(cell, job);
      const result = await runCell(cell).finally(() => this.#vacate(cell, job));
      signal.throwIfAborted();
      // A visible cell shows its own error, which is often the point of the example. A setup cell is hidden, so its
      // error is shown in the cell that the reader ran.
      if (cell.markup.setup && !result.success) {
        this.#ran.delete(cell);
        target.view.status = "";
        target.view.problem = `This page's setup code failed: ${result.error?.name}: ${result.error?.message}`;
        return undefined;
      }
    }
    return runCell(target);
  }

  #inPageOrder(): Member[] {
    return [...this.#members]
      .filter(({ element }) => element.isConnected)
      .sort((a, b) => (a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  }

  #startRunner(cells: Member[]): Promise<CellRunner> {
    if (this.#runner) return this.#runner;
    const markup = cells.map((cell) => cell.markup);
    const runner = import("./cell-runner.js").then(({ CellRunner }) => CellRunner.start(markup));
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
