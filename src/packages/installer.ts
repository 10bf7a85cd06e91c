import { advice } from "../protocol/advice.js";
import { hasCode, SandboxError } from "../protocol/errors.js";
import type { InstalledVersions, PackageAnswer, PackageRequest } from "../protocol/packages.js";
import type { ContextRecord, Pins, WheelRef } from "../storage/records.js";
import { Catalog } from "./catalog.js";
import type { Progress } from "./download.js";
import { type LoadedWheel, loadWheels } from "./load-wheels.js";
import { providersOf } from "./lock.js";
import { isOnlyInPyodide, projectOf } from "./modules.js";
import type { Plan } from "./plan.js";
import type { Installed } from "./resolve/types.js";
import { isWheelUrl } from "./wheel-url.js";

// The broker loads both in one chunk.
export { Catalog };

/** The context that a worker belongs to. */
export interface Owner {
  /** The wheel URLs among its `packages` are the only ones that the page will fetch. */
  record: Pick<ContextRecord, "packages" | "pins" | "sessionId" | "memoryLimitMb">;
  setPins(pins: Pins): Promise<void>;
}

export interface Asker {
  progress: Progress;
  /** Lines that the page itself wrote for the task under way, which `indexes.allow` does not narrow. */
  pageLines: string[];
  owner: Owner | undefined;
}

class NeedsWheel {
  constructor(readonly location: string) {}
}

/** Answers one worker's requests for packages, and keeps its context's pins in step with what it installs. */
export class Installer {
  /** `handed` holds every wheel that the worker has been given, by hash. It can pin no other. */
  constructor(
    private readonly catalog: Catalog,
    private readonly handed: Map<string, WheelRef>,
  ) {}

