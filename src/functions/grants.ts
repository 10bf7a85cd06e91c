import type { HostFunction } from "../protocol/api.js";
import { scriptsFailed } from "../protocol/errors.js";
import type { Offer } from "./offer.js";

export type Functions = Record<string, HostFunction>;

let loaded: { Offer: typeof Offer } | undefined;

/**
 * The functions that were given to one sandbox object. Only handles hold this: a function may well refer to its
 * sandbox, which could then never be collected.
 */
export class Grants {
  readonly #byContext = new Map<string, Functions>();
  readonly #shared: Functions;

  constructor(shared?: Functions) {
    this.#shared = { ...shared };
  }

  /** What a context was last given through this sandbox object, for the runs that `callTool` starts. */
  lastGiven(contextId: string): Functions | undefined {
    return this.#byContext.get(contextId);
  }

  remember(contextId: string, own: Functions | undefined): void {
    if (own) this.#byContext.set(contextId, { ...own });
  }

  forget(contextId: string): void {
    this.#byContext.delete(contextId);
  }

  /**
   * The sandbox's functions with a handle's own, which win. It loads no code while there are none, and gives a promise
   * only while it is loading, so that a caller can otherwise keep its place in call order.
   */
  offer(own?: Functions): Offer | undefined | Promise<Offer> {
    const all = { ...this.#shared, ...own };
    if (Object.keys(all).length === 0) return undefined;
    if (loaded) return new loaded.Offer(all);
    return import("./offer.js").then((module) => {
      loaded = module;
      return new module.Offer(all);
    }, scriptsFailed);
  }
}

/** Gives a run the signal of the calls that it makes, and aborts them unless it succeeds. */
export async function abortingCalls<T extends { success: boolean }>(
  run: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const calls = new AbortController();
  let result: T | undefined;
  try {
    result = await run(calls.signal);
    return result;
  } finally {
    if (!result?.success) calls.abort();
  }
}
