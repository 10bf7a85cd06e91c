import type { Launcher } from "../kernel/launcher.js";
import type { AssetCache } from "../packages/asset-cache.js";
import type { PackageBroker } from "../packages/broker.js";
import type { Bus } from "../tabs/bus.js";
import type { Locks } from "../tabs/locks.js";
import type { Place } from "./shelf.js";

/** What learning needs of its sandbox. */
export interface Means {
  place: Place;
  /** Shared by all tabs that share the place. */
  locks: Locks;
  launcher: Launcher;
  assets: AssetCache;
  packages: PackageBroker;
  bus: Bus;
  /** Whether one more worker would be in the way of this tab's contexts. */
  isBusy(): boolean;
  closing: AbortSignal;
}
