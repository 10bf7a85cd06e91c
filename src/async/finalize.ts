const registry = new FinalizationRegistry<() => void>((free) => free());

/**
 * Calls `free`, with one warning, if `owner` is garbage-collected while still open. `free` must not refer to `owner`.
 * Returns the function to call when it is closed properly.
 */
export function freeWhenCollected(owner: object, what: string, free: () => Promise<void>): () => void {
  const token = {};
  const onCollected = () => {
    console.warn(
      `A Sandtab ${what} was garbage-collected without being closed. Call close(), or declare it with "await using".`,
    );
    free().catch(reportError);
  };
  registry.register(owner, onCollected, token);
  return () => void registry.unregister(token);
}

const working = new Set<{ owner: object }>();

/** Keeps `owner` from being collected while work that it started is under way. */
export async function keepAlive<T>(owner: object, work: () => T | Promise<T>): Promise<T> {
  const hold = { owner };
  working.add(hold);
  try {
    return await work();
  } finally {
    working.delete(hold);
  }
}
