/** Each child has a heap of its own, so a pool as wide as a large machine would run out of memory first. */
const MOST_CORES = 8;

/** The number of cores that programs are told to plan for. */
export function coreCount(): number {
  return Math.min(navigator.hardwareConcurrency, MOST_CORES);
}
