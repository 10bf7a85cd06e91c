import { SharedWork } from "../async/shared-work.js";
import { abortable, ignore, onAbort } from "../async/signals.js";
import { IsolatedWorker } from "../isolation/isolated-worker.js";
import type { Network } from "../isolation/network.js";
import { DEFAULT_LANGUAGE, languages } from "../languages.js";
import type { AssetCache } from "../packages/asset-cache.js";
import type { LoadedWheel, PackageBroker, Progress } from "../packages/broker.js";
import type { Language } from "../protocol/api.js";
import { hasCode, messageOf, SandboxError } from "../protocol/errors.js";
import { copyBlob } from "../storage/blobs.js";
import type { Images } from "../storage/images.js";
import type { Checkpoint, SharedImage } from "../storage/records.js";
import { Kernel } from "./kernel.js";

export interface Launch {
  language: Language;
  network: Network;
  progress: Progress;
  /** Aborting it ends the worker, then or later. */
  signal: AbortSignal;
}

export const OTHER_BUILD = "its checkpoint was made by another version of Sandtab";

/** The worker refused an image, as opposed to dying or failing to download. */
export class UnusableImage extends Error {}

/** Boots workers from a checkpoint, from a shared image, or from nothing. The last kind leaves a shared image behind. */
export class Launcher {
  readonly #imageBuilds = new SharedWork<Kernel>();
  readonly #scripts = new Map<Language, Blob>();

  constructor(
    private readonly images: Images,
    private readonly assets: AssetCache,
    private readonly packages: PackageBroker,
    private readonly settings: { assetsUrl?: string; preload?: string[] },
  ) {}

  async restore(launch: Launch, checkpoint: Checkpoint): Promise<Kernel> {
    const { build } = languages[launch.language];
    if (checkpoint.build !== build) throw new UnusableImage(OTHER_BUILD);
    const base = checkpoint.baseId ? await this.images.getShared(checkpoint.baseId) : undefined;
    if (checkpoint.baseId && !base) throw new UnusableImage("the image under its checkpoint is no longer stored");
    return this.#boot(launch, base, checkpoint);
  }

  /** The language's runtime files, from the cache or else downloaded, with their progress reported as one. */
  async loadCore(language: Language, progress: Progress): Promise<Record<string, Blob>> {
    const { core, label } = languages[language];
    const { assetsUrl } = this.settings;
    const total = core.reduce((sum, { size }) => sum + size, 0);
    const loaded = core.map(() => 0);
    const entries = core.map(async ({ name, url, sha256 }, index) => {
      const asset = { url: assetsUrl ? new URL(name, assetsUrl).href : url, sha256 };
      const data = await this.assets.get(asset, (bytes) => {
        loaded[index] = bytes;
        progress(
          label,
          loaded.reduce((a, b) => a + b),
          total,
        );
      });
      return [name, data] as const;
    });
    return Object.fromEntries(await Promise.all(entries));
  }

  /** Boots a worker that has run no guest code, with the preloaded packages where they can be had. */
  async bootClean(launch: Launch): Promise<Kernel> {
    if (!languages[launch.language].heapImages) return this.#boot(launch);
    const preload = (launch.language === DEFAULT_LANGUAGE && this.settings.preload) || [];
    try {
      if (preload.length > 0) {
        const planning = this.packages.catalog().then((it) => it.forPage(preload, launch.progress));
        const { wheels, named } = await abortable(planning, launch.signal);
        return await this.#bootShared(launch, wheels, named);
      }
    } catch (error) {
      if (!hasCode(error, "PACKAGE_UNAVAILABLE")) throw error;
      // Preloading only saves time, so contexts start without it, and an import of the package says what is wrong.
      console.warn(`Sandtab could not preload: ${error.message}`);
    }
    return this.#bootShared(launch, []);
  }

