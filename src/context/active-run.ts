import { onAbort } from "../async/signals.js";
import type { Kernel } from "../kernel/kernel.js";
import { type Collector, toEvent } from "../outputs/collector.js";
import { messageOf } from "../protocol/errors.js";
import type { Answer, GuestRequest, RunOutcome, RunRequest } from "../protocol/kernel.js";
import type { GuestOutput } from "../protocol/outputs.js";
import type { Caller } from "./caller.js";
import { failure } from "./results.js";
import { Watchdog } from "./watchdog.js";

/** A guest could otherwise hold the clock still for ever by asking again and again. */
const UNCOUNTED_PACKAGE_REQUESTS = 500;

/** One task while it is in the worker: its output, the requests made during it, and how it ends. */
export class ActiveRun {
  readonly #watchdog: Watchdog;
  #packageRequests = 0;
  #openQuestions = 0;
  #isOver = false;
  #report: ((outcome: RunOutcome) => void) | undefined;
  #ended: Promise<RunOutcome> | undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly run: RunRequest,
    private readonly caller: Caller,
    private readonly collector: Collector,
    private readonly onWaitingForInput: (waiting: boolean) => void,
  ) {
    this.#watchdog = new Watchdog(kernel.worker, run.timeoutMs);
  }

  get runId(): number {
    return this.run.runId;
  }

  /** It never rejects, since a worker that dies is an outcome too. */
  execute(): Promise<RunOutcome> {
    return new Promise((resolve) => {
      this.#report = (outcome) => {
        this.#isOver = true;
        // The signal does not say why it was raised, so the worker takes the host's timeout for an interrupt.
        const mistaken = this.#watchdog.stoppedBy === "timeout" && outcome.abortReason === "interrupt";
        resolve(mistaken ? { ...outcome, ...failure("timeout", this.#timedOut()) } : outcome);
      };
      this.#ended = this.#callWorker();
      void this.#ended.then(this.#report);
    });
  }

  /** Reports a stopped run that is still in the worker. Gives its real end, unless it has been reported already. */
  reportEarly(outcome: RunOutcome): Promise<RunOutcome> | undefined {
    if (this.#isOver) return undefined;
    this.#report?.(outcome);
    // This bounds what is left, even of a run with no time limit whose guest only claims to have been stopped.
    this.#watchdog.stop("interrupt");
    return this.#ended;
  }

  show(output: GuestOutput): void {
    this.collector.add(output);
    this.caller.onOutput?.({ ...toEvent(output) });
  }

  /** Takes what an earlier run's timer, task or listener prints during this one. A command's output is only its own. */
  overhear(output: GuestOutput): void {
    if (this.run.task.kind !== "exec") this.collector.overhear(output);
  }

  async answer(request: Exclude<GuestRequest, { kind: "database" }>): Promise<Answer> {
    const { ask } = this.caller;
    if (request.kind === "call") {
      if (!ask) throw new Error(`The page gave this context no function named ${JSON.stringify(request.name)}`);
      return ask(request);
    }
    if (request.kind !== "input") {
      const fetch = () => this.kernel.fetchPackages(request, this.run.task);
      return ++this.#packageRequests > UNCOUNTED_PACKAGE_REQUESTS ? fetch() : this.#watchdog.uncounted(fetch);
    }
    if (!this.run.interactive) return null;
    if (this.#openQuestions++ === 0) this.onWaitingForInput(true);
    try {
      return await this.#watchdog.uncounted(async () => (await ask?.(request)) ?? null);
    } finally {
      if (--this.#openQuestions === 0 && !this.#isOver) this.onWaitingForInput(false);
    }
  }

  async #callWorker(): Promise<RunOutcome> {
    const { worker } = this.kernel;
    const unsubscribe = onAbort(this.caller.signal, () => this.#watchdog.stop("interrupt"));
    try {
      const outcome = await worker.call("run", this.run);
      if (outcome.abortReason === "crash") worker.end(new Error("its runtime failed"));
      return outcome;
    } catch (error) {
      // A kernel that throws is in no known state.
      worker.end(new Error(`its runtime failed: ${messageOf(error)}`));
      return { ...this.#explainEnd(messageOf(worker.endedBy)), files: [] };
    } finally {
      unsubscribe();
      this.#watchdog.dismiss();
    }
  }

  #timedOut(): string {
    return `The run took longer than its limit of ${this.run.timeoutMs} ms`;
  }

  #explainEnd(cause: string) {
    const ended = `The worker was ended because ${cause}.`;
    const { stoppedBy } = this.#watchdog;
    if (stoppedBy === "timeout") return failure("timeout", `${this.#timedOut()}. ${ended}`);
    return stoppedBy ? failure("interrupt", `The run was interrupted. ${ended}`) : failure("crash", ended);
  }
}
