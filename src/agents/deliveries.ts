// A call can be delivered twice: a stream is resumed, a page is reloaded, or two tabs show one chat. It must run once.

import type { ToolResult } from "../tools/result.js";

const REMEMBERED_RESULTS = 100;
const REMEMBERED_MARKS = 500;
const MARKS = "sandtab:tool-calls";
/** The key of the marks in their cache. It is never fetched. */
const MARKS_URL = "/sandtab-tool-calls";
/** Providers' random ids are longer. Some servers count instead, and start at "call_0" in every conversation. */
const UNIQUE_ID_CHARS = 16;

const ALREADY_STARTED = {
  error:
    "This call was already started, before the page was reloaded or in another tab, and was not run again. " +
    "Its output is not available here. Look at the variables and files to see what it did.",
  code: "ALREADY_STARTED",
};

/** The calls that one toolkit has been given. */
export class Deliveries {
  /** By id, oldest first. An id that comes again with another request is a new call. */
  readonly #calls = new Map<string, { request: string; result: Promise<ToolResult> }>();

  /**
   * Gives the result of the first delivery. `target` is the id of the context or session in which the call runs code:
   * these outlive the page, so such a call is also marked where later pages and other tabs can see it.
   */
  once(id: string, request: string, target: unknown, perform: () => Promise<ToolResult>): Promise<ToolResult> {
    const earlier = this.#calls.get(id);
    if (earlier?.request === request) return earlier.result;
    const isMarked = typeof target === "string" && id.length >= UNIQUE_ID_CHARS;
    const result = isMarked
      ? claim(JSON.stringify([target, id, request])).then((isFirst) => (isFirst ? perform() : ALREADY_STARTED))
      : perform();
    this.#calls.delete(id);
    this.#calls.set(id, { request, result });
    for (const old of [...this.#calls.keys()].slice(0, -REMEMBERED_RESULTS)) this.#calls.delete(old);
    return result;
  }
}

/** Marks a call, and says whether it was new. Only a hash is stored. Where storage is refused, every call is new. */
async function claim(call: string): Promise<boolean> {
  try {
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(call));
    const mark = btoa(String.fromCharCode(...new Uint8Array(digest, 0, 15)));
    return await navigator.locks.request(MARKS, async () => {
      // Unlike localStorage, a cache is the same in all tabs at every moment.
      const cache = await caches.open(MARKS);
      const marks = (await (await cache.match(MARKS_URL))?.text())?.split(" ") ?? [];
      if (marks.includes(mark)) return false;
      await cache.put(MARKS_URL, new Response([...marks, mark].slice(-REMEMBERED_MARKS).join(" ")));
      return true;
    });
  } catch {
    return true;
  }
}
