import type { Sandbox } from "../protocol/api.js";
import { MAX_WORKERS } from "./worker-limit.js";

export interface Hosting {
  embed?: string;
  packagesUrl?: string;
  pypiUrl?: string;
}

/** Sandboxes stay open as long as the page. One with no contexts holds no worker, and starts Python faster next time. */
const sandboxes = new Map<string, Promise<Sandbox>>();

/** The page's one sandbox for this way of hosting. One that failed to open, or has lost its frame, is replaced. */
export async function sandboxFor(hosting: Hosting): Promise<Sandbox> {
  const key = JSON.stringify(hosting);
  const known = sandboxes.get(key);
  const sandbox = known ? known.then(checked).catch(() => open(hosting)) : open(hosting);
  sandboxes.set(key, sandbox);
  return sandbox;
}

async function checked(sandbox: Sandbox): Promise<Sandbox> {
  await sandbox.listContexts();
  return sandbox;
}

/** The remote client and the local host are imported separately, so that a page loads only the one that it uses. */
async function open({ embed, packagesUrl, pypiUrl }: Hosting): Promise<Sandbox> {
  const options = {
    persist: false,
    packagesUrl,
    ...(pypiUrl && { indexes: { pypi: pypiUrl } }),
    maxWorkers: MAX_WORKERS,
  };
  if (embed) return (await import("../remote/connect.js")).connectSandbox(embed, options);
  return (await import("../api/open.js")).createSandbox(options);
}
