import { abortable, ignore, onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import { type Network, sameNetwork } from "../isolation/network.js";
import { DEFAULT_LANGUAGE } from "../languages.js";
import type { Progress } from "../packages/broker.js";
import type { Kernel } from "./kernel.js";
import type { Launch, Launcher } from "./launcher.js";
import type { WorkerSlots } from "./worker-slots.js";

/** Lets the context that took the spare give its first result before the next one starts to boot. */
const REFILL_MS = 60;

/** The clean worker that `preload` keeps ready. It lives only while `maxWorkers` has room for it. */
export class Spare {
  #current: { kernel: Promise<Kernel | undefined>; life: AbortController } | undefined;
  readonly #refill = new Timer(() => this.reconcile());

  /** `wanted` says how to launch the spare. Without it there never is one. */
  constructor(
    private readonly launcher: Launcher,
    private readonly slots: WorkerSlots,
    private readonly wanted: { network: Network; progress: Progress } | undefined,
    private readonly closing: AbortSignal,
  ) {
    slots.onRelease = () => this.#refillSoon();
    onAbort(closing, () => {
      this.#refill.cancel();
      this.reconcile();
    });
  }

  /** Starts or ends the spare, as there is room or not. */
  reconcile(): void {
    const { wanted, slots, closing } = this;
    if (!wanted || !slots.hasRoom || closing.aborted) {
      this.#current?.life.abort(new Error("it was no longer needed"));
      this.#current = undefined;
    } else if (!this.#current) {
      const life = new AbortController();
      const launch = { ...wanted, language: DEFAULT_LANGUAGE, signal: life.signal };
      // A failure is met again, and reported, by the context that then boots its own.
      this.#current = { kernel: this.launcher.bootClean(launch).catch(ignore), life };
    }
  }

  /** The spare, if it suits the launch. Its frame's policy was fixed when it was made. */
  async take({ language, network, signal }: Launch): Promise<Kernel | undefined> {
    const spare = this.#current;
    if (!spare || language !== DEFAULT_LANGUAGE || !sameNetwork(network, this.wanted?.network ?? [])) {
      this.reconcile();
      return undefined;
    }
    this.#current = undefined;
    onAbort(signal, () => spare.life.abort(signal.reason));
    const kernel = await abortable(spare.kernel, signal);
    this.#refillSoon();
    return kernel?.worker.endedBy ? undefined : kernel;
  }

  #refillSoon(): void {
    if (this.wanted && !this.closing.aborted && !this.#refill.pending) this.#refill.start(REFILL_MS);
  }
}
