import type { ArchivedFile, ArchiveItem } from "../protocol/archive.js";
import { sha256 } from "../protocol/digest.js";
import { SandboxError } from "../protocol/errors.js";
import { limits } from "../protocol/limits.js";
import { commonPath, isWithin } from "../protocol/paths.js";
import { storable } from "../storage/blobs.js";
import type { Transaction } from "../storage/database.js";
import type { ArchiveOutline, ArchiveRecord } from "../storage/records.js";
import type { Store } from "../storage/store.js";
import { dueToGo } from "./retention.js";

export type Addition = Pick<ArchiveRecord, "workspace" | "reason" | "byCode" | "note"> & {
  files: ArchivedFile[];
  keptAt?: number;
};

/** Tidying reads every outline, so it waits for this long, unless this much was added. */
const TIDY = { afterMs: 60_000, afterBytes: limits.historyBytes / 64 };

const prefixOf = (workspace?: string, path?: string) =>
  workspace === undefined ? undefined : `${workspace}\0${path === undefined ? "" : `${path}\0`}`;
const newId = (workspace: string, path: string) => `${prefixOf(workspace, path)}${crypto.randomUUID()}`;

/** The part of the archive that is in the browser's storage. An item's files lie end to end in one Blob. */
export class StoredArchive {
  #tidied = { at: -Infinity, bytesSince: 0 };

  constructor(
    private readonly store: Store,
    private readonly onChanged: (workspace: string) => void,
  ) {}

  async list(workspace?: string, path?: string): Promise<ArchiveItem[]> {
    await this.tidy();
    return (await this.store.list("archiveOutlines", prefixOf(workspace, path))).map(itemOf);
  }

  async read(id: string): Promise<{ item: ArchiveItem; files: ArchivedFile[] }> {
    const record = await this.store.get("archive", id);
    if (!record) throw notKept();
    let end = 0;
    const files = record.files.map(({ path, size }) => {
      if (size === undefined) return { path };
      end += size;
      return { path, data: record.data.slice(end - size, end) };
    });
    return { item: itemOf(record), files };
  }

  async keep({ files, keptAt = Date.now(), ...facts }: Addition): Promise<void> {
    const { workspace, reason } = facts;
    const path = commonPath(files.map((it) => it.path));
    const data = await storable(new Blob(files.flatMap((it) => it.data ?? [])));
    const digest = reason === "version" ? await sha256(data) : undefined;
    const sizes = files.map((it) => ({ path: it.path, size: it.data?.size }));
    const record: ArchiveRecord = { ...facts, id: newId(workspace, path), path, keptAt, digest, files: sizes, data };

    async function add(tx: Transaction): Promise<void> {
      const others = digest ? await tx.list("archiveOutlines", prefixOf(workspace, path)) : [];
      const [newest] = others.filter((it) => it.digest).sort((a, b) => b.keptAt - a.keptAt);
      if (newest && newest.digest === digest) return;
      await tx.put("archive", record.id, { ...record, keptAt: Math.max(keptAt, (newest?.keptAt ?? -1) + 1) });
    }
    // Only what has no other copy is worth evicting anything for.
    await (reason === "unwritten"
      ? this.store.writeDurable(["archive"], data.size, add)
      : this.store.write(["archive"], add));
    this.#tidied.bytesSince += data.size;
    this.onChanged(workspace);
    await this.tidy();
  }

  async remove(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await this.store.write(["archive"], (tx) => Promise.all(ids.toSorted().map((id) => tx.delete("archive", id))));
    for (const workspace of new Set(ids.map((id) => id.slice(0, id.indexOf("\0"))))) this.onChanged(workspace);
  }

  /** What a folder on disk did not take stays, since forgetting a folder must lose nothing. */
  async clear(workspace: string): Promise<void> {
    const items = await this.store.list("archiveOutlines", prefixOf(workspace));
    await this.remove(items.flatMap(({ id, reason }) => (reason === "unwritten" ? [] : id)));
  }

  async move(workspace: string, from: string, to: string): Promise<void> {
    await this.store.write(["archive"], async (tx) => {
      for (const { id, path, reason } of await tx.list("archiveOutlines", `${prefixOf(workspace)}${from}`)) {
        const record = reason === "version" && isWithin(path, from) && (await tx.get("archive", id));
        if (!record) continue;
        const follow = <T extends { path: string }>(it: T) => ({ ...it, path: to + it.path.slice(from.length) });
        const moved = follow({ ...record, files: record.files.map(follow) });
        moved.id = newId(workspace, moved.path);
        await Promise.all([tx.delete("archive", id), tx.put("archive", moved.id, moved)]);
      }
    });
    this.onChanged(workspace);
  }

  async tidy(): Promise<void> {
    const now = Date.now();
    if (now - this.#tidied.at < TIDY.afterMs && this.#tidied.bytesSince < TIDY.afterBytes) return;
    this.#tidied = { at: now, bytesSince: 0 };
    await this.remove(dueToGo(await this.store.list("archiveOutlines"), now).map(({ id }) => id));
  }
}

export function notKept(): SandboxError {
  return new SandboxError("FILE_NOT_FOUND", "That is no longer kept");
}

function itemOf({ id, workspace, path, reason, keptAt, data, files, note }: ArchiveOutline): ArchiveItem {
  const fileCount = files.filter(({ size }) => size !== undefined).length;
  const facts = {
    keptAt: new Date(keptAt).toISOString(),
    size: data.size,
    fileCount,
    isEvictable: reason !== "unwritten",
  };
  return { id, workspace, path, reason, ...facts, ...(note !== undefined && { note }) };
}
