// Who fetches a URL that the page named. Neither side may lend the other what only its own origin can read.

import * as z from "zod/mini";
import { type Download, DownloadError, download } from "../packages/download.js";
import { isWheelUrl } from "../packages/wheel-url.js";
import type { Exchange, Link } from "../protocol/link.js";
import { validate } from "../protocol/validate.js";

const downloadSchema = z.object({
  url: z.string(),
  cache: z.optional(z.enum(["default", "reload", "no-cache"])),
  method: z.optional(z.literal("HEAD")),
  anonymous: z.optional(z.boolean()),
  probes: z.optional(z.boolean()),
  accept: z.optional(z.string()),
  maxBytes: z.optional(z.number()),
});
/** How the page answers an anonymous request that failed, since an index's 404 is no error. */
const failureSchema = z.object({
  reason: z.union([z.number(), z.enum(["unreachable", "cors", "cut", "size"])]),
  why: z.string(),
});

/** Some servers decode an escaped slash before they resolve "..". */
function isInFolder(url: string, folder: string): boolean {
  return url.startsWith(folder) && !/%2f|%5c|[;?]/i.test(url.slice(folder.length));
}

/**
 * The embed's half. It reads its own origin only for `own` files and folders (those end in a slash). Any other URL
 * of either origin is the page's to fetch, under the page's rights; a third origin gets a request with no cookies.
 */
export function downloadFor(pageOrigin: string, own: string[], page: Pick<Link, "call">): Download {
  return async (given, { signal, ...options }, onProgress) => {
    const { href: url, origin, protocol } = new URL(given, document.baseURI);
    if (own.some((it) => url === it || (it.endsWith("/") && isInFolder(url, it)))) {
      return download(url, { ...options, signal }, onProgress);
    }
    if (/^https?:$/.test(protocol) && origin !== pageOrigin && origin !== location.origin) {
      return download(url, { ...options, signal, anonymous: true }, onProgress);
    }
    const note = (progress: unknown) => {
      if (Array.isArray(progress)) onProgress?.(Number(progress[0]), Number(progress[1]) || undefined);
    };
    const data = await page.call({ url, ...options }, { signal, note });
    if (data instanceof Blob) return data;
    const failure = failureSchema.safeParse(data).data;
    if (failure) throw new DownloadError(failure.reason, failure.why);
    throw new Error("could not be downloaded: the page sent no file");
  };
}

/** The page's half. It fetches for the embed only what the caller has named. */
export class OfferedUrls {
  readonly #folders = new Set<string>();
  readonly #files = new Set<string>();
  #index: URL | undefined;
  #registry: URL | undefined;

  /** Gives options with their URLs made absolute, since the embed has another base. What is malformed stays so. */
  offer<T>(options: T, isPreload = false): T {
    if (typeof options !== "object" || options === null || Array.isArray(options)) return options;
    const { packages, preload, assetsUrl, packagesUrl, indexes } = options as Record<string, unknown>;
    const changes = Object.entries({
      packages: this.offerPackages(packages, isPreload),
      preload: this.offer(preload, true),
      assetsUrl: this.#offerFolder(assetsUrl),
      packagesUrl: this.#offerFolder(packagesUrl),
      indexes: this.#offerIndexes(indexes),
    }).filter(([, value]) => value !== undefined);
    return changes.length > 0 ? { ...options, ...Object.fromEntries(changes) } : options;
  }

  /** Where there is no workspace, as for `prefetch`, a requirements file is a URL too. */
  offerPackages(packages: unknown, hasNoWorkspace = true): unknown {
    if (!Array.isArray(packages)) return packages;
    return packages.map((entry) => {
      if (typeof entry !== "string") return entry;
      const [option = ""] = (hasNoWorkspace && entry.match(/^-[rc]\s*/)) || [];
      const url = (option || isWheelUrl(entry)) && resolve(entry.slice(option.length));
      if (!url) return entry;
      this.#files.add(url.href);
      return option + url.href;
    });
  }

  async download(request: unknown, { signal, note }: Required<Exchange>): Promise<unknown> {
    const { url: given, ...options } = validate(downloadSchema, request, "request");
    const url = new URL(given);
    const isOffered = this.#files.has(url.href) || [...this.#folders].some((folder) => isInFolder(url.href, folder));
    if (!isOffered && !(options.anonymous && (this.#isOfIndex(url) || this.#isOfRegistry(url)))) {
      throw new Error("could not be downloaded: it is outside packagesUrl, assetsUrl and the index");
    }
    return download(url.href, { ...options, signal }, (loaded, total) => note([loaded, total])).catch((error) => {
      if (options.anonymous && error instanceof DownloadError) return { reason: error.reason, why: error.why };
      throw error;
    });
  }

  /** An index keeps its wheels where it likes, so those may lie anywhere on its origin. */
  #isOfIndex({ href, origin, pathname }: URL): boolean {
    if (origin !== this.#index?.origin) return false;
    return isInFolder(href, this.#index.href) || /^[^;]*\.whl(\.metadata)?$/.test(pathname);
  }

  /** The one escaped slash that it takes is that of a scoped name. */
  #isOfRegistry({ href, origin, pathname }: URL): boolean {
    if (origin !== this.#registry?.origin) return false;
    const plain = href.replace(/(\/@[\w.~-]+)%2f(?=\w[\w.~-]*$)/, "$1/");
    return isInFolder(plain, this.#registry.href) || /^[^;]*\.tgz$/.test(pathname);
  }

  #offerIndexes(given: unknown): unknown {
    const [pypi, npm] = ["pypi", "npm"].map((key) => resolve(Object(given)[key]));
    const folderOf = (url: URL) => new URL(url.pathname.replace(/\/?$/, "/"), url.origin);
    if (pypi) this.#index = folderOf(pypi);
    if (npm) this.#registry = folderOf(npm);
    return pypi || npm
      ? { ...(given as object), ...(pypi && { pypi: pypi.href }), ...(npm && { npm: npm.href }) }
      : given;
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
