// All of a person's notebooks.

import { computed, signal } from "@preact/signals";
import { type Notebook, notebookLanguage } from "sandtab/notebook";
import {
  followNotebookFiles,
  removeIfThere,
  syncWithFile,
  withFileLock,
  writeCopyBeside,
} from "../files/notebook-file.js";
import { navigate, route } from "../navigation/route.js";
import { attempt, reportError } from "../notices/notices.js";
import { contexts, sandbox } from "../sandbox/sandbox.js";
import { coalesce } from "../storage/coalesce.js";
import type { NotebookEntry, NotebookRecord } from "../storage/database.js";
import {
  addNotebook,
  listNotebooks,
  loadNotebook,
  loadShell,
  onNotebookChange,
  removeNotebook,
  updateEntry,
} from "../storage/notebooks.js";
import { NotebookDocument } from "./document.js";
import { DEFAULT_WORKSPACE, freeName, isFromLink } from "./names.js";
import { recordPins } from "./pins.js";

export const WELCOME_ID = "welcome";

export const notebooks = signal<NotebookRecord[]>([]);
export const documents = signal<ReadonlyMap<string, NotebookDocument>>(new Map());

export const currentDocument = computed(() =>
  route.value.view === "notebook" ? documents.value.get(route.value.id) : undefined,
);

const refresh = coalesce(async () => {
  const entries = await listNotebooks();
  notebooks.value = entries.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  for (const [id, open] of documents.value) {
    const entry = entries.find((it) => it.id === id);
    if (!entry) {
      if (!open.autosave.unsaved.value) await close(open);
    } else if (shownOf(entry) !== shownOf(open.entry.value)) {
      const hasNewFile = entry.inStep?.digest !== open.entry.value.inStep?.digest;
      open.entry.value = entry;
      if (hasNewFile) open.shell = (await loadShell(id)) ?? open.shell;
    }
  }
});

/** Leaves out what changes with every keystroke, which an open notebook need not be rendered again for. */
function shownOf({ name, contextId, path, inStep }: NotebookEntry): string {
  return JSON.stringify([name, contextId, path, inStep?.digest]);
}

export async function openLibrary(): Promise<void> {
  onNotebookChange((id) => {
    refresh();
    documents.value.get(id)?.autosave.notice();
  });
  contexts.subscribe(() => {
    for (const open of documents.peek().values()) recordPins(open, open.contextInfo.peek()).catch(reportError);
  });
  sandbox.on("output", ({ contextId, output, executionCount }) => {
    for (const { entry, runner } of documents.value.values()) {
      if (entry.value.contextId === contextId) runner.outputs.pushLate(output, executionCount);
    }
  });
  // Not through `refresh`, so that a database that cannot be opened stops the page with its reason.
  await listNotebooks();
  await refresh();
  followNotebookFiles();
}

export async function openDocument(id: string): Promise<NotebookDocument | undefined> {
  const stored = documents.value.has(id) ? undefined : await loadNotebook(id);
  if (stored && !documents.value.has(id)) {
    documents.value = new Map(documents.value).set(id, new NotebookDocument(stored.record, stored.notebook));
    if (stored.record.path) attempt(() => syncWithFile(id));
  }
  return documents.value.get(id);
}

/** As it now stands, edits that are not stored yet included. */
export async function readNotebook(id: string): Promise<Notebook | undefined> {
  return documents.value.get(id)?.toNotebook() ?? (await loadNotebook(id))?.notebook;
}

export type NewEntry = Pick<NotebookEntry, "name"> & Partial<Omit<NotebookEntry, "language" | "updatedAt">>;

/** Gives its id, and stores nothing if that is taken. A name that is taken gets a number, unless it is a file's. */
export async function storeNotebook(notebook: Notebook, entry: NewEntry): Promise<string> {
  const { id = crypto.randomUUID(), workspace = DEFAULT_WORKSPACE } = entry;
  const language = notebookLanguage(notebook);
  await navigator.locks.request("sandtab-playground names", async () => {
    const taken = entry.path ? [] : (await listNotebooks()).map((it) => it.name);
    const name = freeName(entry.name, new Set(taken));
    await addNotebook({ ...entry, id, name, language, workspace, updatedAt: Date.now() }, notebook);
  });
  await refresh();
  return id;
}

export async function storeAndShow(notebook: Notebook, entry: NewEntry): Promise<void> {
  navigate({ view: "notebook", id: await storeNotebook(notebook, entry) });
}

/** A copy of the notebook, on a copy of its variables. */
export async function forkNotebook(original: NotebookDocument): Promise<void> {
  const { workspace, path } = original.entry.value;
  const [id, name] = [crypto.randomUUID(), freeName(`${original.entry.value.name} fork`, new Set())];
  const context = await (await original.existingContext())?.fork({ key: id, name });
  const notebook = original.toNotebook();
  const file = path ? await writeCopyBeside(workspace, path, name, notebook) : undefined;
  await storeAndShow(notebook, { id, name, workspace, contextId: context?.id, ...file });
}

/** Its file goes with it. So do its own context and workspace, unless another notebook uses them. */
export async function deleteNotebook(entry: NotebookEntry): Promise<void> {
  const { id, workspace, path } = entry;
  await forgetNotebook(id, () => path && removeIfThere(workspace, path));
  if (isFromLink(workspace) && !notebooks.value.some((it) => it.workspace === workspace)) {
    await sandbox.deleteWorkspace(workspace);
  }
}

/** Removes a notebook and its own context. If `removeFile` fails, the notebook stays. */
export async function forgetNotebook(id: string, removeFile?: () => unknown): Promise<void> {
  const open = documents.value.get(id);
  open?.runner.stop();
  await withFileLock(async () => {
    await removeFile?.();
    if (open) await close(open);
    await removeNotebook(id);
  });
  await refresh();
  if (route.value.view === "notebook" && route.value.id === id) navigate({ view: "home" }, { replace: true });
  for (const own of contexts.value.filter(({ key }) => key === id || key?.startsWith(`${id} after `))) {
    if (!notebooks.value.some((it) => it.contextId === own.id)) await (await sandbox.getContext(own.id)).stop();
  }
}

async function close(open: NotebookDocument): Promise<void> {
  open.runner.stop();
  await open.autosave.abandon();
  await open.versions.flush();
  documents.value = new Map([...documents.value].filter(([id]) => id !== open.id));
}

/** A stopped context leaves no record, so its notebooks note its limits, for the context that will replace it. */
export function keepLimitsOfStoppedContexts(): void {
  sandbox.on("context", ({ id, status, timeoutMs, memoryLimitMb }) => {
    if (status !== "stopped") return;
    const changes = { stoppedContext: { id, timeoutMs, memoryLimitMb } };
    for (const entry of notebooks.value.filter((it) => it.contextId === id)) {
      attempt(() => documents.value.get(entry.id)?.update(changes) ?? updateEntry(entry.id, changes));
    }
  });
}
