// Only the build that made a Python checkpoint can read it. So each build's worker script is kept among the downloads,
// with its runtime files, for as long as a checkpoint needs it.

import type { Checkpoint, Outline } from "./records.js";

export const ENGINES = "engine:";

type Made = Pick<Outline<Checkpoint>, "build" | "carry">;

/** It names the runtime files too, which lets them be deleted with the script. */
export function scriptKey({ build, carry }: Made): string {
  return ENGINES + [build, ...Object.values(carry?.core ?? {})].join(":");
}

/** The key of a script, and then those of its runtime files. */
export function filesOfEngine(key: string): string[] {
  return [key, ...key.split(":").slice(2)];
}
