// A call can be delivered twice: a stream is resumed, a page is reloaded, or two tabs show one chat. It must run once.

import { Queue } from "../async/queue.js";
import { callMarksOf } from "../protocol/call-marks.js";
import type { ToolResult } from "../tools/result.js";
import type { Call } from "./dialects/dialect.js";

const REMEMBERED_RESULTS = 100;
const REMEMBERED_MARKS = 500;
/** The key of the marks in their cache. It is never fetched. */
const MARKS_URL = "/sandtab-tool-calls";
/** A piece of an id that holds no randomness: a word or two, a counter, or both. */
const WORDS_AND_COUNTER = /^[a-z]{0,12}(?:[A-Z][a-z]{2,11}){0,3}0*\d{0,4}$/;
/** A shorter piece is not trusted to be random. */
const RANDOM_CHARS = 8;

const ALREADY_STARTED = {
  error:
    "This call was already started, before the page was reloaded or in another tab, and was not run again. " +
    "Its output is not available here. Look at the variables and files to see what it did.",
  code: "ALREADY_STARTED",
};

/** Carries out the calls that one toolkit is given, each once and in order, since one may need another's file. */
export class Deliveries {
  readonly #queue = new Queue();
  /** By id, name and arguments, oldest first. */
  readonly #results = new Map<string, Promise<ToolResult>>();

  /** `sandbox` is the name under which the sandbox is stored. One that is not stored ends with its page. */
  constructor(private readonly sandbox: string | undefined) {}

  /**
   * Gives the result of the first delivery. `target` is the id of the context or session in which the call runs code:
   * these outlive the page, so such a call is also marked where later pages and other tabs can see it.
   */
  once(call: Call, target: unknown, perform: () => Promise<ToolResult>, signal?: AbortSignal): Promise<ToolResult> {
    const { id, name, input } = call;
    const request = JSON.stringify([name, input]);
    const key = JSON.stringify([id, request]);
    const earlier = this.#results.get(key);
    if (earlier) return earlier;
    const isUnique = hasRandomId(call);
    const mark = isUnique && typeof target === "string" && JSON.stringify([target, id, request]);
    const result = this.#queue
      .add(
        async () =>
          !mark || !this.sandbox || (await claim(callMarksOf(this.sandbox), mark)) ? perform() : ALREADY_STARTED,
        signal,
      )
      .catch((error) => {
        this.#results.delete(key);
        throw signal?.aborted ? new Error("The call was cancelled before it began") : error;
      })
      // Once a call with a counted id is answered, the same again is the model's next turn.
      .finally(() => isUnique || this.#results.delete(key));
    if (id) this.#results.set(key, result);
    for (const old of [...this.#results.keys()].slice(0, -REMEMBERED_RESULTS)) this.#results.delete(old);
    return result;
  }
}

/** Some servers count instead, afresh in every turn: "call_0", "run_code:0" or "functions.run_code:0". */
function hasRandomId({ id, name }: Call): boolean {
  const withoutName = String(id).replaceAll(name, " ").replaceAll(name.replaceAll("_", ""), " ");
  return withoutName.split(/[^a-z\d]/i).some((it) => it.length >= RANDOM_CHARS && !WORDS_AND_COUNTER.test(it));
}

/** Marks a call, and says whether it was new. Only a hash is stored. Where storage is refused, every call is new. */
async function claim(cacheName: string, call: string): Promise<boolean> {
  try {
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(call));
    const mark = btoa(String.fromCharCode(...new Uint8Array(digest, 0, 15)));
    return await navigator.locks.request(cacheName, async () => {
      // Unlike localStorage, a cache is the same in all tabs at every moment.
      const cache = await caches.open(cacheName);
      const marks = (await (await cache.match(MARKS_URL))?.text())?.split(" ") ?? [];
      if (marks.includes(mark)) return false;
      await cache.put(MARKS_URL, new Response([...marks, mark].slice(-REMEMBERED_MARKS).join(" ")));
      return true;
    });
  } catch {
    return true;
  }
}
