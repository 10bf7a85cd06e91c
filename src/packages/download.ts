import { onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";

/** A download that brings no byte for this long has failed. */
const STALL_MS = 30_000;

export type OnProgress = (loaded: number, total: number | undefined) => void;

/** The same, for one of several downloads. */
export type Progress = (label: string, loaded: number, total?: number) => void;

export type Download = typeof download;

export interface DownloadOptions {
  cache?: RequestCache;
  method?: "HEAD";
  /** Sends no cookies and no referrer, to any origin. */
  anonymous?: boolean;
  /** After a failure, spends a second request to tell a refusal by CORS from a dead server. */
  probes?: boolean;
  accept?: string;
  maxBytes?: number;
}

/** Its message is words that follow the URL. */
export class DownloadError extends Error {
  /** `reason` is the HTTP status, where the server sent one. */
  constructor(
    readonly reason: number | "unreachable" | "cors" | "cut" | "size",
    readonly why: string,
  ) {
    super(`could not be downloaded: ${why}`);
  }
}

/** Rejects with a DownloadError. */
export async function download(
  url: string,
  {
    signal,
    cache,
    method,
    anonymous,
    probes,
    accept = "*/*",
    maxBytes = Infinity,
  }: DownloadOptions & { signal: AbortSignal },
  onProgress?: OnProgress,
): Promise<Blob> {
  const controller = new AbortController();
  const unsubscribe = onAbort(signal, () => controller.abort());
  const stall = new Timer(() => controller.abort());
  const init: RequestInit = { cache, method, headers: { accept }, signal: controller.signal };
  if (anonymous) Object.assign(init, { credentials: "omit", referrerPolicy: "no-referrer" });
  const tooLarge = () => new DownloadError("size", `it is over the limit of ${maxBytes / 2 ** 20} MB`);
  try {
    stall.start(STALL_MS);
    const response = await fetch(url, init).catch(() => diagnose(url, probes && init));
    if (!response.ok) throw new DownloadError(response.status, `the server answered ${response.status}`);
    const length = Number(response.headers.get("Content-Length"));
    if (length > maxBytes) throw tooLarge();
    let loaded = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, next) {
        stall.start(STALL_MS);
        loaded += chunk.length;
        if (loaded > maxBytes) throw tooLarge();
        // The header counts compressed bytes, so it is no total once it has been passed.
        onProgress?.(loaded, length >= loaded ? length : undefined);
        next.enqueue(chunk);
      },
    });
    // In Firefox a worker cannot read a large Blob from `Response.blob` once the page has dropped its own copy.
    const bytes = await new Response(response.body?.pipeThrough(counter)).arrayBuffer().catch(() => {
      throw loaded > maxBytes ? tooLarge() : new DownloadError("cut", "the transfer was cut short");
    });
    return response.redirected && accept !== "*/*" ? new File([bytes], response.url) : new Blob([bytes]);
  } finally {
    stall.cancel();
    unsubscribe();
    // Lets go of a body that was not read.
    controller.abort();
  }
}

/** Where a page that was asked for with `accept` was redirected to, which its relative links start from. */
export function finalUrl(page: Blob): string | undefined {
  return page instanceof File ? page.name : undefined;
}

/** `fetch` fails alike for a dead server and for one without CORS. Only the second answers a request that reads nothing. */
async function diagnose(url: string, init: RequestInit | false | undefined): Promise<never> {
  if (globalThis.navigator?.onLine === false) throw new DownloadError("unreachable", "you are offline");
  const isForeign = globalThis.location && new URL(url, location.href).origin !== location.origin;
  const probe = { ...init, method: "HEAD", mode: "no-cors", cache: "no-store" } as const;
  if (init && isForeign && (await fetch(url, probe).then(Boolean, () => false))) {
    throw new DownloadError("cors", "its server refuses this page by CORS");
  }
  throw new DownloadError("unreachable", "its server is unreachable, or you are offline");
}

export async function sha256(data: Blob): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", await data.arrayBuffer());
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