  /** Whoever finds no image makes it, and keeps that worker. Those who come meanwhile wait for the image. */
  async #bootShared(launch: Launch, wheels: LoadedWheel[], named: string[] = []): Promise<Kernel> {
    const { images } = this;
    const { build } = languages[launch.language];
    const packageSet = wheels
      .map(({ sha256 }) => sha256)
      .sort()
      .join();
    const key = `${build}:${packageSet}`;
    const image = await images.findShared(build, packageSet);
    if (image) {
      try {
        return await this.#boot(launch, image);
      } catch (error) {
        if (!(error instanceof UnusableImage)) throw error;
        await images.dropShared(image.id).catch(ignore);
      }
    }
    const underWay = this.#imageBuilds.get(key);
    if (!underWay) return this.#imageBuilds.join(key, () => this.#makeImage(launch, wheels, named, packageSet));
    await abortable(underWay.catch(ignore), launch.signal);
    return this.#bootShared(launch, wheels, named);
  }

  async #makeImage(launch: Launch, wheels: LoadedWheel[], named: string[], packageSet: string): Promise<Kernel> {
    const kernel = await (wheels.length > 0 ? this.#bootShared(launch, []) : this.#boot(launch));
    try {
      if (wheels.length > 0) {
        const modules = wheels.flatMap(({ name, imports }) => (named.includes(name) ? imports : []));
        await kernel.prepare({ kind: "install", wheels: kernel.hand(wheels), requirements: [] });
        await kernel.prepare({ kind: "preload", modules });
      }
    } catch (error) {
      kernel.worker.end(new Error("preloading failed"));
      throw error;
    }
    // Without an image the worker still serves; only later starts are slower.
    const snapshot = await kernel.snapshot().catch(ignore);
    const data = snapshot && (await copyBlob(snapshot.data).catch(ignore));
    if (snapshot && data) {
      kernel.base = { ...snapshot, data, id: crypto.randomUUID(), packageSet };
      this.images.addShared(kernel.base).catch(ignore);
    }
    return kernel;
  }

  async #boot(launch: Launch, base?: SharedImage, checkpoint?: Checkpoint): Promise<Kernel> {
    try {
      return await this.#bootOnce(launch, base, checkpoint);
    } catch (error) {
      // Stored downloads are not hashed at each start, which would slow every one.
      const files = [...languages[launch.language].core, ...((checkpoint ?? base)?.wheels ?? [])];
      if (launch.signal.aborted) throw error;
      const hadDamage = await this.assets.dropDamaged(files).catch(ignore);
      // An image is called unusable only when it is refused twice, since reading it can fail once for no lasting reason.
      if (!hadDamage && !(error instanceof UnusableImage)) throw error;
      return this.#bootOnce(launch, base, checkpoint);
    }
  }

  async #loadScript(language: Language): Promise<Blob> {
    const { default: source } = await languages[language].loadWorker().catch((cause) => {
      const message = `The ${languages[language].label} worker could not be downloaded: ${messageOf(cause)}`;
      throw new SandboxError("CONTEXT_CREATION_FAILED", message, { cause });
    });
    const script = this.#scripts.get(language) ?? new Blob([source], { type: "text/javascript" });
    this.#scripts.set(language, script);
    return script;
  }

  async #bootOnce(
    { language, network, progress, signal }: Launch,
    base?: SharedImage,
    checkpoint?: Checkpoint,
  ): Promise<Kernel> {
    signal.throwIfAborted();
    // The frame starts while its script is fetched, and the worker while its files are read.
    const worker = new IsolatedWorker(this.#loadScript(language), network);
    onAbort(signal, () => worker.end(signal.reason));
    const kernel = new Kernel(worker, languages[language].build, this.packages);
    kernel.base = base;
    // Fetched now, so that stored packages still import if the connection goes.
    if (languages[language].takesPackages) this.packages.catalog().catch(ignore);
    kernel.progress = progress;
    try {
      const loading = Promise.all([
        this.loadCore(language, progress),
        this.packages.load((checkpoint ?? base)?.wheels ?? [], progress),
      ]);
      const [core, wheels] = await abortable(loading, signal);
      const request = { core, base: base?.data, checkpoint: checkpoint?.data, wheels: kernel.hand(wheels) };
      await worker.signalUrl();
      await worker.call("boot", request).catch((cause) => {
        const refused = (checkpoint ?? base) && !worker.endedBy;
        throw refused ? new UnusableImage(`its saved state could not be read (${messageOf(cause)})`, { cause }) : cause;
      });
      return kernel;
    } catch (error) {
      worker.end(new Error("it could not start"));
      throw error;
    }
  }
}
