import type { IsolatedWorker } from "../isolation/isolated-worker.js";
import type { LoadedWheel, PackageBroker, PackageRequest, Progress } from "../packages/broker.js";
import { SandboxError } from "../protocol/errors.js";
import type { Task } from "../protocol/kernel.js";
import { limits } from "../protocol/limits.js";
import type { SharedImage, WheelRef } from "../storage/records.js";

/** Installing runs no guest code to speak of, so this only bounds a hang. */
const PREPARE_MS = 300_000;

/** A booted worker, with what is needed to boot its state again. */
export class Kernel {
  /** What its checkpoints are differences from. */
  base: SharedImage | undefined;
  /** Every wheel that the host has handed it, by hash. A snapshot can name no other. */
  readonly #wheels = new Map<string, WheelRef>();

  constructor(
    readonly worker: IsolatedWorker,
    readonly build: string,
    private readonly packages: PackageBroker,
  ) {}

  /** Notes the wheels as this worker's, and returns them. */
  hand(wheels: LoadedWheel[]): LoadedWheel[] {
    for (const { data: _, ...wheel } of wheels) this.#wheels.set(wheel.sha256, wheel);
    return wheels;
  }

  /** Throws for a package that it has in another version. */
  lacking(wheels: LoadedWheel[]): LoadedWheel[] {
    const versions = new Map([...this.#wheels.values()].map(({ name, version }) => [name, version]));
    return wheels.filter(({ name, version }) => {
      const loaded = versions.get(name);
      if (loaded === undefined || loaded === version) return loaded === undefined;
      throw new SandboxError(
        "PACKAGE_UNAVAILABLE",
        `${name} ${version} cannot be installed: ${loaded} is already loaded`,
      );
    });
  }

  async fetchPackages(request: PackageRequest, progress: Progress): Promise<LoadedWheel[]> {
    return this.hand(await this.packages.forGuest(request, progress));
  }

  /** Runs a task of the host's own, before the worker is given to a context. */
  async prepare(task: Task, progress: Progress): Promise<void> {
    const { worker } = this;
    worker.listener = {
      output: () => {},
      request: async (request) => ("installed" in request ? this.fetchPackages(request, progress) : null),
    };
    const signalUrl = await worker.signalUrl();
    const request = {
      task,
      signalUrl,
      timeoutMs: PREPARE_MS,
      outputChars: 0,
      stdin: [],
      interactive: false,
      files: [],
    };
    const { error } = await worker.call("run", request);
    if (error) throw new SandboxError("PACKAGE_UNAVAILABLE", error.message);
  }

  /** Against `base`, if one is given. The image is still the frame's own: pass it through `copyBlob` to keep it. */
  async snapshot(base?: SharedImage): Promise<{ build: string; data: Blob; wheels: WheelRef[]; savedAt: number }> {
    const maxBytes = limits.checkpointBytes;
    const { image, wheels } = await this.worker.call("save", { base: base?.data, maxBytes });
    if (image.size > maxBytes) throw new Error(`the state is over the cap of ${maxBytes / 2 ** 20} MB`);
    const known = [...new Set(wheels)].flatMap((hash) => this.#wheels.get(hash) ?? []);
    return { build: this.build, data: image, wheels: known, savedAt: Date.now() };
  }
}
