import { loadOnce } from "../async/load-once.js";
import { ignore } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import { LiveContext } from "../context/live-context.js";
import { isRunning, settleUnowned } from "../context/record.js";
import { RecordKeeper } from "../context/record-keeper.js";
import { Turns } from "../context/turns.js";
import { Waker } from "../context/waker.js";
import { HealthMonitor } from "../health/monitor.js";
import { healthReport } from "../health/rules.js";
import { Launcher } from "../kernel/launcher.js";
import { Spare } from "../kernel/spare.js";
import { WorkerSlots } from "../kernel/worker-slots.js";
import { Learner } from "../learning/learner.js";
import { placeFor } from "../learning/places.js";
import { AssetCache } from "../packages/asset-cache.js";
import { PackageBroker } from "../packages/broker.js";
import { messageOf, SandboxError, scriptsFailed } from "../protocol/errors.js";
import type { Health } from "../protocol/health.js";
import { isNpmSpec } from "../protocol/npm.js";
import type { Session } from "../protocol/sessions.js";
import { Directory } from "../routing/directory.js";
import { type OpenContext, Ownership } from "../routing/ownership.js";
import { Router } from "../routing/router.js";
import { WorkspaceMoves } from "../routing/workspace-moves.js";
import type { SessionManager } from "../sessions/manager.js";
import { StoredSessions } from "../sessions/stored-sessions.js";
import { ContextRecords } from "../storage/context-records.js";
import type { Database } from "../storage/database.js";
import { Images } from "../storage/images.js";
import { Journal } from "../storage/journal.js";
import { Store } from "../storage/store.js";
import { wheelsAmongFiles } from "../storage/users-wheels.js";
import type { Workspaces } from "../storage/workspaces.js";
import { Bus } from "../tabs/bus.js";
import { buildLock, Locks } from "../tabs/locks.js";
import { memoryLocks } from "../tabs/memory-locks.js";
import { Peers } from "../tabs/peers.js";
import { Presence } from "../tabs/presence.js";
import { fullDiskOver } from "./full-disk.js";
import type { Keeping } from "./keeping.js";
import type { Settings } from "./options.js";
import { RoutedWorkspaces } from "./routed-workspaces.js";

/**
 * An open sandbox, behind its public handles, and the one place where its parts are put together. Nothing here refers
 * to the handles, so that a sandbox which the page has dropped can be collected.
 */
