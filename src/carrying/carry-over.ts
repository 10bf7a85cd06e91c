// Carries the variables of a Python checkpoint that another build made. It loads only after an upgrade.

import type { Kernel } from "../kernel/kernel.js";
import { type Launch, OTHER_BUILD, UnusableImage } from "../kernel/launcher.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Checkpoint } from "../storage/records.js";
import { sizeOf } from "../storage/saved-state.js";
import { packParcel, type Shelves } from "./packing.js";
import type { Walk } from "./steps.js";
import { type Unpacked, unpackParcel } from "./unpacking.js";

/** An object lies in the pickle of the first variable that holds it. If that fails to load, the rest are packed again. */
const MOST_ROUNDS = 4;

/**
 * `start` gives a worker of this build with no variables. Nothing is stored here: the old checkpoint stands until the
 * worker has saved a new one. It rejects as a restore does, with a SandboxError if the checkpoint will serve later.
 */
export async function carryOver(
  checkpoint: Checkpoint,
  shelves: Shelves,
  launch: Launch,
  start: () => Promise<Kernel>,
): Promise<Unpacked> {
  const bytes = checkpoint.data.size + sizeOf(checkpoint.pieces);
  const report = (share: number) => launch.progress("variables", Math.floor(bytes * share), bytes);
  const half = (done: number): Walk => ({
    bytes,
    signal: launch.signal,
    onProgress: (share) => report((done + share) / 2),
  });
  // A worker that cannot start at all says nothing about the checkpoint.
  const startNew = () =>
    start().catch((cause) => {
      if (cause instanceof SandboxError) throw cause;
      throw new SandboxError("CONTEXT_CREATION_FAILED", `The context could not start: ${messageOf(cause)}`, { cause });
    });
  report(0);
  try {
    const leftOut = new Set<string>();
    for (let round = 1; ; round++) {
      const parcel = await packParcel(checkpoint, shelves, launch, { ...half(0), leftOut });
      const unpacked = await unpackParcel(parcel, startNew, half(1));
      const blocked = new Set(unpacked.report.blocked);
      if (blocked.size === 0 || round === MOST_ROUNDS) return unpacked;
      for (const name of unpacked.report.lostNames) if (!blocked.has(name)) leftOut.add(name);
      unpacked.kernel.worker.end(new Error("it lacked variables that another try may bring"));
    }
  } catch (cause) {
    if (cause instanceof SandboxError) throw cause;
    const Failure = cause instanceof UnusableImage ? UnusableImage : Error;
    throw new Failure(`${OTHER_BUILD} (${messageOf(cause)})`, { cause });
  } finally {
    report(1);
  }
}
