import type { Sandbox } from "../protocol/api.js";
import type { CellMarkup } from "./markup.js";
import { MAX_WORKERS } from "./worker-limit.js";

interface Hosting {
  embed?: string;
  packagesUrl?: string;
  pypiUrl?: string;
  npmUrl?: string;
  learns: boolean;
}

/** Sandboxes stay open as long as the page. One with no contexts holds no worker, and starts Python faster next time. */
const sandboxes = new Map<string, Promise<Sandbox>>();

/** The page's one sandbox for these cells' way of hosting. One that failed to open, or has lost its frame, is replaced. */
export async function sandboxFor(cells: CellMarkup[]): Promise<Sandbox> {
  const hosting = hostingOf(cells);
  const key = JSON.stringify(hosting);
  const known = sandboxes.get(key);
  const sandbox = known ? known.then(checked).catch(() => open(hosting)) : open(hosting);
  sandboxes.set(key, sandbox);
  return sandbox;
}

/** Each setting comes from the first of the cells that has it. */
function hostingOf(cells: CellMarkup[]): Hosting {
  const first = (name: Exclude<keyof Hosting, "learns">) => {
    const url = cells.find((cell) => cell[name])?.[name];
    return url && new URL(url, document.baseURI).href;
  };
  return {
    embed: first("embed"),
    packagesUrl: first("packagesUrl"),
    pypiUrl: first("pypiUrl"),
    npmUrl: first("npmUrl"),
    learns: cells.every((cell) => cell.learns),
  };
}

async function checked(sandbox: Sandbox): Promise<Sandbox> {
  await sandbox.listContexts();
  return sandbox;
}

/** The remote client and the local host are imported separately, so that a page loads only the one that it uses. */
async function open({ embed, packagesUrl, pypiUrl, npmUrl, learns }: Hosting): Promise<Sandbox> {
  const options = {
    name: "sandtab-cell",
    persist: false,
    learn: learns && ("stored" as const),
    packagesUrl,
    ...((pypiUrl || npmUrl) && { indexes: { pypi: pypiUrl, npm: npmUrl } }),
    maxWorkers: MAX_WORKERS,
  };
  if (embed) return (await import("../remote/connect.js")).connectSandbox(embed, options);
  return (await import("../api/open.js")).createSandbox(options);
}
