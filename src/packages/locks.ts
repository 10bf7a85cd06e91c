import fonts from "virtual:font-packages";
import { abi, version } from "virtual:pyodide-core";
import { SandboxError } from "../protocol/errors.js";
import { normalizeName } from "../protocol/package-name.js";
import type { WheelRef } from "../storage/records.js";
import type { AssetCache } from "./asset-cache.js";
import type { PackageSettings } from "./load-wheels.js";
import { cdnUrl, LOCK_FILE, type Lock, type LockEntry, parseLock } from "./lock.js";
import { unavailable } from "./unavailable.js";

let bundled: Lock | undefined;

/** The lock that a sandbox takes packages from, and Pyodide's own, of which that may be only a part. */
export class Locks {
  /** The folder that the lock's files are in. */
  readonly url: string;
  #ours: Promise<Lock> | undefined;

  constructor(
    private readonly assets: AssetCache,
    private readonly settings: PackageSettings,
  ) {
    this.url = settings.packagesUrl ?? cdnUrl(version);
  }

  /** `wanted` is named in the error. */
  async ours(wanted: string[]): Promise<Lock> {
    this.#ours ??= this.#read().then((lock) => withFonts(lock, this.settings.assetsUrl));
    try {
      return await this.#ours;
    } catch (error) {
      this.forget();
      return error instanceof SandboxError ? Promise.reject(error) : unavailable(wanted.join(", "), error);
    }
  }

  async pyodides(): Promise<Lock> {
    bundled ??= parseLock((await import("pyodide/pyodide-lock.json?raw")).default, LOCK_FILE, abi);
    return bundled;
  }

  /** Whoever is told that a package is missing may add it to the folder and try again. */
  forget(): void {
    this.#ours = undefined;
  }

  refOf(entry: LockEntry): WheelRef {
    return {
      name: normalizeName(entry.name),
      version: entry.version,
      fileName: entry.file_name.slice(entry.file_name.lastIndexOf("/") + 1),
      sha256: entry.sha256,
      imports: entry.imports,
      installDir: entry.install_dir,
      url: new URL(entry.file_name, this.url).href,
    };
  }

  #read(): Promise<Lock> {
    if (!this.settings.packagesUrl) return this.pyodides();
    const url = new URL(LOCK_FILE, this.url).href;
    return this.assets.getLatest(url, async (data) => parseLock(await data.text(), url, abi));
  }
}

/** The fonts lie beside the Python core, and are otherwise packages like any in the lock. */
function withFonts(lock: Lock, assetsUrl: string | undefined): Lock {
  const entries = fonts.map(({ module, fileName, sha256, url }): [string, LockEntry] => {
    const name = normalizeName(module);
    const { href } = assetsUrl ? new URL(fileName, assetsUrl) : new URL(url, document.baseURI);
    return [name, { name, version: "1", file_name: href, sha256, install_dir: "site", imports: [module], depends: [] }];
  });
  return { ...lock, packages: new Map([...lock.packages, ...entries]) };
}
