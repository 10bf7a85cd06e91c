import { ignore } from "../async/signals.js";
import type { LockSource } from "./memory-locks.js";

/** Gives the lock up, and resolves once another tab could take it. */
export type Release = () => Promise<void>;

interface Options extends LockOptions {
  /** Called if another tab takes the lock by force. */
  onLost?(): void;
}

/** One sandbox's Web Locks. The browser frees them when a tab dies, but not while it is frozen. */
export class Locks {
  constructor(
    private readonly scope: string,
    private readonly source: LockSource,
  ) {}

  /** Rejects with the signal's reason if it aborts first. */
  acquire(name: string, options: Options = {}): Promise<Release> {
    return this.#request(name, options) as Promise<Release>;
  }

  tryAcquire(name: string, options: Options = {}): Promise<Release | undefined> {
    return this.#request(name, { ...options, ifAvailable: true });
  }

  holding<T>(name: string, work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.source.request(this.#qualify(name), { signal }, work);
  }

  async whenFree(name: string, signal: AbortSignal): Promise<void> {
    await this.source.request(this.#qualify(name), { mode: "shared", signal }, () => {});
  }

  /** Takes a snapshot, and gives the function that asks it whether any tab holds a lock. */
  async survey(): Promise<(name: string) => boolean> {
    const held = new Set((await this.source.query()).held?.map(({ name }) => name));
    return (name) => held.has(this.#qualify(name));
  }

  #request(name: string, { onLost, ...options }: Options): Promise<Release | undefined> {
    return new Promise((grant, refuse) => {
      let onRejected: (reason: unknown) => void = refuse;
      const held = this.source.request(this.#qualify(name), options, (lock) => {
        if (!lock) return grant(undefined);
        onRejected = onLost ?? ignore;
        return new Promise<void>((release) => {
          grant(async () => {
            release();
            await held.catch(ignore);
          });
        });
      });
      held.catch((reason) => onRejected(reason));
    });
  }

  #qualify(name: string): string {
    return JSON.stringify([this.scope, name]);
  }
}

/** Shared by the tabs that run that build of the Python engine. */
export const buildLock = (build: string) => `build:${build}`;
export const contextLock = (id: string) => `context:${id}`;
export const sessionLock = (id: string) => `session:${id}`;
export const tabLock = (id: string) => `tab:${id}`;
