import { languages } from "../languages.js";
import type { AssetCache } from "../packages/asset-cache.js";
import type { Language } from "../protocol/api.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { DownloadGroup } from "./download-group.js";

/** What every worker of a language is made from. */
export class RuntimeFiles {
  readonly #scripts = new Map<Language, Blob>();

  constructor(
    private readonly assets: AssetCache,
    private readonly assetsUrl: string | undefined,
  ) {}

  async script(language: Language): Promise<Blob> {
    const { default: source } = await languages[language].loadWorker().catch((cause) => {
      const message = `The ${languages[language].label} worker could not be downloaded: ${messageOf(cause)}`;
      throw new SandboxError("CONTEXT_CREATION_FAILED", message, { cause });
    });
    const script = this.#scripts.get(language) ?? new Blob([source], { type: "text/javascript" });
    this.#scripts.set(language, script);
    return script;
  }

  /** By name, from the cache or else downloaded. With `skipsLate`, a late file that is not in the cache is left out. */
  async core(language: Language, downloads: DownloadGroup, skipsLate = false): Promise<Record<string, Blob>> {
    const { assets, assetsUrl } = this;
    const entries = languages[language].core.map(async ({ name, url, sha256, size, isLate }) => {
      const asset = { url: assetsUrl ? new URL(name, assetsUrl).href : url, sha256 };
      const download = () => downloads.add(size, (onProgress) => assets.get(asset, onProgress));
      const data = await (isLate && skipsLate ? assets.find(sha256) : download());
      return data ? [[name, data] as const] : [];
    });
    return Object.fromEntries((await Promise.all(entries)).flat());
  }
}
