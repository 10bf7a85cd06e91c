import type { Owner } from "../javascript/supervisor.js";
import { wrongType } from "./errors.js";
import { nextTask, report, supervisor } from "./lent.js";

type Callback = (...args: never[]) => void;

const queue: [Owner, Callback, unknown[]][] = [];

/** A tick belongs to the run that asked for it, and is dropped if that run is stopped. */
export function nextTick(callback: Callback, ...args: unknown[]): void {
  if (typeof callback !== "function") throw wrongType("callback", "of type function", callback);
  if (queue.push([supervisor.owner, callback, args]) === 1) queueMicrotask(drain);
}

/** How many callbacks each run has given to `nextTurn` that have yet to be called. */
const awaitedTurns = new WeakMap<Owner, number>();

/** Calls back as finished I/O does in Node: after ticks and promise callbacks. */
export async function nextTurn(callback: Callback, ...args: unknown[]): Promise<void> {
  const { owner } = supervisor;
  const release = owner.looseEnds?.hold();
  awaitedTurns.set(owner, (awaitedTurns.get(owner) ?? 0) + 1);
  await nextTask();
  awaitedTurns.set(owner, (awaitedTurns.get(owner) ?? 0) - 1);
  queue.push([owner, callback, args]);
  drain();
  release?.();
}

export function awaitsTurn(owner: Owner): boolean {
  return Boolean(awaitedTurns.get(owner));
}

/** Node runs ticks ahead of promise callbacks. This books that place for the ticks of the code that follows. */
export function putTicksFirst(): void {
  queueMicrotask(drain);
}

function drain(): void {
  while (queue.length > 0) {
    for (const [owner, callback, args] of queue.splice(0)) {
      if (owner.stop) continue;
      supervisor.enter(owner);
      try {
        Reflect.apply(callback, undefined, args);
      } catch (thrown) {
        report(thrown);
      }
    }
  }
}
