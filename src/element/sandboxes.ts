import type { Sandbox } from "../protocol/api.js";

export interface Hosting {
  embed?: string;
  packagesUrl?: string;
}

/** They last as long as the page: one with no contexts holds no worker, and starts the next Python from its image. */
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

/** Each half is imported by itself, so that a page loads only the one that it uses. */
async function open({ embed, packagesUrl }: Hosting): Promise<Sandbox> {
  const options = { persist: false, packagesUrl };
  if (embed) return (await import("../remote/connect.js")).connectSandbox(embed, options);
  return (await import("../api/open.js")).createSandbox(options);
}
