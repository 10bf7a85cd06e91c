import { abi, version } from "virtual:pyodide-core";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { GuestRequest, Wheel } from "../protocol/kernel.js";
import type { WheelRef } from "../storage/records.js";
import type { AssetCache } from "./asset-cache.js";
import { cdnUrl, dependencyClosure, LOCK_FILE, type Lock, normalizeName, parseLock, providersOf } from "./lock.js";
import { isWheelUrl } from "./wheel-url.js";

export type PackageRequest = Extract<GuestRequest, { kind: "packages" | "modules" }>;
export type Progress = (label: string, loaded: number, total?: number) => void;
export type LoadedWheel = Wheel & WheelRef;

/** Finds and fetches Python packages. A guest can only name what the lock lists: it never supplies a URL. */
export class PackageBroker {
  #lock: Promise<Lock> | undefined;

  /** Without `packagesUrl` wheels come from Pyodide's CDN, and the lock from our own bundle. */
  constructor(
    private readonly assets: AssetCache,
    private readonly packagesUrl: string | undefined,
  ) {}

  /** What the page asked for: lock names or wheel URLs. */
  async forHost(packages: string[], progress: Progress): Promise<LoadedWheel[]> {
    const [named, linked] = await Promise.all([
      this.#named(
        packages.filter((it) => !isWheelUrl(it)),
        [],
        progress,
      ),
      Promise.all(packages.filter(isWheelUrl).map((url) => this.#linked(url, progress))),
    ]);
    return [...named, ...linked];
  }

  async forGuest({ kind, names, installed }: PackageRequest, progress: Progress): Promise<LoadedWheel[]> {
    return this.#named(kind === "packages" ? names : await this.#providers(names), installed, progress);
  }

  load(wheels: WheelRef[], progress: Progress): Promise<LoadedWheel[]> {
    return Promise.all(
      wheels.map(async (wheel) => {
        const data = await this.assets
          .get(wheel, (loaded, total) => progress(wheel.name, loaded, total))
          .catch((error) => unavailable(`The package ${wheel.name}`, error));
        return { ...wheel, data };
      }),
    );
  }

  /** A module that Pyodide has and our folder lacks still names its package, so that the error can say what to do. */
  async #providers(modules: string[]): Promise<string[]> {
    const ours = providersOf(await this.#loadLock(modules));
    const pyodide = modules.every((module) => ours.has(module)) ? ours : providersOf(await bundledLock());
    return modules.flatMap((module) => ours.get(module) ?? pyodide.get(module) ?? []);
  }

  async #named(names: string[], installed: string[], progress: Progress): Promise<LoadedWheel[]> {
    if (names.length === 0) return [];
    const { entries, missing } = dependencyClosure(await this.#loadLock(names), names);
    if (missing[0] !== undefined) throw await this.#explainMissing(missing[0]);
    const have = new Set(installed.map(normalizeName));
    const wheels = entries.map((entry) => ({
      name: normalizeName(entry.name),
      version: entry.version,
      fileName: entry.file_name.slice(entry.file_name.lastIndexOf("/") + 1),
      sha256: entry.sha256,
      imports: entry.imports,
      installDir: entry.install_dir,
      url: new URL(entry.file_name, this.packagesUrl ?? cdnUrl(version)).href,
    }));
    return this.load(
      wheels.filter(({ name }) => !have.has(name)),
      progress,
    );
  }

  async #linked(link: string, progress: Progress): Promise<LoadedWheel> {
    try {
      const { href: url, pathname } = new URL(link, document.baseURI);
      const fileName = decodeURIComponent(pathname.slice(pathname.lastIndexOf("/") + 1));
      const [given = "", version = ""] = fileName.split("-");
      const name = normalizeName(given);
      const data = await this.assets.getLatest(url, checkZip, (loaded, total) => progress(name, loaded, total));
      return {
        name,
        version,
        fileName,
        sha256: await this.assets.add(data),
        imports: [],
        installDir: "site",
        url,
        data,
      };
    } catch (error) {
      return unavailable(`The wheel ${link}`, error);
    }
  }

  async #loadLock(wanted: string[]): Promise<Lock> {
    const url = this.packagesUrl && new URL(LOCK_FILE, this.packagesUrl).href;
    this.#lock ??= url ? this.assets.getLatest(url, async (it) => parseLock(await it.text(), url, abi)) : bundledLock();
    try {
      return await this.#lock;
    } catch (error) {
      this.#lock = undefined;
      return error instanceof SandboxError ? Promise.reject(error) : unavailable(wanted.join(", "), error);
    }
  }

  async #explainMissing(name: string): Promise<SandboxError> {
    const built = (await bundledLock()).packages.has(name);
    // Whoever reads this may now add the package to the folder and try again.
    if (built) this.#lock = undefined;
    return new SandboxError(
      "PACKAGE_UNAVAILABLE",
      built
        ? `The package ${name} is not in ${this.packagesUrl}. Add it with "sandtab vendor <folder> ${name}".`
        : `The package ${name} is not built for Pyodide, or is misspelt. If it is pure Python, install its wheel from the workspace or by URL.`,
    );
  }
}

let bundled: Lock | undefined;

async function bundledLock(): Promise<Lock> {
  bundled ??= parseLock((await import("pyodide/pyodide-lock.json?raw")).default, LOCK_FILE, abi);
  return bundled;
}

async function checkZip(data: Blob): Promise<Blob> {
  if ((await data.slice(0, 2).text()) !== "PK") throw new Error("the server's reply is not a wheel");
  return data;
}

function unavailable(what: string, cause: unknown): never {
  const advice = "Check the connection and try again; prefetch() stores packages for use offline.";
  throw new SandboxError("PACKAGE_UNAVAILABLE", `${what} could not be loaded: ${messageOf(cause)}. ${advice}`, {
    cause,
  });
}
