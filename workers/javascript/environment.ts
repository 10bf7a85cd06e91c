import type { Services } from "../shared/engine.js";
import { CallbackLoop } from "./callback-loop.js";
import { createConsole } from "./console.js";
import type { GuestOutputs } from "./display.js";
import { installDynamicCode } from "./dynamic-code.js";
import { EvalRewriter } from "./eval-rewriter.js";
import { createFiles, FileMirror } from "./files.js";
import { HeldOutputs } from "./held-outputs.js";
import { describeError, installProxy } from "./inspect.js";
import { Intrinsics } from "./intrinsics.js";
import { installIterators, iteratorHooks } from "./iterators.js";
import { Listeners } from "./listeners.js";
import { ModuleLoader } from "./modules/loader.js";
import { Parts } from "./modules/parts.js";
import { fixedExports } from "./modules/record.js";
import { Namespace } from "./namespace.js";
import { installPlatformInspect } from "./platform-inspect.js";
import { installPromiseStates } from "./promise-states.js";
import { createPrompt } from "./prompt.js";
import { defineBuiltin, exposeHooks, workerRealm } from "./realm.js";
import { createSandtabModule } from "./sandtab-module.js";
import { Scripts } from "./scripts.js";
import { installStacks } from "./stacks.js";
import { installIntl } from "./state/intl.js";
import { Prober } from "./state/prober.js";
import { Stop, Supervisor } from "./supervisor.js";
import { installTimers } from "./timers.js";
import { Volumes } from "./volumes.js";

type Uncaught = (thrown: unknown, promise?: Promise<unknown>) => void;

export type Environment = ReturnType<typeof createEnvironment>;

/** Makes the worker's global scope into the one that guests see. Call it once. */
export function createEnvironment(services: Services) {
  const { stop, host } = services;
  /** While a checkpoint's modules load again, they must not repeat what they did the first time. */
  const restoring = { now: false };
  const unlessRestoring: GuestOutputs = {
    write: (name, text) => restoring.now || services.output.write(name, text),
    display: (bundle) => restoring.now || services.output.display(bundle),
    update: (id, bundle) => restoring.now || services.output.update(id, bundle),
    clear: (wait) => restoring.now || services.output.clear(wait),
  };
  const beforeEffect = (): void => {
    if (restoring.now) {
      throw new Error("A module cannot write files or call the host while a context is being restored");
    }
  };
  const realm = workerRealm();
  const scripts = new Scripts(realm);
  const intrinsics = new Intrinsics();
  const namespace = new Namespace(realm, intrinsics);
  const mirror = new FileMirror();
  const outside = new FileMirror();
  for (const folder of ["mnt", "tmp", "workspace"]) outside.makeFolder(folder);
  const volumes = new Volumes(mirror, outside);
  const settings = { memoryLimitMb: 0 };
  const supervisor: Supervisor = new Supervisor(stop, intrinsics, (error) => {
    const frames = describeError(error).traceback.replace(/^.*/, "");
    output.write("stderr", `${error.name}: Code that held the context between runs was stopped${frames}\n`);
  });
  const output = new HeldOutputs(unlessRestoring, supervisor, intrinsics);
  services.output.findParent = () => supervisor.owner.runId;
  const listeners = new Listeners(supervisor, report);
  const sandtab = createSandtabModule(
    host,
    output,
    listeners,
    createFiles(mirror, volumes.followInWorkspace, beforeEffect),
    beforeEffect,
  );

  installStacks(scripts, intrinsics);
  installProxy();
  installIntl();
  installPromiseStates();
  installIterators();
  installPlatformInspect();
  const { rewrite, evaluate } = installDynamicCode(realm, new EvalRewriter(scripts, namespace.isLocked, intrinsics));
  const loop = new CallbackLoop(supervisor, report);
  const timers = installTimers(supervisor, loop, evaluate);
  const { prompt, awaitable } = createPrompt(host);
  const console = intrinsics.shieldAll(createConsole(output, supervisor.heed));
  for (const [name, value] of Object.entries({ console, prompt, display: sandtab.display })) {
    defineBuiltin(globalThis, name, value);
  }
  const { setTimeout, setInterval, clearTimeout, clearInterval } = globalThis;
  const parts = new Parts(realm, {
    host,
    output,
    supervisor,
    mirror,
    outside,
    volumes,
    services,
    settings,
    beforeEffect,
    report,
    intrinsics,
    loop,
    startImmediate: timers.startImmediate,
    loader: () => loader,
    guest: { console: globalThis.console, setTimeout, setInterval, clearTimeout, clearInterval },
  });
  const loader: ModuleLoader = new ModuleLoader({
    scripts,
    supervisor,
    parts,
    sandtab: { specifier: "sandtab", exports: fixedExports(sandtab) },
    folder: () => mirror.folder,
    read: (path) => mirror.blobAt(volumes.followInWorkspace(path)),
  });
  const prober = new Prober();
  const hooks = supervisor.addHooks({
    ...namespace.hooks,
    ...prober.hooks,
    ...iteratorHooks,
    ...loader.importerFor(),
    rewrite,
    awaitable,
  });
  exposeHooks(realm, hooks, supervisor.fuel, namespace.locks, prober.flag);
  namespace.seal();
  intrinsics.seal();

  let onUncaught: Uncaught | undefined;
  const print = intrinsics.shield((label: string, thrown: unknown): void => {
    if (supervisor.halting || Stop.reasonOf(thrown)) return;
    output.write("stderr", `${label} ${describeError(thrown).traceback.replace(/^Uncaught /, "")}\n`);
  });
  function report(thrown: unknown, event?: Event, promise?: Promise<unknown>): void {
    event?.preventDefault();
    if (onUncaught) onUncaught(thrown, promise);
    else print(promise ? "Uncaught (in promise)" : "Uncaught", thrown);
  }
  addEventListener("error", (event) => report(event.error ?? event.message, event));
  addEventListener("unhandledrejection", (event) => report(event.reason, event, event.promise));

  /** What a process needs in order to take the realm over. */
  const engineHooks = {
    evaluateText: evaluate,
    onImport: (load: (specifier: unknown) => Promise<unknown>) => void Object.assign(hooks, { import: load }),
    onUncaught(handler: Uncaught): void {
      onUncaught = handler;
    },
  };

  return {
    scripts,
    prober,
    intrinsics,
    namespace,
    mirror,
    outside,
    settings,
    supervisor,
    loader,
    parts,
    sandtab,
    listeners,
    timers,
    restoring,
    engineHooks,
  };
}
