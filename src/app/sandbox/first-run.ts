import { effect } from "@preact/signals";
import { route } from "../navigation/route.js";
import { currentDocument } from "../notebook/library.js";

const MOST_OPENING_MS = 500;
const MOST_RUNNING_MS = 1500;

/**
 * Resolves once the notebook is on the screen, and a run that was asked for at once has had its chance. Loading the
 * editor takes as much of the processor as starting Python does, and the page works without it.
 */
export async function afterFirstRun(): Promise<void> {
  const opensNotebook = () => route.value.view === "home" || route.value.view === "notebook";
  await until(() => !opensNotebook() || currentDocument.value !== undefined, MOST_OPENING_MS);
  // The cells are drawn meanwhile.
  await new Promise((resolve) => setTimeout(resolve));
  await until(() => !currentDocument.value?.runner.isBusy.value, MOST_RUNNING_MS);
}

async function until(condition: () => boolean, mostMs: number): Promise<void> {
  let stop = () => {};
  await new Promise<void>((resolve) => {
    setTimeout(resolve, mostMs);
    stop = effect(() => void (condition() && resolve()));
  });
  stop();
}
