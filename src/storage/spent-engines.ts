// Clears away what other builds have left. It loads only where one has.

import { languages } from "../languages.js";
import { ENGINES, filesOfEngine, scriptKey } from "./engines.js";
import type { Store } from "./store.js";

/** Deletes each engine that no checkpoint needs and no open tab runs, with its runtime files and its shared images. */
export function dropSpentEngines(store: Store, isRun: (build: string) => boolean): Promise<void> {
  return store.write(["assets", "images", "checkpoints"], async (tx) => {
    const [keys, checkpoints, images] = await Promise.all([
      tx.keys("assetOutlines", ENGINES),
      tx.list("checkpointOutlines"),
      tx.list("imageOutlines"),
    ]);
    const buildOf = (key: string) => key.split(":")[1] as string;
    const live = [...checkpoints.map(scriptKey), ...keys.filter((key) => isRun(buildOf(key)))];
    const needed = new Set([...languages.python.core.map(({ sha256 }) => sha256), ...live.flatMap(filesOfEngine)]);
    const spent = keys.filter((key) => !needed.has(key));
    const builds = spent.map(buildOf).filter((build) => !live.map(buildOf).includes(build));
    await Promise.all([
      ...spent.flatMap(filesOfEngine).map((key) => needed.has(key) || tx.delete("assets", key)),
      ...images.map(({ id, build }) => builds.includes(build) && tx.delete("images", id)),
    ]);
  });
}
