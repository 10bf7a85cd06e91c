import { abortable, ignore, onAbort } from "../async/signals.js";
import { IsolatedWorker } from "../isolation/isolated-worker.js";
import type { Network } from "../isolation/network.js";
import { languages } from "../languages.js";
import type { AssetCache } from "../packages/asset-cache.js";
import type { PackageBroker, Progress } from "../packages/broker.js";
import type { Language } from "../protocol/api.js";
import { messageOf } from "../protocol/errors.js";
import type { Checkpoint, SharedImage } from "../storage/records.js";
import { DownloadGroup } from "./download-group.js";
import { Kernel } from "./kernel.js";
import type { RuntimeFiles } from "./runtime-files.js";

export interface Launch {
  language: Language;
  network: Network;
  progress: Progress;
  /** Aborting it ends the worker, then or later. */
  signal: AbortSignal;
}

/** The worker refused an image, as opposed to dying or failing to download. */
export class UnusableImage extends Error {}

/** A worker that is starting, and does not know yet what it will boot from. */
interface Blank {
  worker: IsolatedWorker;
  core: Promise<Record<string, Blob>>;
}

/** One launch's tries at a running worker. The first worker starts at once, while its image is still being looked for. */
export class Boot {
  readonly downloads: DownloadGroup;
  #blank: Blank | undefined;

  constructor(
    readonly launch: Launch,
    private readonly files: RuntimeFiles,
    private readonly assets: AssetCache,
    private readonly packages: PackageBroker,
    private readonly pythonFiles: Kernel["pythonFiles"],
  ) {
    this.downloads = new DownloadGroup(languages[launch.language].label, launch.progress);
    this.#blank = this.#startBlank();
  }

  /** With neither, it boots from nothing. */
  async from(base?: SharedImage, checkpoint?: Checkpoint): Promise<Kernel> {
    const { language, signal } = this.launch;
    try {
      return await this.#tryOnce(base, checkpoint);
    } catch (error) {
      // Stored downloads are not hashed at each start, which would slow every one.
      const files = [...languages[language].core, ...((checkpoint ?? base)?.wheels ?? [])];
      if (signal.aborted) throw error;
      const hadDamage = await this.assets.dropDamaged(files).catch(ignore);
      // An image is called unusable only when it is refused twice, since reading it can fail once for no lasting reason.
      if (!hadDamage && !(error instanceof UnusableImage)) throw error;
      return this.#tryOnce(base, checkpoint);
    }
  }

  /** Ends the first worker, if nothing was booted in it. */
  finish(): void {
    this.#blank?.worker.end(new Error("it could not start"));
  }

  #startBlank(): Blank {
    const { language, network, signal } = this.launch;
    signal.throwIfAborted();
    // The frame starts while its script is fetched, and the worker while its files are read.
    const worker = new IsolatedWorker(this.files.script(language), network);
    onAbort(signal, () => worker.end(signal.reason));
    // Python can wait in mid-run for a file that comes late only where it can suspend.
    const core = this.files.core(language, this.downloads, "Suspending" in WebAssembly);
    this.#compileEarly({ worker, core }).catch(ignore);
    return { worker, core };
  }

  /** On a slow link the core arrives before the image, and is compiled while the rest of that is on its way. */
  async #compileEarly({ worker, core }: Blank): Promise<void> {
    const [files] = await Promise.all([core, worker.signalUrl()]);
    if (this.#blank?.worker === worker) await worker.call("compile", files);
  }

  async #tryOnce(base?: SharedImage, checkpoint?: Checkpoint): Promise<Kernel> {
    const { language, progress, signal } = this.launch;
    const { worker, core: loadingCore } = this.#blank ?? this.#startBlank();
    this.#blank = undefined;
    const kernel = new Kernel(worker, languages[language].build, this.packages, this.pythonFiles);
    kernel.base = base;
    kernel.progress = progress;
    try {
      const isBare = base?.wheels.length === 0 && !checkpoint;
      const loading = Promise.all([
        isBare ? loadingCore : this.files.core(language, this.downloads),
        this.packages.load((checkpoint ?? base)?.wheels ?? [], progress),
      ]);
      const [core, wheels] = await abortable(loading, signal);
      const request = {
        core,
        base: base?.data,
        checkpoint: checkpoint?.data,
        pieces: checkpoint?.pieces,
        wheels: kernel.hand(wheels),
      };
      await worker.signalUrl();
      await worker.call("boot", request).catch((cause) => {
        const refused = (checkpoint ?? base) && !worker.endedBy;
        throw refused ? new UnusableImage(`its saved state could not be read (${messageOf(cause)})`, { cause }) : cause;
      });
      kernel.script = await this.files.script(language);
      // Fetched now, so that stored packages still import if the connection goes. Sooner, it would slow the start.
      if (languages[language].packages === "wheels") this.packages.catalog().catch(ignore);
      return kernel;
    } catch (error) {
      worker.end(new Error("it could not start"));
      throw error;
    }
  }
}
