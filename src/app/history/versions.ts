// Earlier versions of notebooks and text files. The sandbox's archive stores and thins them; this says when one is taken.

import { sandbox } from "../sandbox/sandbox.js";
import type { NotebookEntry } from "../storage/database.js";

/** While someone goes on editing, a version is taken this often. */
const INTERVAL_MS = 60_000;
const LEAST_FREED_BYTES = 2 ** 22;

/** The archive has notebooks that are no file, and deleted ones, under this name. No files are in it. */
export const NOTEBOOKS = "sandtab-playground-notebooks";

/** What a history is of. */
export interface Subject {
  workspace: string;
  path: string;
}

/** A notebook that is a file shares that file's history. */
export function subjectOf({ id, workspace, path }: Pick<NotebookEntry, "id" | "workspace" | "path">): Subject {
  return path ? { workspace, path } : { workspace: NOTEBOOKS, path: id };
}

export function keepVersion({ workspace, path }: Subject, content: string | Blob, at = Date.now()): Promise<void> {
  const files = [{ path, data: new Blob([content]) }];
  return sandbox.archive.keep({ workspace, reason: "version", files, keptAt: new Date(at).toISOString() });
}

/** Keeps what an open notebook or file was before a spell of editing, and what it has become a minute into it. */
export class VersionKeeper {
  #due: { read(): string; at: number; timer: ReturnType<typeof setTimeout> } | undefined;
  #keeping = Promise.resolve();

  /** `changedAt` is the time of the last change, which dates the version before the next. */
  constructor(
    private readonly subject: () => Subject,
    private changedAt = Date.now(),
  ) {}

  noteChange(before: () => string, after: () => string): void {
    if (!this.#due) this.#keep(before, this.changedAt);
    this.changedAt = Date.now();
    const timer = this.#due?.timer ?? setTimeout(() => this.flush(), INTERVAL_MS);
    this.#due = { read: after, at: this.changedAt, timer };
  }

  /** Takes the version that is due now. It never rejects. */
  flush(): Promise<void> {
    const due = this.#due;
    this.#due = undefined;
    clearTimeout(due?.timer);
    if (due) this.#keep(due.read, due.at);
    return this.#keeping;
  }

  /** On a full disk the work itself matters more, and says so if it cannot be stored. */
  #keep(read: () => string, at: number): void {
    this.#keeping = this.#keeping.then(() => keepVersion(this.subject(), read(), at)).catch(() => {});
  }
}

/** Notebooks are stored outside the sandbox, which therefore cannot tell that one needs room. */
export async function giveWayIfFull(error: unknown, bytes: () => number): Promise<void> {
  if ((error as Error | null)?.name !== "QuotaExceededError") return;
  let wanted = Math.max(2 * bytes(), LEAST_FREED_BYTES);
  const oldest = (await sandbox.archive.list()).reverse().filter(({ isEvictable, size }) => {
    if (!isEvictable || wanted <= 0) return false;
    wanted -= size;
    return true;
  });
  await sandbox.archive.remove(oldest.map(({ id }) => id));
}
