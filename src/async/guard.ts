import { keepAlive } from "./finalize.js";

/** Wraps every public call: it refuses once the sandbox is closed, and keeps the sandbox from being collected. */
export type Guard = <T>(work: () => T | Promise<T>) => Promise<T>;

export function createGuard(closing: AbortSignal): Guard {
  const guard: Guard = async (work) => {
    closing.throwIfAborted();
    return keepAlive(guard, work);
  };
  return guard;
}
