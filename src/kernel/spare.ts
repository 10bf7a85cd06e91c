import type { Environment } from "../api/environment.js";
import { abortable, ignore, onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import { sameNetwork } from "../isolation/network.js";
import { DEFAULT_LANGUAGE } from "../languages.js";
import type { Kernel } from "./kernel.js";
import type { Launch } from "./launcher.js";

/** Lets the context that took the spare give its first result before the next one starts to boot. */
const REFILL_MS = 60;

/** The clean worker that `preload` keeps ready. It lives only while `maxWorkers` has room for it. */
export class Spare {
  #current: { kernel: Promise<Kernel | undefined>; life: AbortController } | undefined;
  readonly #refill = new Timer(() => this.reconcile());

  constructor(
    private readonly env: Environment,
    private readonly boot: (launch: Launch) => Promise<Kernel>,
  ) {
    env.slots.onRelease = () => this.#refillSoon();
    onAbort(env.closing, () => {
      this.#refill.cancel();
      this.reconcile();
    });
  }

  /** Starts or ends the spare, as there is room or not. */
  reconcile(): void {
    const { settings, slots, closing } = this.env;
    if (!settings.preload || !slots.hasRoom || closing.aborted) {
      this.#current?.life.abort(new Error("it was no longer needed"));
      this.#current = undefined;
    } else if (!this.#current) {
      const life = new AbortController();
      const launch = {
        language: DEFAULT_LANGUAGE,
        network: settings.network,
        progress: this.env.progress(),
        signal: life.signal,
      };
      // A failure is met again, and reported, by the context that then boots its own.
      this.#current = { kernel: this.boot(launch).catch(ignore), life };
    }
  }

  /** The spare, if it suits the launch. Its frame's policy was fixed when it was made. */
  async take({ language, network, signal }: Launch): Promise<Kernel | undefined> {
    const spare = this.#current;
    if (!spare || language !== DEFAULT_LANGUAGE || !sameNetwork(network, this.env.settings.network)) {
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
    if (this.env.settings.preload && !this.env.closing.aborted && !this.#refill.pending) this.#refill.start(REFILL_MS);
  }
}
