import { showProgress } from "../sandbox/sandbox.js";
import { formatBytes } from "../ui/format.js";

/** A download that brings no byte for this long has failed. */
const STALL_MS = 30_000;

interface FetchOptions extends RequestInit {
  /** With one, the status bar shows the progress. */
  label?: string;
  size?: number;
  maxBytes?: number;
}

/** A failure says its cause in a sentence, which does not name the file. */
export async function fetchBlob(
  url: string,
  { label, size, maxBytes = Infinity, ...init }: FetchOptions,
): Promise<Blob> {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expectMore = () => {
    clearTimeout(timer);
    timer = setTimeout(() => controller.abort(), STALL_MS);
  };
  const tooLarge = new Error(`It is over the limit of ${formatBytes(maxBytes)}.`);
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      expectMore();
      loaded += chunk.length;
      if (loaded > maxBytes) throw tooLarge;
      if (label) showProgress({ label, loaded, total: size });
      next.enqueue(chunk);
    },
    flush: () => void (label && showProgress({ label, loaded, total: loaded })),
  });
  try {
    expectMore();
    const response = await fetch(url, { ...init, signal: controller.signal }).catch((cause) => {
      throw new Error(whyUnreachable(url), { cause });
    });
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    if (Number(response.headers.get("Content-Length")) > maxBytes) throw tooLarge;
    return await new Response(response.body?.pipeThrough(counter)).blob().catch((cause) => {
      throw loaded > maxBytes ? tooLarge : new Error("The download was cut short.", { cause });
    });
  } finally {
    clearTimeout(timer);
    // Lets go of a body that was not read.
    controller.abort();
  }
}

/** A page is not told whether a server was silent or refused it. */
function whyUnreachable(url: string): string {
  if (!navigator.onLine) return "You are offline.";
  if (new URL(url, document.baseURI).origin === location.origin) return "The site cannot be reached.";
  return "Its server cannot be reached, or does not let other sites read it (CORS).";
}
