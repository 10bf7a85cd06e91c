import { SharedWork } from "../async/shared-work.js";
import { abortable, ignore } from "../async/signals.js";
import { DEFAULT_LANGUAGE, languages } from "../languages.js";
import type { AssetCache } from "../packages/asset-cache.js";
import type { LoadedWheel, PackageBroker, Progress } from "../packages/broker.js";
import { packageSetOf } from "../packages/load-wheels.js";
import type { Language } from "../protocol/api.js";
import { hasCode } from "../protocol/errors.js";
import type { PythonFiles } from "../protocol/kernel.js";
import { copyBlob } from "../storage/blobs.js";
import type { Images } from "../storage/images.js";
import type { Checkpoint, SharedImage } from "../storage/records.js";
import { Boot, type Launch, UnusableImage } from "./boot.js";
import { DownloadGroup } from "./download-group.js";
import type { Kernel } from "./kernel.js";
import { RuntimeFiles } from "./runtime-files.js";
import { ShippedImages } from "./shipped-images.js";

export { type Launch, UnusableImage };

export const OTHER_BUILD = "its checkpoint was made by another version of Sandtab, and could not be carried over";

/** Whether it is of another build, and left that build no way to hand its variables over. */
export function isStranded({ build, carry }: Pick<Checkpoint, "build" | "carry">, language: Language): boolean {
  return build !== languages[language].build && !carry;
}

/** What a shared image holds beside Python itself. */
interface Preloaded {
  wheels: LoadedWheel[];
  /** The packages whose modules are imported. */
  named: string[];
}

/** Boots workers from a checkpoint, from a shared image, or from nothing. The last kind leaves a shared image behind. */
export class Launcher {
  readonly #imageBuilds = new SharedWork<Kernel>();
  readonly #files: RuntimeFiles;
  readonly #shipped: ShippedImages;

  constructor(
    private readonly images: Images,
    private readonly assets: AssetCache,
    private readonly packages: PackageBroker,
    private readonly settings: { assetsUrl?: string; preload?: string[] },
  ) {
    this.#files = new RuntimeFiles(assets, settings.assetsUrl);
    this.#shipped = new ShippedImages(images, assets, settings.assetsUrl);
  }

  async restore(launch: Launch, checkpoint: Checkpoint): Promise<Kernel> {
    if (isStranded(checkpoint, launch.language)) throw new UnusableImage(OTHER_BUILD);
    return this.#withBoot(launch, async (boot) => {
      const base = checkpoint.baseId ? await this.images.getShared(checkpoint.baseId) : undefined;
      if (checkpoint.baseId && !base) throw new UnusableImage("the image under its checkpoint is no longer stored");
      return boot.from(base, checkpoint);
    });
  }

  /** Boots a worker that has run no guest code, with the preloaded packages where they can be had. */
  bootClean(launch: Launch): Promise<Kernel> {
    return this.#withBoot(launch, async (boot) => {
      if (!languages[launch.language].heapImages) return boot.from();
      const preload = (launch.language === DEFAULT_LANGUAGE && this.settings.preload) || [];
      try {
        if (preload.length > 0) return await this.#bootPreloaded(boot, preload);
      } catch (error) {
        if (!hasCode(error, "PACKAGE_UNAVAILABLE")) throw error;
        // Preloading only saves time, so contexts start without it, and an import of the package says what is wrong.
        console.warn(`Sandtab could not preload: ${error.message}`);
      }
      return this.#bootBare(boot);
    });
  }

  /** Boots a Python with no packages, whatever is to be preloaded. */
  bootBare(launch: Launch): Promise<Kernel> {
    return this.#withBoot(launch, (boot) => this.#bootBare(boot));
  }

  bootFrom(launch: Launch, image: SharedImage): Promise<Kernel> {
    return this.#withBoot(launch, (boot) => boot.from(image));
  }

  /** All that a clean Python starts from. It starts nothing. */
  async pythonFiles(progress: Progress): Promise<PythonFiles> {
    const { label, build } = languages[DEFAULT_LANGUAGE];
    const downloads = new DownloadGroup(label, progress);
    const [script, core, image] = await Promise.all([
      this.#files.script(DEFAULT_LANGUAGE),
      this.#files.core(DEFAULT_LANGUAGE, downloads),
      this.#shipped.get(build, this.#shipped.base, downloads),
    ]);
    return { script, core, base: image?.data };
  }

  /** Where the parts of another build's engine are found. */
  shelves(progress: Progress) {
    const { assets, images } = this;
    const { label, core } = languages[DEFAULT_LANGUAGE];
    const ownCore = async () => {
      const files = await this.#files.core(DEFAULT_LANGUAGE, new DownloadGroup(label, progress));
      return new Map(core.map(({ name, sha256 }) => [sha256, files[name]]));
    };
    return { assets, images, ownCore };
  }

  async #withBoot(launch: Launch, use: (boot: Boot) => Promise<Kernel>): Promise<Kernel> {
    const boot = new Boot(launch, this.#files, this.assets, this.packages, (progress) => this.pythonFiles(progress));
    try {
      return await use(boot);
    } finally {
      boot.finish();
    }
  }

  async #bootBare(boot: Boot): Promise<Kernel> {
    const { language, signal } = boot.launch;
    const image = this.#shipped.get(languages[language].build, this.#shipped.base, boot.downloads);
    return this.#bootShared(boot, { wheels: [], named: [] }, await abortable(image, signal));
  }

  async #bootPreloaded(boot: Boot, preload: string[]): Promise<Kernel> {
    const { language, progress, signal } = boot.launch;
    const { build } = languages[language];
    const catalog = await this.packages.catalog();
    const shipped = catalog.findImage(build, preload).then((file) => {
      return file && this.#shipped.get(build, file, boot.downloads);
    });
    const [plan, image] = await abortable(Promise.all([catalog.forPage(preload, progress), shipped]), signal);
    if (plan.wheels.length === 0) return this.#bootBare(boot);
    return this.#bootShared(boot, plan, image);
  }

  /** Whoever finds no image makes it, and keeps that worker. Those who come meanwhile wait for the image. */
  async #bootShared(boot: Boot, preloaded: Preloaded, found?: SharedImage): Promise<Kernel> {
    const { images } = this;
    const { build } = languages[boot.launch.language];
    const packageSet = packageSetOf(preloaded.wheels);
    const key = `${build}:${packageSet}`;
    const image = found ?? (await images.findShared(build, packageSet));
    if (image) {
      try {
        return await boot.from(image);
      } catch (error) {
        if (!(error instanceof UnusableImage)) throw error;
        await images.dropShared(image.id).catch(ignore);
      }
    }
    const underWay = this.#imageBuilds.get(key);
    if (!underWay) return this.#imageBuilds.join(key, () => this.#makeImage(boot, preloaded));
    await abortable(underWay.catch(ignore), boot.launch.signal);
    return this.#bootShared(boot, preloaded);
  }

  async #makeImage(boot: Boot, { wheels, named }: Preloaded): Promise<Kernel> {
    const kernel = await (wheels.length > 0 ? this.#bootBare(boot) : boot.from());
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
      kernel.base = { ...snapshot, data, id: crypto.randomUUID(), packageSet: packageSetOf(wheels) };
      this.images.addShared(kernel.base).catch(ignore);
    }
    return kernel;
  }
}
