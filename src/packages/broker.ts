import { workerParts } from "../languages.js";
import type { LearningRequest } from "../protocol/learning.js";
import type { PartName } from "../protocol/npm.js";
import type { WheelRef } from "../storage/records.js";
import type { AssetCache } from "./asset-cache.js";
import type { Catalog } from "./catalog.js";
import type { Progress } from "./download.js";
import type { Installer } from "./installer.js";
import { type LoadedWheel, loadWheels, type PackageSettings } from "./load-wheels.js";
import type { NpmInstaller } from "./npm/installer.js";
import { unavailable } from "./unavailable.js";

export type { LoadedWheel, Progress };

const loadCode = () => import("./installer.js").catch((error) => unavailable("The installer", error));

/** A sandbox's way to packages. Only what a start from an image needs is here, and the rest loads when used. */
export class PackageBroker {
  /** A sandbox that learns its imports sets this. `wheels` are those of the worker that asks. */
  teach: (request: LearningRequest, wheels: WheelRef[]) => Promise<Record<string, Blob> | null> = async () => null;
  #catalog: Catalog | undefined;
  #npm: NpmInstaller | undefined;

  constructor(
    private readonly assets: AssetCache,
    private readonly settings: PackageSettings,
  ) {}

  load(wheels: WheelRef[], progress: Progress): Promise<LoadedWheel[]> {
    return loadWheels(this.assets, wheels, progress);
  }

  async catalog(): Promise<Catalog> {
    const { Catalog } = await loadCode();
    this.#catalog ??= new Catalog(this.assets, this.settings);
    return this.#catalog;
  }

  async npm(): Promise<NpmInstaller> {
    const { NpmInstaller } = await import("./npm/installer.js").catch((error) => unavailable("The installer", error));
    this.#npm ??= new NpmInstaller(this.assets, this.settings);
    return this.#npm;
  }

  async part(name: PartName): Promise<Blob> {
    const script = await workerParts[name]().catch((error) => unavailable(`The support for ${name}`, error));
    return new Blob([script.default]);
  }

  /** `wheels` holds all that the host has handed to one worker, by hash. */
  async installerFor(wheels: Map<string, WheelRef>): Promise<Installer> {
    return new (await loadCode()).Installer(await this.catalog(), wheels);
  }
}
