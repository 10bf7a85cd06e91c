import { computed } from "@preact/signals";
import { writeNotebookFiles } from "../files/notebook-file.js";
import { openFiles } from "../files/open-file.js";
import { documents } from "../notebook/library.js";
import { requestPersistence } from "../offline/offline.js";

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
}

/** Asks for persistent storage at the first edit, and holds up a tab that would take work with it. */
export function guardWork(): void {
  const stopWatching = isUnsaved.subscribe((unsaved) => {
    if (!unsaved) return;
    requestPersistence();
    queueMicrotask(() => stopWatching());
  });
  addEventListener("beforeunload", (event) => {
    storeLiveOutput();
    if (isUnsaved.value) saveEverything();
    if (isUnsaved.value || isRunning.value) event.preventDefault();
  });
  // Phones end a hidden tab without a word, and a frozen one misses what other tabs announce.
  document.addEventListener("visibilitychange", saveEverything);
}
