import { loadOnce } from "../async/load-once.js";
import { abortable, ignore } from "../async/signals.js";
import type { Completion } from "../protocol/kernel.js";
import { say } from "../render/words.js";
import { codeOf, type Job, type Member, type Outcome, type Purpose } from "./member.js";
import type { RunOrder } from "./run-order.js";

const named = new Map<string, CellGroup>();

/** The cells that share one context, and what the reader has asked of them. It loads nothing until one is to run. */
export class CellGroup {
  readonly members = new Set<Member>();
  readonly #jobs = new Set<Job>();
  #order: RunOrder | undefined;
  readonly #load = loadOnce(async () => {
    const { RunOrder } = await import("./run-order.js");
    this.#order = new RunOrder(this.members);
    return this.#order;
  });

  private constructor(private readonly key: string | undefined) {}

  /** A cell that names no context gets a group of its own. */
  static join(member: Member): CellGroup {
    const { language, context: name } = member.markup;
    const key = name && JSON.stringify([language, name]);
    const group = (key && named.get(key)) || new CellGroup(key);
    if (key) named.set(key, group);
    group.members.add(member);
    return group;
  }

  leave(member: Member): void {
    member.job?.controller.abort();
    member.view.clear();
    this.members.delete(member);
    this.#order?.forget(member);
    if (this.key && this.members.size === 0) named.delete(this.key);
  }

  /** Asking for the same again while the cell is waiting or running joins that job. A check or a step waits for any other. */
  run(target: Member, purpose: Purpose, code = codeOf(target)): Promise<Outcome | undefined> {
    const { job: current } = target;
    if (current?.target === target && !current.controller.signal.aborted) {
      if (purpose === "run" || (current.purpose === purpose && current.code === code)) return current.done;
      return current.done.then(() => (current.controller.signal.aborted ? undefined : this.run(target, purpose, code)));
    }
    const job: Job = {
      target,
      code,
      purpose,
      controller: new AbortController(),
      // The job starts a microtask later, because cells that were just removed from the page take that long to leave.
      done: Promise.resolve().then(() => this.#carryOut(job)),
    };
    this.#jobs.add(job);
    target.job = job;
    target.view.busy = true;
    target.view.status = say("Waiting…");
    return job.done;
  }

  async reset(): Promise<void> {
    const jobs = [...this.#jobs];
    for (const { controller } of jobs) controller.abort();
    const ended = Promise.allSettled(jobs.map(({ done }) => done));
    if (this.#order) return this.#order.reset(ended);
    await ended;
    for (const { view, job } of this.members) if (!job) view.clear();
  }

  /** From the live context. Typing never starts one, and never waits behind a run. */
  async complete(code: string, cursor: number): Promise<Completion | undefined> {
    if (this.#jobs.size === 0) return this.#order?.complete(code, cursor).catch(ignore);
  }

  /** For when a Run looks likely. Whatever fails here fails again then, and is shown. */
  warmUp(): void {
    if (!this.#order)
      this.#load()
        .then((order) => order.warmUp())
        .catch(ignore);
  }

  async #carryOut(job: Job): Promise<Outcome | undefined> {
    const { target } = job;
    const { signal } = job.controller;
    try {
      const order = this.#order ?? (await abortable(this.#load(), signal));
      return await order.carryOut(job);
    } catch (error) {
      const isShown = target.job === job && this.members.has(target);
      if (isShown) target.view.status = signal.aborted ? say("Stopped") : "";
      if (signal.aborted) return undefined;
      if (isShown) target.view.problem = (error as Error).message;
      throw error;
    } finally {
      this.#jobs.delete(job);
      if (target.job === job) {
        target.job = undefined;
        target.view.busy = false;
      }
    }
  }
}