  async answer(request: PackageRequest, asker: Asker): Promise<PackageAnswer | null> {
    if (request.kind === "pin") return this.#pin(request, asker).then(() => null);
    try {
      const { wheels, pins, notes } = await (request.kind === "modules"
        ? this.#forModules(request, asker)
        : this.#forLines(request, asker));
      for (const wheel of [...pins, ...wheels]) this.#hand(wheel);
      return { wheels, notes, pins: pins.map(({ sha256 }) => sha256) };
    } catch (error) {
      if (error instanceof NeedsWheel) return { need: error.location };
      throw error;
    }
  }

  /**
   * The pinned wheels that a worker lacks as it starts, and why any cannot be had. The lock's packages are pinned by
   * name alone, so that after an upgrade they are the builds for the new Pyodide.
   */
  async lacking(
    pins: WheelRef[],
    isRestored: boolean,
    progress: Progress,
  ): Promise<{ wheels: LoadedWheel[]; problems: string[] }> {
    const { assets } = this.catalog;
    const present = [...this.handed.values()];
    const problems: string[] = [];
    const load = async (pin: WheelRef): Promise<LoadedWheel[]> => {
      const { name, sha256, origin, fileName } = pin;
      if (present.some((it) => (origin ? it.sha256 === sha256 : it.name === name && !it.origin))) return [];
      if (origin === "guest") {
        const data = await assets.findGiven(sha256);
        if (data) return [{ ...pin, data }];
        if (isRestored) return [];
        throw new SandboxError("PACKAGE_UNAVAILABLE", `The wheel ${fileName} is no longer stored. Install it again.`);
      }
      if (origin) return loadWheels(assets, [pin], progress);
      const installed = new Map(
        pins.filter((it) => it !== pin).map((wheel) => [wheel.name, { version: wheel.version }]),
      );
      return (await this.catalog.plan({ ...this.#importing([name], installed), progress, isLockOnly: true })).wheels;
    };
    const loads = pins.map((pin) =>
      load(pin).catch((error) => {
        if (!hasCode(error, "PACKAGE_UNAVAILABLE")) throw error;
        problems.push(error.message);
        return [];
      }),
    );
    const wheels = [...new Map((await Promise.all(loads)).flat().map((wheel) => [wheel.name, wheel])).values()];
    for (const wheel of wheels) this.#hand(wheel);
    return { wheels, problems };
  }

  #forLines(request: Extract<PackageRequest, { kind: "packages" }>, asker: Asker): Promise<Plan> {
    const { progress, pageLines, owner } = asker;
    const { packages = [], sessionId } = owner?.record ?? {};
    const given = new Map(request.wheels);
    const read = async (location: string) => {
      const isPages =
        isWheelUrl(location) &&
        /^[a-z]+:/.test(location) &&
        packages.some((it) => it.replace(/^[^@:]*@\s*/, "") === location);
      if (isPages) return { data: await this.catalog.fetchLink(location, progress), byPage: true };
      const data = given.get(location);
      if (!data) throw new NeedsWheel(location);
      return { data, byPage: false };
    };
    // A model can start a session through a tool, so a session's packages count as a guest's.
    const lines = request.lines.map((text) => ({ text, byPage: !sessionId && pageLines.includes(text) }));
    const installed = this.#describe(request.installed);
    return this.catalog.plan({ lines, constraints: request.constraints, read, installed, progress });
  }

  /** An import pins nothing that the lock alone can give, since the same import would fetch it again. */
  async #forModules(request: Extract<PackageRequest, { kind: "modules" }>, { progress }: Asker): Promise<Plan> {
    const { catalog } = this;
    const ours = providersOf(await catalog.locks.ours(request.names));
    const projects = await Promise.all(request.names.map(async (it) => ours.get(it) ?? (await this.#projectOf(it))));
    const installed = this.#describe(request.installed);
    const names = projects.flat().filter((name) => !installed.has(name));
    const plan = await catalog.plan({ ...this.#importing(names, installed), progress });
    return plan.wheels.some(({ origin }) => origin) ? plan : { ...plan, pins: [] };
  }

  /** For a module that our lock lacks. Only a name from a table of ours is looked up in an index, and never a guess. */
  async #projectOf(module: string): Promise<string[]> {
    const { catalog } = this;
    const fullLock = await catalog.locks.pyodides();
    const hasIndex = catalog.settings.indexes?.pypi !== undefined;
    const built = providersOf(fullLock).get(module);
    const entry = built && fullLock.packages.get(built);
    if (entry && (!hasIndex || isOnlyInPyodide(entry))) {
      catalog.locks.forget();
      const message = advice.notVendored(entry.name, catalog.locks.url, built);
      throw new SandboxError("PACKAGE_UNAVAILABLE", message);
    }
    const project = built ?? projectOf(module);
    if (project === undefined || hasIndex) return project ? [project] : [];
    throw new SandboxError(
      "PACKAGE_UNAVAILABLE",
      `It is in the package ${project}, which Pyodide does not have. With an index (${advice.index}) this import fetches it. Or install its wheel with %pip install.`,
    );
  }

  #importing(names: string[], installed: Map<string, Installed>) {
    const read = async (location: string): Promise<never> => {
      throw new SandboxError("PACKAGE_UNAVAILABLE", `It needs the file ${location}. Install it with %pip install.`);
    };
    return { lines: names.map((text) => ({ text, byPage: false })), read, installed, addsOnly: true };
  }

  async #pin({ pins, removed }: Extract<PackageRequest, { kind: "pin" }>, { owner }: Asker): Promise<void> {
    const before = owner?.record.pins ?? { wheels: [], packages: [] };
    const added = [...new Set(pins)].flatMap((hash) => this.handed.get(hash) ?? []);
    const wheels = new Map([...before.wheels, ...added].map((wheel) => [wheel.name, wheel]));
    for (const name of removed) wheels.delete(name);
    // What the page asked for comes back at the next start.
    await owner?.setPins({ wheels: [...wheels.values()], packages: removed.length > 0 ? [] : before.packages });
  }

  /** The guest says what it has, but what a package requires is taken only from wheels that the host has read. */
  #describe(versions: InstalledVersions): Map<string, Installed> {
    const latestFirst = [...this.handed.values()].reverse();
    const entries = Object.entries(versions).map(([name, version]) => {
      const wheel = latestFirst.find((it) => it.name === name && it.version === version);
      return [name, { version, wheel }] as const;
    });
    return new Map(entries);
  }

  #hand({ data: _, ...wheel }: WheelRef & { data?: Blob }): void {
    this.handed.delete(wheel.sha256);
    this.handed.set(wheel.sha256, wheel);
  }
}
