// A Node program that makes a shared image. It runs the very script that a browser's worker runs, and calls it as the
// page would. The job comes on standard input, and the image leaves packed on standard output.

import { wrap } from "comlink";
import type { ImageJob } from "../../src/protocol/image-job.js";
import { packImage } from "../../src/protocol/image-packing.js";
import type { KernelCalls, Task } from "../../src/protocol/kernel.js";
import { stopClockAndChance } from "./determinism.js";
import { poseAsWorker } from "./pose.js";

interface Output {
  write(data: Uint8Array | string, done: () => void): void;
}

/** The little that this uses of Node. Its globals are hidden before Python starts. */
const { process: node, require } = globalThis as unknown as {
  process: { stdin: unknown; stdout: Output; stderr: Output; exit(code: number): void };
  require(name: string): { buffer(stream: unknown): Promise<unknown>; deserialize(bytes: unknown): ImageJob };
};

async function makeImage(): Promise<Uint8Array> {
  const job = require("node:v8").deserialize(await require("node:stream/consumers").buffer(node.stdin));
  stopClockAndChance();
  const kernel = wrap<KernelCalls>(poseAsWorker(job.script));

  const core = Object.fromEntries(Object.entries(job.core).map(([name, bytes]) => [name, new Blob([bytes])]));
  const wheels = job.wheels.map((wheel) => ({ ...wheel, data: new Blob([wheel.data]) }));
  const run = async (task: Task) => {
    const unattended = { signalUrl: "", timeoutMs: Infinity, outputChars: 0, stdin: [], interactive: false };
    const { error } = await kernel.run({ ...unattended, runId: 0, task, files: [] });
    if (error) throw new Error(error.message);
  };

  await kernel.boot({ core, wheels: [] });
  if (wheels.length > 0) {
    await run({ kind: "install", wheels, requirements: [] });
    await run({ kind: "preload", modules: job.modules });
  }
  const { image } = await kernel.save({ maxBytes: Infinity });
  // It looks at the browser as it loads, so it cannot come sooner.
  const { readImage } = await import("../python/image/format.js");
  if ((await readImage(image)).manifest.references.slots.includes("lost")) {
    throw new Error("a package keeps a JavaScript object from its import, which a browser would not have");
  }
  return new Uint8Array(await packImage(new Uint8Array(await image.arrayBuffer())).arrayBuffer());
}

makeImage().then(
  (image) => node.stdout.write(image, () => node.exit(0)),
  (error) => node.stderr.write(`\n${error?.message ?? error}`, () => node.exit(1)),
);