export class Core {
  readonly bus: Bus;
  readonly workspaces: Workspaces;
  readonly router: Router;
  readonly directory: Directory;
  readonly moves: WorkspaceMoves;
  /** The archive and the folders on disk, whose code loads on first use. */
  readonly keeping: ReturnType<typeof loadOnce<Keeping>>;
  readonly #storedSessions: StoredSessions;
  readonly #store: Store;
  readonly #locks: Locks;
  readonly #presence: Presence;
  readonly #peers: Peers;
  readonly #assets: AssetCache;
  readonly #images: Images;
  readonly #packages: PackageBroker;
  readonly #launcher: Launcher;
  readonly #ownership: Ownership;
  readonly #monitor: HealthMonitor;
  readonly #closing = new AbortController();
  readonly #sweeper = new Timer(() => void this.#sweep());
  readonly #loadSessions = loadOnce(async (): Promise<SessionManager> => {
    const { SessionManager } = await import("../sessions/manager.js").catch(scriptsFailed);
    return new SessionManager(this.#storedSessions, this.router, this.directory, this.workspaces, this.settings);
  });
  #closed: Promise<void> | undefined;

  /** Call `start` before anything else. */
  constructor(
    readonly settings: Settings,
    database: Database,
  ) {
    const { name, persist, idleTimeoutMs } = settings;
    const { closing } = this;
    const tabId = crypto.randomUUID();
    const scope = persist ? `sandtab:${name}` : `sandtab-memory:${tabId}`;

    const bus = new Bus(scope, persist);
    const locks = new Locks(scope, persist ? navigator.locks : memoryLocks());
    this.bus = bus;
    this.#locks = locks;
    this.#presence = new Presence(tabId, locks);
    this.#peers = new Peers(this.#presence, bus, locks);

    const store = new Store(database, fullDiskOver(bus));
    const records = new ContextRecords(store, persist ? new Journal(name) : undefined);
    const images = new Images(store, persist);
    this.keeping = loadOnce(async () => {
      const { Keeping } = await import("./keeping.js").catch(scriptsFailed);
      return new Keeping(store, this.workspaces, bus, locks, closing);
    });
    const workspaces = new RoutedWorkspaces(
      this.keeping,
      settings.keepDeleted,
      store,
      persist,
      (change) => bus.publish("files", change),
      settings.maxWorkspaceMb,
    );
    this.#store = store;
    this.#images = images;
    this.workspaces = workspaces;

    this.#assets = new AssetCache(store, closing, settings.download, () => wheelsAmongFiles(store));
    this.#packages = new PackageBroker(this.#assets, settings);
    const preload = settings.preload?.filter((it) => !isNpmSpec(it));
    this.#launcher = new Launcher(images, this.#assets, this.#packages, { ...settings, preload });
    // No JavaScript worker is kept ready, so its packages are only stored. An import says what went wrong.
    const specs = settings.preload?.filter(isNpmSpec);
    if (specs?.length) this.prefetch(specs).catch(ignore);
    const slots = new WorkerSlots(settings.maxWorkers);
    const wanted = settings.preload && { network: settings.network, progress: bus.progressOf() };
    const spare = new Spare(this.#launcher, slots, wanted, closing);
    spare.reconcile();

    const learner = settings.learn
      ? new Learner({
          ...placeFor(settings, store, locks, closing),
          launcher: this.#launcher,
          assets: this.#assets,
          packages: this.#packages,
          bus,
          isBusy: () => !slots.hasRoom,
          closing,
        })
      : undefined;

    const waker = new Waker(this.#launcher, spare, images, workspaces, bus, locks);
    const openContext: OpenContext = (stored, retire) => {
      const keeper = new RecordKeeper(settleUnowned(stored), records, bus);
      const isWanted = () => this.router.hasCommandsFor(stored.id);
      const turns = new Turns(keeper, waker, slots, { tabId, idleTimeoutMs, closing, isWanted, retire });
      const context = new LiveContext(keeper, turns, images, workspaces, learner);
      keeper.onFenced = () => context.abandon();
      if (isRunning(stored)) keeper.update({ abortLog: keeper.record.abortLog });
      return context;
    };
    this.#ownership = new Ownership(this.#presence, locks, bus, records, openContext, closing);
    this.router = new Router(this.#ownership, this.#peers, settings.maxNetwork, closing);
    this.router.onIdle = () => slots.rebalance();
    this.router.onRun = (event) => bus.emit("run", event);
    this.moves = new WorkspaceMoves(this.router, bus);
    this.directory = new Directory(this.router, this.#ownership.owned, records, images, workspaces, locks, {
      tabId,
      closing,
    });

    this.#storedSessions = new StoredSessions(store, locks, bus, closing);
    this.#monitor = new HealthMonitor(settings.health, (alert) => bus.emit("alert", alert));
  }

  /** Aborts, with a SANDBOX_CLOSED error as its reason, when the sandbox begins to close. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Loads the sessions' code on first use. Callers share one promise, which keeps them in call order. */
  async sessions(): Promise<SessionManager> {
    const manager = await this.#loadSessions();
    this.closing.throwIfAborted();
    return manager;
  }

  /** A sandbox that has no sessions does not load their code to say so. */
  async listSessions(): Promise<Session[]> {
    return (await this.#hasSessions()) ? (await this.sessions()).list() : [];
  }

  /** It loads no code. */
  async hasRows(table: "folders" | "archiveOutlines"): Promise<boolean> {
    return (await this.#store.read([table], (tx) => tx.list(table, undefined, 1))).length > 0;
  }

  async health(): Promise<Health> {
    const { owned } = this.#ownership;
    const measured = Promise.all([...owned.values()].map((context) => context.measure()));
    const [records] = await Promise.all([this.directory.listed(), measured]);
    return healthReport(records, this.settings.health, (id) => owned.get(id)?.memoryMb ?? null);
  }

  async prefetch(entries: string[]): Promise<void> {
    const progress = this.bus.progressOf();
    const [specs, packages] = [entries.filter(isNpmSpec), entries.filter((it) => !isNpmSpec(it))];
    if (specs.length > 0) await (await this.#packages.npm()).prefetch(specs, progress);
    if (specs.length > 0 && packages.length === 0) return this.#assets.flush();
    const python = this.#launcher.pythonFiles(progress).catch((cause) => {
      throw new SandboxError("PACKAGE_UNAVAILABLE", `The Python core could not be loaded: ${messageOf(cause)}`, {
        cause,
      });
    });
    await Promise.all([python, this.#packages.catalog().then((it) => it.prefetch(packages, progress))]);
    await this.#images.settled();
    await this.#assets.flush();
  }

  async deleteWorkspace(name: string): Promise<void> {
    if (await this.#hasSessions()) await (await this.sessions()).forgetWorkspace(name);
    const inside = (await this.directory.all()).filter(({ workspace }) => workspace === name);
    await Promise.all(inside.map(({ id }) => this.directory.stop(id)));
    await this.workspaces.remove(name, "");
    if (await this.hasRows("archiveOutlines")) await (await this.keeping()).stored.clear(name);
  }

  close(save = this.settings.persist, because?: string): Promise<void> {
    this.#closed ??= this.#shutDown(save, because);
    return this.#closed;
  }

  /** It may say true for a sandbox whose sessions are all gone. */
  async #hasSessions(): Promise<boolean> {
    return this.#loadSessions.begun() !== undefined || (await this.#storedSessions.list()).length > 0;
  }

  async start(): Promise<void> {
    const { closing } = this;
    await this.#presence.enter().catch(async (cause) => {
      await this.close(false);
      const message = `The browser refuses Web Locks here: ${messageOf(cause)}`;
      throw new SandboxError("UNSUPPORTED_ENVIRONMENT", message, { cause });
    });
    if (this.settings.persist) this.#presence.followPage(closing);
    // A tab that closes says nothing, so the others must find out for themselves that its contexts are asleep.
    this.directory.onOwnerVanished = (info) => this.bus.emit("context", info);
    this.bus.on("context", ({ id, state }) => state !== "asleep" && this.directory.watchOwner(id));
    this.bus.on("eviction", ({ variables }) => {
      for (const id of variables) this.#ownership.owned.get(id)?.noteEviction();
    });
    this.bus.on("aborts", ({ contextId, log }) => this.#monitor.observe(contextId, log));
    this.directory.listed().then((records) => {
      if (!closing.aborted) for (const { id, abortLog } of records) this.#monitor.observe(id, abortLog);
    }, ignore);
    // A hidden tab's timers are throttled, and it may be about to close.
    const saveIfHidden = () => {
      if (document.hidden) for (const context of this.#ownership.owned.values()) context.saveSoon();
    };
    document.addEventListener("visibilitychange", saveIfHidden, { signal: closing });
    void this.#sweep();
  }

  async #shutDown(save: boolean, because: string | undefined): Promise<void> {
    const reason = `The sandbox is closed${because ? `, because ${because}` : ""}`;
    this.#closing.abort(new SandboxError("SANDBOX_CLOSED", reason));
    this.#sweeper.cancel();
    await this.#ownership.close(save);
    this.#peers.close();
    await Promise.all([this.#storedSessions.settled(), this.directory.settled()]);
    // Other tabs must still hear of these.
    await this.keeping.begun()?.then((it) => it.close(), ignore);
    await this.workspaces.settled();
    if (save) await this.#assets.flush().catch(ignore);
    this.#monitor.close();
    this.bus.close();
    this.#store.close();
    await this.#presence.close();
  }

  /** Ends what has expired. Any tab may do it, so it goes on while one is open. */
  async #sweep(): Promise<void> {
    const { expireAfterMs, sessionTimeoutMs } = this.settings;
    if (expireAfterMs < Infinity) await this.directory.stopUnusedSince(Date.now() - expireAfterMs).catch(ignore);
    await this.directory.stopOrphans().catch(ignore);
    const surveyBuilds = () => this.#locks.survey().then((isHeld) => (build: string) => isHeld(buildLock(build)));
    await this.#images.dropSpentEngines(surveyBuilds).catch(ignore);
    // Listing sessions brings each up to date.
    await this.listSessions().catch(ignore);
    const shortest = Math.min(expireAfterMs, sessionTimeoutMs);
    if (!this.closing.aborted) this.#sweeper.start(Math.min(Math.max(shortest / 8, 25), 30_000));
  }
}
