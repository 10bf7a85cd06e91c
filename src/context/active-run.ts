import { onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import type { GuestListener } from "../isolation/isolated-worker.js";
import type { Kernel } from "../kernel/kernel.js";
import { type Collector, toEvent } from "../outputs/collector.js";
import type { Progress } from "../packages/broker.js";
import { messageOf } from "../protocol/errors.js";
import type { Answers, GuestRequest, RunOutcome, RunRequest } from "../protocol/kernel.js";
import type { GuestOutput } from "../protocol/outputs.js";
import type { RunHooks } from "../routing/commands.js";
import { failure } from "./results.js";
import { RunClock } from "./run-clock.js";

/** How long code that was told to stop has before it loses its worker. */
const GRACE_MS = 1200;
/** The worker watches the deadline itself, and can say where the code was. The host's clock backs it up. */
const DEADLINE_SLACK_MS = 150;
/** A guest could otherwise hold the clock still for ever by asking again and again. */
const UNCOUNTED_PACKAGE_REQUESTS = 500;

export interface RunSurroundings {
  hooks: RunHooks;
  collector: Collector;
  progress: Progress;
  onWaitingForInput(waiting: boolean): void;
}

/** One task in a worker, from the host's side: its clock, its requests, and the two steps of stopping it. */
export class ActiveRun implements GuestListener {
  readonly #clock: RunClock;
  readonly #kill = new Timer(() => this.kernel.worker.end(new Error("its code did not stop when told to")));
  #stoppedBy: "interrupt" | "timeout" | undefined;
  #packageRequests = 0;
  #over = false;

  constructor(
    private readonly kernel: Kernel,
    private readonly run: Omit<RunRequest, "signalUrl">,
    private readonly around: RunSurroundings,
  ) {
    this.#clock = new RunClock(run.timeoutMs + DEADLINE_SLACK_MS, () => this.#stop("timeout"));
  }

  /** Never rejects: a worker that dies is an outcome too. */
  async execute(signal: AbortSignal): Promise<RunOutcome> {
    const { worker } = this.kernel;
    let unsubscribe: (() => void) | undefined;
    try {
      const signalUrl = await worker.signalUrl();
      unsubscribe = onAbort(signal, () => this.#stop("interrupt"));
      const outcome = await worker.call("run", { ...this.run, signalUrl });
      this.output(outcome.outputs);
      if (outcome.abortReason === "crash") worker.end(new Error("its runtime failed"));
      const mistaken = this.#stoppedBy === "timeout" && outcome.abortReason === "interrupt";
      return mistaken ? { ...outcome, ...failure("timeout", this.#timedOut()) } : outcome;
    } catch (error) {
      // A kernel that throws is in no known state.
      worker.end(new Error(`its runtime failed: ${messageOf(error)}`));
      return { ...this.#explainEnd(messageOf(worker.endedBy), signal), outputs: [], files: [] };
    } finally {
      this.#over = true;
      unsubscribe?.();
      this.#clock.stop();
      this.#kill.cancel();
      // The signal is spent, and timers that run before the next task must not take it as meant for them.
      if (this.#stoppedBy) void worker.ping();
    }
  }

  output(outputs: GuestOutput[]): void {
    for (const output of outputs) {
      this.around.collector.add(output);
      this.around.hooks.onOutput?.({ ...toEvent(output) });
    }
  }

  async request(request: GuestRequest): Promise<Answers[keyof Answers]> {
    const { hooks, progress, onWaitingForInput } = this.around;
    if (request.kind === "call") {
      if (!hooks.ask) throw new Error(`The page gave this context no function named ${JSON.stringify(request.name)}`);
      return hooks.ask(request);
    }
    if (request.kind !== "input") {
      const fetch = () => this.kernel.fetchPackages(request, progress);
      return ++this.#packageRequests > UNCOUNTED_PACKAGE_REQUESTS ? fetch() : this.#clock.uncounted(fetch);
    }
    if (!this.run.interactive) return null;
    onWaitingForInput(true);
    try {
      return await this.#clock.uncounted(async () => (await hooks.ask?.(request)) ?? null);
    } finally {
      if (!this.#over) onWaitingForInput(false);
    }
  }

  #stop(reason: "interrupt" | "timeout"): void {
    if (this.#stoppedBy) return;
    this.#stoppedBy = reason;
    this.kernel.worker.raise();
    this.#kill.start(GRACE_MS);
  }

  #timedOut(): string {
    return `The run took longer than its limit of ${this.run.timeoutMs} ms`;
  }

  #explainEnd(cause: string, signal: AbortSignal) {
    const ended = `The worker was ended because ${cause}.`;
    if (this.#stoppedBy === "timeout") return failure("timeout", `${this.#timedOut()}. ${ended}`);
    return signal.aborted ? failure("interrupt", `The run was interrupted. ${ended}`) : failure("crash", ended);
  }
}
