import { findCause } from "../../shared/network.js";
import type { Exports } from "./record.js";

/** Imports by URL, with the browser's own loader. */
export async function importRemote(url: string, options?: ImportCallOptions): Promise<Exports> {
  try {
    return await import(url, options);
  } catch (error) {
    const { protocol } = new URL(url);
    const failedToLoad = error instanceof TypeError && /dynamically imported module|module script/.test(error.message);
    if (!failedToLoad || !protocol.startsWith("http")) throw error;
    const isReadable = await fetch(url, { method: "HEAD" }).then(Boolean, () => false);
    const why = isReadable ? "it or one of its imports is missing, is no module, or is refused" : await findCause(url);
    throw new TypeError(`Cannot import ${url}: ${why}`);
  }
}
