import { abortable } from "../async/signals.js";
import type { Kernel } from "../kernel/kernel.js";
import { isWheelUrl } from "../packages/wheel-url.js";
import { hasCode, SandboxError } from "../protocol/errors.js";
import type { RecordKeeper } from "./record-keeper.js";

/**
 * Gives a new worker its context's pins, and whatever of `packages` those do not cover yet, and has all that it installs
 * later pinned too. A package that cannot be had does not keep a context from starting: the error is returned.
 */
export async function installPackages(
  kernel: Kernel,
  keeper: RecordKeeper,
  isRestored: boolean,
  signal: AbortSignal,
): Promise<Error | undefined> {
  const { record } = keeper;
  kernel.owner = {
    record,
    async setPins(pins) {
      keeper.update({ pins });
      await keeper.flush();
    },
  };
  const { packages, pins } = record;
  // A wheel's URL may give a newer build, so a fresh start fetches it again.
  const isDue = (entry: string) => !pins?.packages.includes(entry) || (!isRestored && isWheelUrl(entry));
  const requirements = packages.filter(isDue);
  if (!pins && requirements.length === 0) return undefined;
  try {
    const lacking = kernel.installer().then((it) => it.lacking(pins?.wheels ?? [], isRestored, kernel.progress));
    const { wheels, problems } = await abortable(lacking, signal);
    if (wheels.length + requirements.length > 0) await kernel.prepare({ kind: "install", wheels, requirements });
    if (requirements.length > 0) keeper.update({ pins: { wheels: record.pins?.wheels ?? [], packages } });
    return problems[0] ? new SandboxError("PACKAGE_UNAVAILABLE", problems.join(" ")) : undefined;
  } catch (error) {
    if (!hasCode(error, "PACKAGE_UNAVAILABLE")) throw error;
    return error;
  }
}
