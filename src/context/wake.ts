import type { Environment } from "../api/environment.js";
import { abortable, ignore } from "../async/signals.js";
import { narrow } from "../isolation/network.js";
import type { Kernel } from "../kernel/kernel.js";
import { type Launch, UnusableImage } from "../kernel/launcher.js";
import { hasCode, messageOf, SandboxError } from "../protocol/errors.js";
import type { OpenReport } from "../protocol/kernel.js";
import { Checkpointer } from "./checkpointer.js";
import { mergeRecoveries, rewind } from "./ledger.js";
import { Mirror } from "./mirror.js";
import type { RecordKeeper } from "./record-keeper.js";

/** What a context has only while its worker lives. */
export interface Awake {
  kernel: Kernel;
  mirror: Mirror;
  checkpointer: Checkpointer;
  /** Why the context's `packages` are not installed, if they are not. */
  packageError?: Error;
}

/**
 * Gives a context a worker, with the variables of its checkpoint where that can be used and with none where it cannot,
 * and puts what is missing in the record's `recovery`. Aborting `life` frees it all.
 */
export async function wake(env: Environment, keeper: RecordKeeper, life: AbortSignal): Promise<Awake> {
  const { record } = keeper;
  const { id, language, workspace, memoryLimitMb, ledger } = record;
  // The sandbox may have been opened with less network than the context was made with.
  const network = narrow(record.network, env.settings.maxNetwork);
  const launch: Launch = { language, network, progress: env.progress(id), signal: life };
  const mirror = new Mirror(env, id, workspace);
  life.addEventListener("abort", mirror.close);
  const files = env.workspaces.list(workspace);
  files.catch(ignore);

  async function open(kernel: Kernel): Promise<OpenReport> {
    try {
      return await kernel.worker.call("open", { files: await files, memoryLimitMb });
    } catch (error) {
      kernel.worker.end(new Error("it could not start"));
      throw error;
    }
  }

  function finish(kernel: Kernel, savedRuns: number, report: OpenReport, cause: string): Awake {
    const recovery = mergeRecoveries(record.recovery, rewind(ledger, savedRuns, report, cause));
    keeper.update({ recovery, lossCause: undefined });
    return { kernel, mirror, checkpointer: new Checkpointer(env, keeper, kernel, savedRuns) };
  }

  let cause = record.lossCause ?? "its page closed before the state was saved, or the saved state was evicted";
  const checkpoint = ledger.runs > 0 ? await env.images.getCheckpoint(id).catch(ignore) : undefined;
  // A worker may die as it starts through no fault of the checkpoint, so that gets a second try.
  for (let tries = 2; checkpoint && tries > 0; tries--) {
    try {
      const kernel = await env.launcher.restore(launch, checkpoint);
      const awake = finish(kernel, checkpoint.runs, await open(kernel), cause);
      return { ...awake, packageError: await installPackages(env, kernel, record.packages, launch) };
    } catch (error) {
      life.throwIfAborted();
      // A download or the page is at fault, and the checkpoint will serve later.
      if (error instanceof SandboxError) throw error;
      if (error instanceof UnusableImage) tries = 0;
      if (tries <= 1) cause = messageOf(error).replace(/\.$/, "");
    }
  }

  const kernel = await env.launcher.fresh(launch);
  const report = await open(kernel);
  // Only now, with a worker up, is it sure that the checkpoint was at fault and not, say, the connection.
  if (ledger.runs > 0) await env.images.dropCheckpoint(id).catch(ignore);
  const packageError = await installPackages(env, kernel, record.packages, launch);
  if (packageError) report.notes.push(packageError.message);
  return { ...finish(kernel, 0, report, cause), packageError };
}

/** A package that cannot be had does not keep a context from starting. */
async function installPackages(
  env: Environment,
  kernel: Kernel,
  packages: string[],
  { progress, signal }: Launch,
): Promise<Error | undefined> {
  if (packages.length === 0) return undefined;
  try {
    const wheels = kernel.lacking(await abortable(env.packages.forHost(packages, progress), signal));
    if (wheels.length > 0)
      await kernel.prepare({ kind: "install", wheels: kernel.hand(wheels), requirements: [] }, progress);
    return undefined;
  } catch (error) {
    if (!hasCode(error, "PACKAGE_UNAVAILABLE")) throw error;
    return error;
  }
}
