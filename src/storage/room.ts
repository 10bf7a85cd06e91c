// How much more this site may store.

import { ignore } from "../async/signals.js";
import { delay } from "../async/timer.js";
import { isDiskFull } from "./database.js";

const PROBE_FILE = ".sandtab-room";
const RELEASE_WAITS = 100;
const PRECISION_BYTES = 2 ** 14;

export interface Room {
  /** Negative when the site is over its quota, and undefined where the browser gives no way to tell. */
  free: number | undefined;
  used: number;
}

/** `free` is known only up to `wanted`, and may be short by `precision`. */
export async function measureRoom(wanted: number, precision = PRECISION_BYTES): Promise<Room> {
  const { usage: used = Infinity, quota } = (await navigator.storage?.estimate?.().catch(ignore)) ?? {};
  if (quota !== undefined && quota - used < wanted) return { free: quota - used, used };
  // Chromium reports a quota that it does not keep to.
  return { free: await probe(wanted, precision).catch(ignore), used };
}

/** Finds how far a file can be stretched. That counts against the quota, writes nothing, and is undone at once. */
async function probe(wanted: number, precision: number): Promise<number> {
  const folder = await navigator.storage.getDirectory();
  const usage = async () => (await navigator.storage.estimate()).usage ?? 0;
  async function fits(bytes: number): Promise<boolean> {
    const before = await usage();
    let draft: FileSystemWritableFileStream | undefined;
    try {
      draft = await (await folder.getFileHandle(PROBE_FILE, { create: true })).createWritable();
      await draft.truncate(bytes);
      return true;
    } catch (error) {
      if (isDiskFull(error)) return false;
      throw error;
    } finally {
      await draft?.abort().catch(ignore);
      // The space comes back a little later, and the next try must not miss it.
      for (let waits = 0; waits < RELEASE_WAITS && (await usage()) > before + bytes / 2; waits++) await delay(10);
    }
  }
  try {
    if (await fits(wanted)) return wanted;
    let [low, high] = [0, wanted];
    while (high - low > precision) {
      const middle = Math.floor((low + high) / 2);
      if (await fits(middle)) low = middle;
      else high = middle;
    }
    return low;
  } finally {
    await folder.removeEntry(PROBE_FILE).catch(ignore);
  }
}
