import type { TaskOutcome } from "../../src/protocol/kernel.js";
import type { Engine, EngineTask, Services } from "../shared/engine.js";
import { nextTask, settle } from "../shared/event-loop.js";
import { importAll, resultOf } from "./cells.js";
import { createEnvironment } from "./environment.js";
import { describeError } from "./inspect.js";
import { complete, help, variables } from "./introspect.js";
import { LooseEnds } from "./loose-ends.js";
import { isOnlyImported, prepareCell } from "./modules/cell-needs.js";
import { ModuleLoader } from "./modules/loader.js";
import { isInert, isPlain, rewriteCell } from "./rewrite/cell.js";
import { parsing, startOf } from "./scripts.js";
import { SessionRunner } from "./session.js";
import { Checkpoints } from "./state/checkpoints.js";
import { type Image, readImage } from "./state/image.js";
import { Stop } from "./supervisor.js";
import { offerTools } from "./tools.js";
import { usageOf } from "./usage/index.js";

type Completion = { value: unknown };
type RunnableCell = () => Completion | Promise<Completion>;

export function createEngine(services: Services): Engine {
  const environment = createEnvironment(services);
  const { scripts, intrinsics, namespace, mirror, supervisor, loader, parts, listeners } = environment;
  const session = new SessionRunner(services.output, supervisor);
  const checkpoints = new Checkpoints(environment, services);
  let image: Image | undefined;
  let isTypeScript = false;
  /** Whether the current task may have changed a variable. */
  let effects = false;
  /** The current cell as JavaScript, with any types taken out. */
  let cellCode = "";
  const systemPart = () => parts.loaded["javascript-system"];
  const isExports = (value: object) => [...loader.imported].some((it) => it.exports === value);

  /** With `waitMs`, the run goes on until its timers and promises are done. */
  async function runCell(source: string, label: string, waitMs?: number): Promise<TaskOutcome> {
    const code = await prepareCell({ source, label, isTypeScript }, loader, (name) => !!namespace.lookUp(name));
    cellCode = code;
    intrinsics.forKernel();
    const rewrite = () =>
      parsing(code, label, () => rewriteCell(code, label, namespace.isConstant, waitMs !== undefined));
    if (isPlain(code)) {
      parts.loaded.node?.beforeCell();
      effects = !isInert(code);
      try {
        intrinsics.forGuest();
        const value = scripts.evaluatePlain(code, label);
        intrinsics.forKernel();
        return { result: await resultOf(value) };
      } catch (error) {
        intrinsics.forKernel();
        // If it does not parse, the parser's error says where.
        rewrite();
        throw error;
      }
    }
    const cell = rewrite();
    const run = scripts.evaluate(cell.code, startOf(label), cell.hasFunctions) as RunnableCell;
    effects = !cell.inert;
    services.host.assigns(cell.assigns);
    const { owner } = supervisor;
    if (waitMs !== undefined) owner.looseEnds = new LooseEnds(waitMs, code.includes("clearInterval"));
    const mayBeType = (name: string) => isTypeScript && isOnlyImported(name, code);
    if (cell.imports.length > 0) supervisor.resume(owner, await importAll(cell.imports, loader, namespace, mayBeType));
    intrinsics.forKernel();
    namespace.enter(cell);
    try {
      parts.loaded.node?.beforeCell();
      intrinsics.forGuest();
      let { value } = await run();
      if (effects) await supervisor.finish();
      if (owner.looseEnds) {
        await owner.looseEnds.finish(() => supervisor.finish());
        if (owner.looseEnds.isDropped(value)) value = await value;
      }
      if (parts.loaded.node) await parts.loaded.node.afterCell(owner);
      supervisor.resume(owner, undefined);
      intrinsics.forKernel();
      return { result: await resultOf(value) };
    } catch (error) {
      if (effects) await supervisor.finish();
      throw error;
    }
  }

  /** A session keeps the code of the files as they are now. */
  function pinnedLoader(): ModuleLoader {
    const pinned = new Map([...mirror.entries.keys()].map((path) => [path, mirror.blobAt(path)]));
    const read = (path: string) => pinned.get(path) ?? loader.needs.read(path);
    return new ModuleLoader({ ...loader.needs, read });
  }

  function enter(folder: string): void {
    mirror.makeFolder(folder);
    mirror.folder = folder;
  }

  async function perform(task: EngineTask): Promise<TaskOutcome> {
    effects = task.kind !== "cell";
    switch (task.kind) {
      case "cell":
        if (task.folder !== undefined) enter(task.folder);
        offerTools(task.catalog, environment.sandtab.call);
        // Without the `await`, the promise would be passed on by a `then` that the cell may have replaced.
        return await runCell(task.code, `<cell ${task.executionCount}>`, task.waitMs);
      case "session-start":
        return { session: await session.start(pinnedLoader(), task.filePath, task.funcName, task.paramsJson) };
      case "session-resume":
        return { session: await session.resume(task.answersJson) };
      case "session-cancel":
        return { session: await session.cancel() };
      case "install":
        await (await parts.load("node")).install(task.requirements, true);
        return {};
      case "chore":
      case "unpack":
        return {};
      case "preload":
        await (await parts.load("node")).install(task.modules, false);
        return {};
    }
  }

  return {
    async boot({ checkpoint }) {
      image = checkpoint && (await readImage(checkpoint));
    },
    async open({ files, language, memoryLimitMb, workspaceLimitMb }) {
      environment.settings.memoryLimitMb = memoryLimitMb;
      isTypeScript = language === "typescript";
      mirror.sizeLimit.limitMb = workspaceLimitMb;
      mirror.apply(files);
      const report = image ? await checkpoints.restore(image) : { lostNames: [], notes: [] };
      image = undefined;
      namespace.takeChanges();
      return report;
    },
    async execute(task, runId) {
      const before = task.kind === "cell" && task.trackNames && new Set(namespace.list().map(({ name }) => name));
      const outcome = await supervisor.run(() => perform(task), runId).catch((thrown) => failure(thrown, runId));
      namespace.leave();
      if (services.stop.reason) systemPart()?.system.table.killAll(({ origin }) => origin === runId);
      if (!effects) return outcome;
      const names = namespace.takeChanges();
      const usage = before ? usageOf(cellCode, namespace, names, before) : undefined;
      return { ...outcome, names, usage };
    },
    async deliver(message) {
      while (supervisor.halting) await settle();
      let unfinished = true;
      const finished = listeners.notify(message).then(() => {
        unfinished = false;
      });
      // Listeners that wait for nothing but microtasks have finished by the next task.
      await nextTask();
      while (supervisor.halting) await settle();
      if (unfinished) void finished.then(() => services.host.finished(namespace.takeChanges()));
      return { names: namespace.takeChanges(), unfinished };
    },
    cancel(reason) {
      supervisor.cancel(reason);
      return true;
    },
    startShell: async () => (await parts.load("javascript-system")).shell,
    get shell() {
      return systemPart()?.shell;
    },
    applyFiles: (changes) => mirror.apply(changes),
    takeFiles: () => mirror.take(),
    complete: (code, cursor) => complete(namespace, code, cursor, isExports),
    help: (expression) => help(namespace, expression, isExports, scripts.texts()),
    variables: () => variables(namespace),
    save: async ({ maxBytes }) => ({ image: await checkpoints.save(maxBytes), wheels: [] }),
    memoryMb: () => null,
    hasWork: () => Boolean(systemPart()?.system.table.count) || environment.timers.count() > 0,
    async endWork() {
      systemPart()?.system.table.killAll(() => true);
      // Code that was waiting for a process may set a timer when it hears of the end.
      await nextTask();
      environment.timers.clearAll();
    },
  };

  function failure(thrown: unknown, runId: number): TaskOutcome {
    const exit = Stop.reasonOf(thrown) && (thrown as Stop).exit;
    if (exit?.code === 0 && exit.owner.runId === runId) return {};
    // A promise left by an earlier run that was stopped rejects with that run's `Stop`, which is then a plain error.
    const reason = services.stop.reason && Stop.reasonOf(thrown);
    return { error: describeError(thrown), abortReason: reason ?? "error" };
  }
}
