// Carries the variables of a Python checkpoint that another build made. It loads only after an upgrade.

import type { Kernel } from "../kernel/kernel.js";
import { type Launch, OTHER_BUILD, UnusableImage } from "../kernel/launcher.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Checkpoint } from "../storage/records.js";
import { sizeOf } from "../storage/saved-state.js";
import { packParcel, type Shelves } from "./packing.js";
import type { Walk } from "./steps.js";
import { type Unpacked, unpackParcel } from "./unpacking.js";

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
    return await unpackParcel(await packParcel(checkpoint, shelves, launch, half(0)), startNew, half(1));
  } catch (cause) {
    if (cause instanceof SandboxError) throw cause;
    const Failure = cause instanceof UnusableImage ? UnusableImage : Error;
    throw new Failure(`${OTHER_BUILD} (${messageOf(cause)})`, { cause });
  } finally {
    report(1);
  }
}
