// Takes a worker through the steps of packing or unpacking. Any step may run guest code that hangs or ends the worker.

import * as z from "zod/mini";
import type { IsolatedWorker } from "../isolation/isolated-worker.js";
import type { CarryCall, CarryStep } from "../protocol/carrying.js";
import { SandboxError } from "../protocol/errors.js";

/** Seconds are counted and not timed, so a tab that is suspended loses no variable. */
const TICK_MS = 1000;
const TICKS = { variable: 15, slow: 120 };
/** Each step gets a tick more for every so much state. */
const BYTES_PER_TICK = 4 * 2 ** 20;
/** Each costs a new worker. */
const MOST_CULPRITS = 12;
/** After this many of one type, its other variables are not tried. */
const MOST_OF_A_KIND = 3;

const stepsSchema = z.array(z.object({ name: z.string(), kind: z.string(), isSlow: z.optional(z.boolean()) }));

/** A worker that is ready to begin. */
export interface Carrier {
  worker: IsolatedWorker;
  call(call: CarryCall<object>): Promise<unknown>;
  /** Time that it spends waiting for a download does not count. */
  isWaiting?(): boolean;
}

export interface Walk {
  /** The size of the state. */
  bytes: number;
  signal: AbortSignal;
  /** The names of steps that are not to be taken. */
  leftOut?: Set<string>;
  /** Told every second how much is done, from 0 to 1. */
  onProgress(share: number): void;
}

class TookTooLong extends Error {}

/**
 * Gives what `end` gave, and the carrier that got there, whose worker lives on. A step that hangs, or twice ends its
 * worker, is left out of the next try. A SandboxError says that the fault lies outside the worker, and is passed on.
 */
export async function walkSteps<C extends Carrier>(start: () => Promise<C>, walk: Walk) {
  /** Those that ended a worker once, which the page or the system may have done. */
  const suspects = new Set<number>();
  const culprits = new Map<number, CarryStep>();
  const isHopeless = (step: CarryStep, place: number) => {
    const alike = [...culprits].filter(([at, { kind }]) => at < place && kind === step.kind);
    return walk.leftOut?.has(step.name) || culprits.has(place) || alike.length >= MOST_OF_A_KIND;
  };

  for (;;) {
    const carrier = await start();
    let current: [number, CarryStep] | undefined;
    let [ticksLeft, share] = [0, 0];
    const clock = setInterval(() => {
      walk.onProgress(share);
      if (!carrier.isWaiting?.() && ticksLeft-- <= 0) carrier.worker.end(new TookTooLong("it took too long"));
    }, TICK_MS);
    const call = (request: CarryCall<object>, isSlow = false) => {
      ticksLeft = (isSlow ? TICKS.slow : TICKS.variable) + walk.bytes / BYTES_PER_TICK;
      return carrier.call(request);
    };
    try {
      const steps = stepsSchema.safeParse(await call({ do: "begin" }, true)).data;
      if (!steps) throw new Error("it sent a malformed reply");
      for (const [place, step] of steps.entries()) {
        current = [place, step];
        share = place / steps.length;
        if (!isHopeless(step, place)) await call({ do: "take", step: place }, step.isSlow);
      }
      current = undefined;
      return { carrier, outcome: await call({ do: "end" }, true) };
    } catch (error) {
      const hasHung = carrier.worker.endedBy instanceof TookTooLong;
      carrier.worker.end(new Error("its variables could not be carried over"));
      walk.signal.throwIfAborted();
      if (!current || error instanceof SandboxError || culprits.size >= MOST_CULPRITS) throw error;
      if (hasHung || suspects.has(current[0])) culprits.set(...current);
      suspects.add(current[0]);
    } finally {
      clearInterval(clock);
    }
  }
}
