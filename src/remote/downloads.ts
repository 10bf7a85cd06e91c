// Who fetches a URL that the page named. Neither side may lend the other what only its own origin can read.

import { type Download, download } from "../packages/download.js";
import { isWheelUrl } from "../packages/wheel-url.js";
import type { Exchange, Link } from "../protocol/link.js";
import { validate } from "../protocol/validate.js";
import { downloadSchema } from "./messages.js";

/** Some servers decode an escaped slash before they resolve "..". */
function isInFolder(url: string, folder: string): boolean {
  return url.startsWith(folder) && !/%2f|%5c|[;?]/i.test(url.slice(folder.length));
}

/**
 * The embed's half. It reads its own origin only for `own` files and folders (those end in a slash). Any other URL
 * of either origin is the page's to fetch, under the page's rights; a third origin gets a request with no cookies.
 */
export function downloadFor(pageOrigin: string, own: string[], page: Pick<Link, "call">): Download {
  return async (given, { cache, signal }, onProgress) => {
    const { href: url, origin, protocol } = new URL(given, document.baseURI);
    if (own.some((it) => url === it || (it.endsWith("/") && isInFolder(url, it)))) {
      return download(url, { cache, signal }, onProgress);
    }
    if (/^https?:$/.test(protocol) && origin !== pageOrigin && origin !== location.origin) {
      return download(url, { cache, signal, credentials: "omit", referrerPolicy: "no-referrer" }, onProgress);
    }
    const note = (progress: unknown) => {
      if (Array.isArray(progress)) onProgress?.(Number(progress[0]), Number(progress[1]) || undefined);
    };
    const data = await page.call({ url, cache }, { signal, note });
    if (data instanceof Blob) return data;
    throw new Error("could not be downloaded: the page sent no file");
  };
}

/** The page's half. It fetches for the embed only what the caller has named. */
export class OfferedUrls {
  readonly #folders = new Set<string>();
  readonly #wheels = new Set<string>();

  /** Gives options with their URLs made absolute, since the embed has another base. What is malformed stays so. */
  offer<T>(options: T): T {
    if (typeof options !== "object" || options === null || Array.isArray(options)) return options;
    const { packages, preload, assetsUrl, packagesUrl } = options as Record<string, unknown>;
    const changes = Object.entries({
      packages: this.offerPackages(packages),
      preload: this.offer(preload),
      assetsUrl: this.#offerFolder(assetsUrl),
      packagesUrl: this.#offerFolder(packagesUrl),
    }).filter(([, value]) => value !== undefined);
    return changes.length > 0 ? { ...options, ...Object.fromEntries(changes) } : options;
  }

  offerPackages(packages: unknown): unknown {
    if (!Array.isArray(packages)) return packages;
    return packages.map((entry) => {
      const url = resolve(entry);
      if (!url || !isWheelUrl(entry)) return entry;
      this.#wheels.add(url.href);
      return url.href;
    });
  }

  async download(request: unknown, { signal, note }: Required<Exchange>): Promise<Blob> {
    const { url: given, cache } = validate(downloadSchema, request, "request");
    const url = new URL(given).href;
    if (!this.#wheels.has(url) && ![...this.#folders].some((folder) => isInFolder(url, folder))) {
      throw new Error("could not be downloaded: it is outside packagesUrl and assetsUrl");
    }
    return download(url, { cache, signal }, (loaded, total) => note([loaded, total]));
  }

  #offerFolder(given: unknown): unknown {
    const url = resolve(given);
    if (!url) return given;
    this.#folders.add(`${url.origin}${url.pathname.replace(/\/?$/, "/")}`);
    return url.href;
  }
}

function resolve(url: unknown): URL | undefined {
  return url && typeof url === "string" && URL.canParse(url, document.baseURI)
    ? new URL(url, document.baseURI)
    : undefined;
}
