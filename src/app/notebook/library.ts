// All of a person's notebooks.

import { computed, signal } from "@preact/signals";
import { type Notebook, notebookLanguage } from "sandtab/notebook";
import { navigate, route } from "../navigation/route.js";
import { contexts, sandbox } from "../sandbox/sandbox.js";
import { coalesce } from "../storage/coalesce.js";
import type { NotebookEntry } from "../storage/database.js";
import { addNotebook, listNotebooks, loadNotebook, onNotebookChange, removeNotebook } from "../storage/notebooks.js";
import { NotebookDocument } from "./document.js";
import { DEFAULT_WORKSPACE, freeName } from "./names.js";

export const notebooks = signal<NotebookEntry[]>([]);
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
    } else if (entry.name !== open.entry.value.name || entry.contextId !== open.entry.value.contextId) {
      open.entry.value = entry;
    }
  }
});

export async function openLibrary(): Promise<void> {
  onNotebookChange((id) => {
    refresh();
    documents.value.get(id)?.autosave.notice();
  });
  sandbox.on("output", ({ contextId, output }) => {
    const owners = [...documents.value.values()].filter((open) => open.entry.value.contextId === contextId);
    (owners.find((open) => open === currentDocument.value) ?? owners[0])?.runner.showLateOutput(output);
  });
  // Not through `refresh`, so that a database that cannot be opened stops the page with its reason.
  await listNotebooks();
  await refresh();
}

export async function openDocument(id: string): Promise<NotebookDocument | undefined> {
  const stored = documents.value.has(id) ? undefined : await loadNotebook(id);
  if (stored && !documents.value.has(id)) {
    documents.value = new Map(documents.value).set(id, new NotebookDocument(stored.record, stored.notebook));
  }
  return documents.value.get(id);
}

/** As it now stands, edits that are not stored yet included. */
export async function readNotebook(id: string): Promise<Notebook | undefined> {
  return documents.value.get(id)?.toNotebook() ?? (await loadNotebook(id))?.notebook;
}

export type NewEntry = Pick<NotebookEntry, "name"> & Partial<Omit<NotebookEntry, "language" | "updatedAt">>;

/** Gives its id. A name that is taken gets a number. */
export async function storeNotebook(notebook: Notebook, entry: NewEntry): Promise<string> {
  const { id = crypto.randomUUID(), workspace = DEFAULT_WORKSPACE, path, contextId } = entry;
  const taken = notebooks.value.map((it) => it.name);
  const name = freeName(entry.name, new Set(taken));
  const language = notebookLanguage(notebook);
  await addNotebook({ id, name, language, workspace, path, contextId, updatedAt: Date.now() }, notebook);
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
  await storeAndShow(original.toNotebook(), { id, name, workspace, path, contextId: context?.id });
}

/** Its own context and workspace go with it, unless another notebook uses them. */
export async function deleteNotebook({ id, workspace }: NotebookEntry): Promise<void> {
  const open = documents.value.get(id);
  if (open) await close(open);
  await removeNotebook(id);
  await refresh();
  if (route.value.view === "notebook" && route.value.id === id) navigate({ view: "home" }, { replace: true });
  for (const own of contexts.value.filter(({ key }) => key === id || key?.startsWith(`${id} after `))) {
    if (!notebooks.value.some((it) => it.contextId === own.id)) await (await sandbox.getContext(own.id)).stop();
  }
  if (workspace !== DEFAULT_WORKSPACE && !notebooks.value.some((it) => it.workspace === workspace)) {
    await sandbox.deleteWorkspace(workspace);
  }
}

async function close(open: NotebookDocument): Promise<void> {
  open.runner.stop();
  await open.autosave.abandon();
  documents.value = new Map([...documents.value].filter(([id]) => id !== open.id));
}
