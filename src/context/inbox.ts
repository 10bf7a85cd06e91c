import type { Environment } from "../api/environment.js";
import { toEvent } from "../outputs/collector.js";
import { messageOf } from "../protocol/errors.js";
import type { GuestOutput } from "../protocol/outputs.js";
import type { Awake } from "./wake.js";

/** Takes what a worker's timers and tasks print, write and ask for while no run is under way. */
export function listenBetweenRuns(env: Environment, contextId: string, { kernel, mirror }: Awake): void {
  const publish = (output: GuestOutput) => env.bus.publish("output", { contextId, output: toEvent(output) });
  kernel.worker.listener = {
    output: (outputs) => outputs.forEach(publish),
    request: async (request) => {
      if (request.kind === "call") throw new Error("The page's functions can be called only during a run");
      return request.kind === "input" ? null : kernel.fetchPackages(request, env.progress(contextId));
    },
  };
  kernel.worker.onFiles = async (changes) => {
    await mirror.storeLate(changes).catch((error) => {
      const text = `Files that were written between runs were not stored. ${messageOf(error)}\n`;
      publish({ output_type: "stream", name: "stderr", text });
    });
  };
}
