import { ignore } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import { HealthMonitor } from "../health/monitor.js";
import { healthReport } from "../health/report.js";
import { DEFAULT_LANGUAGE, languages } from "../languages.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Health } from "../protocol/health.js";
import { Directory } from "../routing/directory.js";
import { Router } from "../routing/router.js";
import { SessionManager } from "../sessions/manager.js";
import { openIndexedDb } from "../storage/indexed-db.js";
import { openMemoryDb } from "../storage/memory-db.js";
import { type Release, tabLock } from "../tabs/locks.js";
import { Environment } from "./environment.js";
import type { Settings } from "./options.js";

/** An open sandbox, behind its public handles. Nothing here refers to those, so that an abandoned one can be collected. */
export class Core {
  readonly router: Router;
  readonly directory: Directory;
  readonly sessions: SessionManager;
  readonly #monitor: HealthMonitor;
  readonly #sweeper = new Timer(() => void this.#sweep());
  #closed: Promise<void> | undefined;

  static async open(settings: Settings): Promise<Core> {
    let core: Core | undefined;
    const closing = new AbortController();
    const database = settings.persist
      ? await openIndexedDb(settings.name, (reason) => void core?.close(false, reason))
      : openMemoryDb();
    const env = new Environment(settings, database, closing.signal);
    env.launcher.spare.reconcile();
    const release = await env.locks.acquire(tabLock(env.tabId)).catch((cause) => {
      closing.abort();
      env.bus.close();
      database.close();
      throw new SandboxError("UNSUPPORTED_ENVIRONMENT", `The browser refuses Web Locks here: ${messageOf(cause)}`, {
        cause,
      });
    });
    core = new Core(env, closing, release);
    return core;
  }

  private constructor(
    readonly env: Environment,
    private readonly closing: AbortController,
    private readonly releaseTab: Release,
  ) {
    this.router = new Router(env);
    this.directory = new Directory(env, this.router);
    this.sessions = new SessionManager(env, this.router, this.directory);
    this.#monitor = new HealthMonitor(env.settings.health, (alert) => env.bus.emit("alert", alert));
    env.bus.on("aborts", ({ contextId, log }) => this.#monitor.observe(contextId, log));
    this.directory.listed().then((records) => {
      if (!closing.signal.aborted) for (const { id, abortLog } of records) this.#monitor.observe(id, abortLog);
    }, ignore);
    // A hidden tab's timers are throttled, and it may be about to close.
    document.addEventListener("visibilitychange", () => document.hidden && this.#saveAll(), { signal: closing.signal });
    void this.#sweep();
  }

  async health(): Promise<Health> {
    const { owned } = this.router.ownership;
    const measured = Promise.all([...owned.values()].map((context) => context.measure()));
    const [records] = await Promise.all([this.directory.listed(), measured]);
    return healthReport(records, this.env.settings.health, (id) => owned.get(id)?.memoryMb ?? null);
  }

  async prefetch(packages: string[]): Promise<void> {
    const { launcher, assets, packages: broker } = this.env;
    const progress = this.env.progress();
    const runtime = Promise.all([
      launcher.loadCore(DEFAULT_LANGUAGE, progress),
      languages[DEFAULT_LANGUAGE].loadWorker(),
    ]).catch((cause) => {
      throw new SandboxError("PACKAGE_UNAVAILABLE", `The Python core could not be loaded: ${messageOf(cause)}`, {
        cause,
      });
    });
    await Promise.all([runtime, broker.forHost(packages, progress)]);
    await assets.flush();
  }

  async deleteWorkspace(name: string): Promise<void> {
    await this.sessions.forgetWorkspace(name);
    const inside = (await this.directory.all()).filter(({ workspace }) => workspace === name);
    await Promise.all(inside.map(({ id }) => this.directory.stop(id)));
    await this.env.workspaces.remove(name, "");
  }

  close(save = this.env.settings.persist, because?: string): Promise<void> {
    this.#closed ??= this.#shutDown(save, because);
    return this.#closed;
  }

  async #shutDown(save: boolean, because: string | undefined): Promise<void> {
    const { bus, store, assets, workspaces } = this.env;
    this.closing.abort(
      new SandboxError("SANDBOX_CLOSED", `The sandbox is closed${because ? `, because ${because}` : ""}`),
    );
    this.#sweeper.cancel();
    await this.router.close(save);
    await Promise.all([this.sessions.settled(), this.directory.settled()]);
    // Other tabs must still hear of these.
    await workspaces.settled();
    if (save) await assets.flush().catch(ignore);
    this.#monitor.close();
    bus.close();
    store.close();
    await this.releaseTab();
  }

  #saveAll(): void {
    for (const context of this.router.ownership.owned.values()) {
      void context.flush();
      context.checkpointIfBehind();
    }
  }

  /** Ends what has expired. Any tab may do it, so it goes on while one is open. */
  async #sweep(): Promise<void> {
    const { expireAfterMs, sessionTimeoutMs } = this.env.settings;
    if (expireAfterMs < Infinity) await this.directory.stopUnusedSince(Date.now() - expireAfterMs).catch(ignore);
    await this.directory.stopOrphans().catch(ignore);
    // Listing sessions brings each up to date.
    await this.sessions.list().catch(ignore);
    const shortest = Math.min(expireAfterMs, sessionTimeoutMs);
    if (!this.closing.signal.aborted) this.#sweeper.start(Math.min(Math.max(shortest / 8, 25), 30_000));
  }
}
