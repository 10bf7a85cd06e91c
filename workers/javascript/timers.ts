import { defineBuiltin } from "./realm.js";
import type { Owner, Supervisor } from "./supervisor.js";

/**
 * Gives guests timers that belong to the run which set them. Returns a function that counts those still to fire.
 * What they throw goes to `onUncaught`, since WebKit's `error` event would say only "Script error."
 */
export function installTimers(
  supervisor: Supervisor,
  evaluate: (code: string) => unknown,
  onUncaught: (thrown: unknown) => void,
): () => number {
  const pending = new Map<number, { owner: Owner; release?: () => void }>();
  const due = new Set<() => void>();

  /** From here on, a run with `untilIdle` does not wait for the timer. */
  function unref(this: number): number {
    const id = Number(this);
    const timer = pending.get(id);
    timer?.release?.();
    if (timer) timer.release = undefined;
    return id;
  }

  function forget(id: number): boolean {
    unref.call(id);
    return pending.delete(id);
  }

  function clear(id?: number): void {
    // The kernel's own timers are not the guest's to clear.
    if (forget(Number(id))) clearTimeout(Number(id));
  }

  /** Calls the callback that has been due for longest. It is scheduled once for each. */
  function pump(): void {
    const [callback] = supervisor.holdsTimers ? [] : due;
    if (!callback) {
      setTimeout(pump);
      return;
    }
    due.delete(callback);
    try {
      callback();
    } catch (thrown) {
      onUncaught(thrown);
    }
  }

  function start(repeats: boolean, handler: unknown, delay: number | undefined, args: unknown[]): number {
    const { owner } = supervisor;
    const callback = (): void => {
      if (owner.stop) clear(id);
      if (!pending.has(id)) return;
      if (!repeats) forget(id);
      supervisor.enter(owner);
      if (typeof handler === "function") Reflect.apply(handler, globalThis, args);
      else evaluate(String(handler));
    };
    const fire = (): void => {
      if (due.has(callback)) return;
      due.add(callback);
      pump();
    };
    const id = repeats ? setInterval(fire, delay) : setTimeout(fire, delay);
    pending.set(id, { owner, release: owner.looseEnds?.holdTimer(delay, repeats) });
    return id;
  }

  const timers = {
    setTimeout: (handler: unknown, delay?: number, ...args: unknown[]) => start(false, handler, delay, args),
    setInterval: (handler: unknown, delay?: number, ...args: unknown[]) => start(true, handler, delay, args),
    clearTimeout: (id?: number) => clear(id),
    clearInterval: (id?: number) => clear(id),
  };
  for (const [name, value] of Object.entries(timers)) defineBuiltin(globalThis, name, value);
  // A timer is a number, as on the web, and yet code for Node calls this on it.
  defineBuiltin(Number.prototype, "unref", unref);
  return () => [...pending.values()].filter(({ owner }) => !owner.stop).length;
}
