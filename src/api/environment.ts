import { Launcher } from "../kernel/launcher.js";
import { WorkerSlots } from "../kernel/worker-slots.js";
import { AssetCache } from "../packages/asset-cache.js";
import { PackageBroker } from "../packages/broker.js";
import type { Database } from "../storage/database.js";
import { Images } from "../storage/images.js";
import { Store } from "../storage/store.js";
import { Workspaces } from "../storage/workspaces.js";
import { Bus } from "../tabs/bus.js";
import { Locks } from "../tabs/locks.js";
import { memoryLocks } from "../tabs/memory-locks.js";
import type { Settings } from "./options.js";

/** The services that the parts of one open sandbox share. */
export class Environment {
  readonly tabId = crypto.randomUUID();
  readonly store: Store;
  readonly bus: Bus;
  readonly locks: Locks;
  readonly workspaces: Workspaces;
  readonly images: Images;
  readonly assets: AssetCache;
  readonly packages: PackageBroker;
  readonly slots: WorkerSlots;
  readonly launcher: Launcher;

  /** `closing` aborts, with a SANDBOX_CLOSED error as its reason, when the sandbox begins to close. */
  constructor(
    readonly settings: Settings,
    database: Database,
    readonly closing: AbortSignal,
  ) {
    const scope = settings.persist ? `sandtab:${settings.name}` : `sandtab-memory:${this.tabId}`;
    this.store = new Store(database);
    this.bus = new Bus(scope, settings.persist);
    this.locks = new Locks(scope, settings.persist ? navigator.locks : memoryLocks());
    this.workspaces = new Workspaces(this.store, (change) => this.bus.publish("files", change));
    this.images = new Images(this.store);
    this.assets = new AssetCache(this.store, closing, settings.download);
    this.packages = new PackageBroker(this.assets, settings.packagesUrl);
    this.slots = new WorkerSlots(settings.maxWorkers);
    this.launcher = new Launcher(this);
  }

  /** The function that reports downloads as `progress` events. */
  progress(contextId?: string): (label: string, loaded: number, total?: number) => void {
    return (label, loaded, total) => this.bus.emit("progress", { contextId, label, loaded, total });
  }
}
