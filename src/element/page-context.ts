import { Queue } from "../async/queue.js";
import { abortable, ignore } from "../async/signals.js";
import type { RunResult } from "../protocol/api.js";
import { hasCode, messageOf } from "../protocol/errors.js";
import type { CellMarkup } from "./markup.js";
import type { Runtime } from "./runtime.js";
import type { CellView } from "./view.js";

/** A cell, as its context sees it. */
export interface Member {
  readonly element: HTMLElement;
  readonly view: CellView;
  readonly markup: CellMarkup;
  /** The Run that this cell is busy with: its own, or that of a later cell. */
  job?: Job;
}

interface Job {
  target: Member;
  controller: AbortController;
  done: Promise<RunResult | undefined>;
}

const named = new Map<string, PageContext>();

/** The cells that share variables, and the order in which they run. It loads nothing until one does. */
export class PageContext {
  readonly #members = new Set<Member>();
  readonly #ran = new Set<Member>();
  readonly #jobs = new Set<Job>();
  readonly #queue = new Queue();
  #runtime: Promise<Runtime> | undefined;

  private constructor(private readonly key: string | undefined) {}

  /** A cell that names no context gets one of its own. */
  static join(member: Member): PageContext {
    const { language, context: name } = member.markup;
    const key = name && JSON.stringify([language, name]);
    const context = (key && named.get(key)) || new PageContext(key);
    if (key) named.set(key, context);
    context.#members.add(member);
    return context;
  }

  /** Variables go with the last cell that made any, so the next page starts afresh even under the same name. */
  leave(member: Member): void {
    member.job?.controller.abort();
    member.view.clear();
    this.#members.delete(member);
    const hadRun = this.#ran.delete(member);
    const isUnused = this.#ran.size === 0 && (hadRun || ![...this.#members].some(({ job }) => job));
    if (isUnused) void this.#dropRuntime();
    if (this.key && this.#members.size === 0) named.delete(this.key);
  }

  /** Asking again while the cell is waiting or running joins that run. */
  run(target: Member): Promise<RunResult | undefined> {
    const { job: current } = target;
    if (current?.target === target && !current.controller.signal.aborted) return current.done;
    const controller = new AbortController();
    // Not at once: cells that have just left the page get to say so first.
    const job: Job = { target, controller, done: Promise.resolve().then(() => this.#carryOut(job)) };
    this.#jobs.add(job);
    this.#occupy(target, job);
    target.view.status = "Waiting…";
    return job.done;
  }

  async reset(): Promise<void> {
    const jobs = [...this.#jobs];
    for (const { controller } of jobs) controller.abort();
    const dropped = this.#dropRuntime();
    // In the queue, so that it follows the last words of those jobs and precedes any new one.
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
      return await this.#queue.add(() => this.#runUpTo(job), controller.signal);
    } catch (error) {
      const isShown = target.job === job && this.#members.has(target);
      if (isShown) target.view.status = controller.signal.aborted ? "Stopped" : "";
      if (controller.signal.aborted) return undefined;
      if (isShown) target.view.problem = messageOf(error);
      // The next Run starts again with a new connection or context.
      const codes = ["CONNECTION_FAILED", "SANDBOX_CLOSED", "CONTEXT_NOT_FOUND"] as const;
      if (codes.some((code) => hasCode(error, code))) void this.#dropRuntime();
      throw error;
    } finally {
      this.#jobs.delete(job);
      this.#vacate(target, job);
    }
  }

  async #runUpTo(job: Job): Promise<RunResult | undefined> {
    const { target, controller } = job;
    const { signal } = controller;
    const cells = this.#inPageOrder();
    target.view.clear();
    target.view.status = "Starting…";
    const runtime = await abortable(this.#startRuntime(cells), signal);

    for (const cell of cells.slice(0, cells.indexOf(target))) {
      if (this.#ran.has(cell) || !this.#members.has(cell)) continue;
      target.view.status = "Running earlier cells…";
      if (!cell.job) this.#occupy(cell, job);
      const result = await this.#runOne(runtime, cell, target, signal).finally(() => this.#vacate(cell, job));
      signal.throwIfAborted();
      // An error in a visible cell is there to be seen, and often the lesson. One in a setup cell would be a mystery.
      if (cell.markup.setup && !result.success) {
        this.#ran.delete(cell);
        target.view.status = "";
        target.view.problem = `This page's setup code failed: ${result.error?.name}: ${result.error?.message}`;
        return undefined;
      }
    }
    return this.#runOne(runtime, target, target, signal);
  }

  async #runOne(runtime: Runtime, cell: Member, target: Member, signal: AbortSignal): Promise<RunResult> {
    await runtime.prepare(cell.markup, target.view, signal);
    signal.throwIfAborted();
    this.#ran.add(cell);
    return runtime.run(cell.view.draft ?? cell.markup.source, cell.markup.setup ? target.view : cell.view, signal);
  }

  #inPageOrder(): Member[] {
    return [...this.#members]
      .filter(({ element }) => element.isConnected)
      .sort((a, b) => (a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  }

  #startRuntime(cells: Member[]): Promise<Runtime> {
    if (this.#runtime) return this.#runtime;
    const runtime = import("./runtime.js").then(({ Runtime }) => Runtime.start(cells.map(({ markup }) => markup)));
    runtime.catch(() => {
      if (this.#runtime === runtime) this.#runtime = undefined;
    });
    this.#runtime = runtime;
    return runtime;
  }

  async #dropRuntime(): Promise<void> {
    const runtime = this.#runtime;
    this.#runtime = undefined;
    this.#ran.clear();
    await runtime?.then((it) => it.close()).catch(ignore);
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
