import { onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";

/** A download that brings no byte for this long has failed. */
const STALL_MS = 30_000;

export type OnProgress = (loaded: number, total: number | undefined) => void;

export type Download = typeof download;

/** Rejects with words that follow the URL in a message. */
export async function download(
  url: string,
  init: RequestInit & { signal: AbortSignal },
  onProgress?: OnProgress,
): Promise<Blob> {
  const controller = new AbortController();
  const unsubscribe = onAbort(init.signal, () => controller.abort());
  const stall = new Timer(() => controller.abort());
  const unreachable = (cause: unknown): never => {
    throw new Error(
      navigator.onLine
        ? "could not be downloaded: its server is unreachable, or you are offline"
        : "could not be downloaded: you are offline",
      { cause },
    );
  };
  try {
    stall.start(STALL_MS);
    const response = await fetch(url, { ...init, signal: controller.signal }).catch(unreachable);
    if (!response.ok || !response.body)
      throw new Error(`could not be downloaded: the server answered ${response.status}`);
    const length = Number(response.headers.get("Content-Length"));
    let loaded = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, next) {
        stall.start(STALL_MS);
        loaded += chunk.length;
        // The header counts compressed bytes, so it is no total once it has been passed.
        onProgress?.(loaded, length >= loaded ? length : undefined);
        next.enqueue(chunk);
      },
    });
    return await new Response(response.body.pipeThrough(counter)).blob().catch((cause) => {
      throw new Error("could not be downloaded: the transfer was cut short", { cause });
    });
  } finally {
    stall.cancel();
    unsubscribe();
  }
}

export async function sha256(data: Blob): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", await data.arrayBuffer());
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
