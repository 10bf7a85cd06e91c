// Runs the engine of another build, in a frame like any other, to get a checkpoint's variables as a parcel.

import * as z from "zod/mini";
import { abortable, ignore, onAbort } from "../async/signals.js";
import { IsolatedWorker } from "../isolation/isolated-worker.js";
import { type Launch, type Launcher, UnusableImage } from "../kernel/launcher.js";
import { loadWheels } from "../packages/load-wheels.js";
import type { OldState, PackReply, PackRequest } from "../protocol/carrying.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import { limits } from "../protocol/limits.js";
import { copyBlob } from "../storage/blobs.js";
import { scriptKey } from "../storage/engines.js";
import type { Checkpoint } from "../storage/records.js";
import { isOutage, putOff } from "./outage.js";
import { type Carrier, type Walk, walkSteps } from "./steps.js";

const replySchema: z.ZodMiniType<PackReply> = z.union([
  z.object({ failure: z.string() }),
  z.object({ value: z.unknown() }),
]);

export type Shelves = ReturnType<Launcher["shelves"]>;

export async function packParcel(checkpoint: Checkpoint, shelves: Shelves, launch: Launch, walk: Walk): Promise<Blob> {
  const { script, state } = await abortable(gather(checkpoint, shelves, launch), launch.signal);
  const { carrier, outcome } = await walkSteps(async () => startOld(script, state, launch.signal), walk).catch(
    async (error) => {
      const hashes = Object.values(checkpoint.carry?.core ?? {}).map((sha256) => ({ sha256 }));
      // The next try downloads again what it can.
      if (!launch.signal.aborted) await shelves.assets.dropDamaged([...hashes, ...checkpoint.wheels]).catch(ignore);
      throw error;
    },
  );
  try {
    if (!(outcome instanceof Blob) || outcome.size > 2 * limits.heapCheckpointBytes)
      throw new Error("it gave no parcel within the limit");
    return await copyBlob(outcome).catch((cause) => {
      const message = `The context's variables could not be carried over from another version of Sandtab, and are kept as they are: ${messageOf(cause)}`;
      throw new SandboxError("STORAGE_FAILED", message, { cause });
    });
  } finally {
    carrier.worker.end(new Error("its work was done"));
  }
}

async function gather(checkpoint: Checkpoint, shelves: Shelves, { progress }: Launch) {
  const { carry, baseId, data, pieces } = checkpoint;
  const present = <T>(found: T | undefined): T => {
    if (!found) throw new UnusableImage("that version is no longer stored");
    return found;
  };
  const script = present(await shelves.images.keptFile(scriptKey(checkpoint)));
  const base = baseId ? present(await shelves.images.getShared(baseId)).data : undefined;
  const ownCore = await shelves.ownCore().catch((error) => Promise.reject(putOff(error)));
  const core: OldState["core"] = {};
  for (const [name, hash] of Object.entries(carry?.core ?? {}))
    core[name] = present(ownCore.get(hash) ?? (await shelves.images.keptFile(hash)));
  const wheels = await loadWheels(shelves.assets, checkpoint.wheels, progress).catch((error) => {
    throw isOutage(error) ? putOff(error) : new UnusableImage("a package that it needs can no longer be had");
  });
  return { script, state: { core, base, checkpoint: data, pieces, wheels } };
}

/** It has no network, and nothing that it asks of the page is answered. */
function startOld(script: Blob, state: OldState, signal: AbortSignal): Carrier {
  signal.throwIfAborted();
  const worker = new IsolatedWorker(Promise.resolve(script), []);
  worker.onEnd = onAbort(signal, () => worker.end(signal.reason));
  const ask = (request: PackRequest) =>
    new Promise((resolve) => {
      worker.onPost = resolve;
      worker.post(request);
    });
  return {
    worker,
    async call(call) {
      const pack = call.do === "begin" ? { ...call, ...state } : call;
      const reply = replySchema.safeParse(await worker.whileAlive("supervised", () => ask({ pack }))).data;
      if (reply && "value" in reply) return reply.value;
      throw new Error(reply?.failure.slice(0, 500) ?? "it sent a malformed reply");
    },
  };
}
