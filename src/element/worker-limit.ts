import { abortable, ignore } from "../async/signals.js";

/** The most workers that a page of cells keeps. Past it, the context that was used longest ago goes to sleep. */
export const MAX_WORKERS = 8;

const underWay = new Set<Promise<unknown>>();

/**
 * Starts `work` once fewer groups are running than there are workers. Any more would put one another to sleep between
 * one cell and the next, and lose the variables that the next cell needs.
 */
export async function withWorker<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  while (underWay.size >= MAX_WORKERS) await abortable(Promise.race(underWay), signal);
  const result = work();
  const ended: Promise<unknown> = result.catch(ignore).then(() => underWay.delete(ended));
  underWay.add(ended);
  return result;
}
