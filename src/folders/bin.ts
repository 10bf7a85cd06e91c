// A folder's bin lies inside it. So deleting is a rename, whatever the size, and neither a full browser nor one that clears
// its storage can cost a person a file. Each item is a folder, named by its time, with the files under their own paths.

import { BIN_MS } from "../archive/retention.js";
import { ignore } from "../async/signals.js";
import type { ArchivedFile, ArchiveItem } from "../protocol/archive.js";
import { ancestorsOf, commonPath, nameOf } from "../protocol/paths.js";
import { type Disk, folded, severalAtOnce } from "./disk.js";

export const BIN = ".sandtab-bin";

/** Of the versions of one file that code both wrote and replaced. */
const VERSIONS_BY_CODE = 5;
const ITEM_NAME = /^(\d{4}-\d\d-\d\d) (\d\d)\.(\d\d)\.(\d\d\.\d{3}) (deleted|replaced) [\da-f]{8}$/;

type Reason = "deleted" | "replaced";

/** Whether a path is no part of the workspace: it is in a bin, or is a file that Chromium is still writing. */
export function isReserved(path: string): boolean {
  return /(^|\/)\.sandtab-bin[. ]*(\/|$)|\.crswap$/.test(folded(path));
}

function readName(name: string): { reason: Reason; keptAt: string } | undefined {
  const [, day, hour, minute, second, reason] = ITEM_NAME.exec(name) ?? [];
  return reason ? { reason: reason as Reason, keptAt: `${day}T${hour}:${minute}:${second}Z` } : undefined;
}

/** Its callers hold the folder's lock. */
export class Bin {
  readonly #versionsByCode = new Map<string, string[]>();

  constructor(private readonly disk: Disk) {}

  /** Gives the path of a new item, which comes to exist with its first file. */
  async newItem(reason: Reason): Promise<string> {
    if (!(await this.disk.at(`${BIN}/.gitignore`))) await this.disk.write(`${BIN}/.gitignore`, new Blob(["*\n"]));
    const time = new Date().toISOString().slice(0, -1).replace("T", " ").replaceAll(":", ".");
    return `${BIN}/${time} ${reason} ${crypto.randomUUID().slice(0, 8)}`;
  }

  /** A loop that keeps rewriting its own output would otherwise fill the disk. */
  async noteVersionByCode(path: string, keptAs: string): Promise<void> {
    const versions = [...(this.#versionsByCode.get(path) ?? []), keptAs];
    this.#versionsByCode.set(path, versions.slice(-VERSIONS_BY_CODE));
    for (const old of versions.slice(0, -VERSIONS_BY_CODE)) await this.prune([old]);
  }

  /** Removes files and empty folders, and the folders that they leave empty. */
  async prune(paths: string[]): Promise<void> {
    const deepestFirst = [...new Set(paths.flatMap((path) => [...ancestorsOf(path).slice(1), path]))].sort().reverse();
    for (const path of deepestFirst) await this.disk.remove(path).catch(ignore);
  }

  async list(): Promise<Omit<ArchiveItem, "workspace">[]> {
    const items = await severalAtOnce(await this.#names(), async ({ id, ...facts }) => {
      const entries = await this.read(id);
      const files = entries.flatMap(({ data }) => data ?? []);
      const size = files.reduce((sum, file) => sum + file.size, 0);
      const path = commonPath(entries.map((it) => it.path));
      return { id, ...facts, path, size, fileCount: files.length, isEvictable: false };
    });
    return items.filter(({ fileCount }) => fileCount > 0);
  }

  /** The files and empty folders of an item, under the paths that they had. */
  async read(id: string): Promise<ArchivedFile[]> {
    if (!readName(id)) return [];
    const top = `${BIN}/${id}`;
    const walk = async (folder: string): Promise<ArchivedFile[]> => {
      const below = await severalAtOnce([...(await this.disk.list(folder))], async ([path, handle]) => {
        if (handle.kind === "file") return [{ path: path.slice(top.length + 1), data: await handle.getFile() }];
        const inner = await walk(path);
        return inner.length > 0 ? inner : [{ path: path.slice(top.length + 1) }];
      });
      return below.flat();
    };
    return (await walk(top)).sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** This is the one place that removes a folder with what it holds. */
  async remove(id: string): Promise<void> {
    if (readName(id) && (await this.disk.at(`${BIN}/${id}`)))
      await this.disk.remove(`${BIN}/${id}`, { recursive: true });
  }

  async removeExpired(): Promise<void> {
    for (const { id, keptAt } of await this.#names())
      if (Date.now() - Date.parse(keptAt) >= BIN_MS) await this.remove(id);
  }

  async #names(): Promise<{ id: string; reason: Reason; keptAt: string }[]> {
    return [...(await this.disk.list(BIN)).keys()].map(nameOf).flatMap((id) => {
      const facts = readName(id);
      return facts ? [{ id, ...facts }] : [];
    });
  }
}
