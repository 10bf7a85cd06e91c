import * as z from "zod/mini";
import { asyncDispose, warnOnFailure } from "../async/dispose.js";
import { freeWhenCollected } from "../async/finalize.js";
import { createGuard } from "../async/guard.js";
import { ignore } from "../async/signals.js";
import { attachSchema, packagesSchema, readContextOptions } from "../context/options.js";
import { infoOf } from "../context/record.js";
import { Grants } from "../functions/grants.js";
import { profileOf } from "../functions/profile.js";
import { checkEnvironment, checkPagePolicy } from "../isolation/page-policy.js";
import type { Profile, Sandbox, SandboxOptions } from "../protocol/api.js";
import { DEFAULT_WORKSPACE, eventSchema, sandboxNameSchema, workspaceSchema } from "../protocol/arguments.js";
import { deleteCallMarks } from "../protocol/call-marks.js";
import { messageOf, SandboxError, scriptsFailed } from "../protocol/errors.js";
import { functionSchema, validate } from "../protocol/validate.js";
import { deleteIndexedDb, openIndexedDb } from "../storage/indexed-db.js";
import { openMemoryDb } from "../storage/memory-db.js";
import { toolsOf } from "../tools/call-tool.js";
import { contextHandle, type Shared } from "./context-handle.js";
import type { Core } from "./core.js";
import { filesHandle } from "./files-handle.js";
import { keepingHandles } from "./keeping-handles.js";
import { readSandboxOptions, type Settings } from "./options.js";
import { sessionsHandle } from "./sessions-handle.js";

/** Opens the sandbox of that name in this page. Starts no worker until one is needed or preloaded. */
export async function createSandbox(options?: SandboxOptions): Promise<Sandbox> {
  checkEnvironment();
  return openSandbox(readSandboxOptions(options), new Grants(options?.functions));
}

/** @internal Also for embed.html, which confines the settings that a page gives it. */
export async function openSandbox(settings: Settings, grants = new Grants()): Promise<Sandbox> {
  checkPagePolicy();
  const profile = profileOf(settings, settings, await grants.offer());
  const core = await openCore(settings);
  // Every handle holds the guard, so it is collected only when all of them are.
  const guard = createGuard(core.closing);
  return sandboxHandle({ core, guard, grants }, profile, freeWhenCollected(guard, "sandbox", core.close.bind(core)));
}

/** Erases all that the sandbox of that name has stored. Wherever it is open, it closes. */
export async function deleteSandbox(name: string): Promise<void> {
  checkEnvironment();
  validate(sandboxNameSchema, name, "name");
  try {
    await deleteIndexedDb(name);
    await deleteCallMarks(name);
  } catch (cause) {
    throw new SandboxError("STORAGE_FAILED", `The sandbox could not be deleted: ${messageOf(cause)}`, { cause });
  }
}

/** The host's code loads while the database opens. A page that only calls `connectSandbox` never needs it. */
async function openCore(settings: Settings): Promise<Core> {
  let core: Core | undefined;
  const loading = import("./core.js");
  loading.catch(ignore);
  const database = settings.persist
    ? await openIndexedDb(settings.name, (reason) => void core?.close(false, reason))
    : openMemoryDb();
  const { Core } = await loading.catch((cause) => {
    database.close();
    return scriptsFailed(cause);
  });
  core = new Core(settings, database);
  await core.start();
  return core;
}

function sandboxHandle(shared: Shared, profile: Profile, onClosed: () => void): Sandbox {
  const { core, guard, grants } = shared;
  const { directory } = core;
  const sandbox: Sandbox = {
    createContext: (options) =>
      guard(async () => {
        const settings = readContextOptions(options, core.settings);
        return contextHandle(shared, settings.functions, () => directory.create(settings));
      }),
    getContext: (id, options) =>
      guard(async () => {
        const functions = validate(attachSchema, options, "options")?.functions;
        validate(z.string(), id, "id");
        return contextHandle(shared, functions, async () => ({ record: await directory.get(id), created: false }));
      }),
    listContexts: () => guard(async () => (await directory.listed()).map((record) => infoOf(record))),
    files(workspace = DEFAULT_WORKSPACE) {
      validate(workspaceSchema, workspace, "workspace");
      return filesHandle(core.workspaces, guard, () => workspace);
    },
    deleteWorkspace: (name) => guard(() => core.deleteWorkspace(validate(workspaceSchema, name, "name"))),
    prefetch: (packages = []) => guard(() => core.prefetch(validate(packagesSchema, packages, "packages"))),
    sessions: sessionsHandle(core, guard),
    ...keepingHandles(core, guard),
    health: () => guard(() => core.health()),
    ...toolsOf(() => sandbox, profile, grants),
    on(event, listener) {
      validate(eventSchema, event, "event");
      validate(functionSchema(), listener, "listener");
      return core.bus.on(event, (detail) => {
        const { origin: _, ...visible } = detail as typeof detail & { origin?: string };
        listener(visible as never);
      });
    },
    close() {
      onClosed();
      return core.close();
    },
    [asyncDispose]: () => warnOnFailure(sandbox.close()),
  };
  return sandbox;
}
