import { Queue } from "../async/queue.js";

/** What we use of `navigator.locks`. */
export interface LockSource {
  request<T>(name: string, options: LockOptions, work: (lock: object | null) => T | Promise<T>): Promise<T>;
  query(): Promise<{ held?: { name?: string }[] }>;
}

/**
 * Locks for a sandbox that no other tab shares, all of them exclusive. A browser that blocks third-party cookies
 * refuses Web Locks to embed.html, which must still run there.
 */
export function memoryLocks(): LockSource {
  const queues = new Map<string, Queue>();
  return {
    async request(name, { ifAvailable, signal }, work) {
      const queue = queues.get(name) ?? new Queue();
      if (ifAvailable && queue.size > 0) return work(null);
      queues.set(name, queue);
      try {
        return await queue.add(() => work({}), signal);
      } finally {
        if (queue.size === 0) queues.delete(name);
      }
    },
    query: async () => ({ held: [...queues.keys()].map((name) => ({ name })) }),
  };
}
