import { computed } from "@preact/signals";
import { syncWorkspace, writeNotebookFiles } from "../files/notebook-file.js";
import { openFiles } from "../files/open-file.js";
import { documents } from "../notebook/library.js";
import { attempt } from "../notices/notices.js";
import { requestPersistence } from "../offline/offline.js";
import { contexts, sandbox } from "../sandbox/sandbox.js";
import { noteFilesChanged } from "./copy-times.js";

export const isUnsaved = computed(
  () =>
    [...documents.value.values()].some(({ autosave }) => autosave.unsaved.value) ||
    openFiles.value.some((file) => file.isEdited.value),
);

const isRunning = computed(() => [...documents.value.values()].some(({ runner }) => runner.isBusy.value));

function storeLiveOutput(): void {
  for (const { runner } of documents.value.values()) runner.outputs.flush();
}

export async function saveEverything(): Promise<void> {
  storeLiveOutput();
  const notebooks = [...documents.value.values()].map(({ autosave }) => autosave);
  await Promise.all([...notebooks, ...openFiles.value].map((it) => it.sync()));
  await writeNotebookFiles();
  await Promise.all([...documents.value.values(), ...openFiles.value].map(({ versions }) => versions.flush()));
}

/** Writes what has waited for a folder on disk, and reads what changed there meanwhile. */
export function catchUpWith(workspace: string): void {
  attempt(() => syncWorkspace(workspace));
  for (const file of openFiles.value) if (file.workspace === workspace) file.sync();
}

/** Asks for persistent storage at the first edit, and holds up a tab that would take work with it. */
export function guardWork(): void {
  const stopWatching = isUnsaved.subscribe((unsaved) => {
    if (!unsaved) return;
    requestPersistence();
    queueMicrotask(() => stopWatching());
  });
  sandbox.on("files", ({ workspace }) => {
    const isAtWork = contexts.value.some((it) => it.workspace === workspace && (it.state === "running" || it.hasWork));
    if (isAtWork) noteFilesChanged(workspace);
  });
  addEventListener("beforeunload", (event) => {
    storeLiveOutput();
    if (isUnsaved.value) saveEverything();
    if (isUnsaved.value || isRunning.value) event.preventDefault();
  });
  // Phones end a hidden tab without a word, and a frozen one misses what other tabs announce.
  document.addEventListener("visibilitychange", saveEverything);
}
