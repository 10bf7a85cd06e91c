import { registerSW } from "virtual:pwa-register";
import { computed, signal } from "@preact/signals";
import { savesData } from "sandtab";
import { notify } from "../notices/notices.js";
import { plainMessage } from "../notices/plain-words.js";
import { afterFirstRun } from "../sandbox/first-run.js";
import { sandbox } from "../sandbox/sandbox.js";

const UPDATE_CHECK_MS = 3_600_000;

const siteIsStored = signal(false);
const pythonIsStored = signal(false);

export const isReadyOffline = computed(() => siteIsStored.value && pythonIsStored.value);
/** Why it is not ready, once that is known. */
export const offlineProblem = signal<string>();
/** Switches this tab to the new version. Set while there is one. */
export const applyUpdate = signal<() => void>();
/** Undefined until the browser has said. */
export const isPersistent = signal<boolean>();

export function prepareForOffline(): void {
  navigator.storage?.persisted().then((granted) => {
    isPersistent.value = granted;
  });
  sandbox.on("eviction", ({ downloads, archive }) => {
    if (archive)
      notify({
        text: "The browser's storage was full, so the oldest of the history and the bin were deleted.",
        isLasting: true,
      });
    if (!downloads) return;
    const text =
      "The browser's storage was full, so downloads were deleted to make room. Python or its packages may need a connection again.";
    pythonIsStored.value = false;
    fail(text);
    notify({ text, isLasting: true });
  });
  // Python is fetched first, since the rest of the site would share the connection with it. Someone who saves data
  // gets it when they first run it.
  const storing = savesData() ? storePythonOnceUsed() : storePython();
  if ("serviceWorker" in navigator) Promise.resolve(storing).then(afterFirstRun).then(storeSite);
  else failToStoreSite();
}

/** Some browsers ask the person, so this waits until they have made something worth keeping. */
export async function requestPersistence(): Promise<boolean> {
  isPersistent.value = (await navigator.storage?.persist()) ?? false;
  return isPersistent.value;
}

function fail(error: unknown): void {
  offlineProblem.value = plainMessage(error);
}

function failToStoreSite(): void {
  fail("This browser window does not let Sandtab store itself, so opening it needs a connection.");
}

function storePython(): Promise<void> {
  addEventListener("online", storePython);
  return sandbox.prefetch().then(() => {
    pythonIsStored.value = true;
  }, fail);
}

function storePythonOnceUsed(): void {
  const stop = sandbox.on("context", ({ language }) => {
    if (language !== "python") return;
    stop();
    storePython();
  });
}

function storeSite(): void {
  const { serviceWorker } = navigator;
  serviceWorker.ready.then(() => {
    siteIsStored.value = true;
  });
  serviceWorker.addEventListener("controllerchange", storeLiveOutputCode);
  registerSW({
    onRegisterError: failToStoreSite,
    // Any tab may let the new version in. Only the one that asked for it reloads.
    onNeedReload() {},
    onNeedRefresh() {
      applyUpdate.value = async () => {
        const waiting = (await serviceWorker.getRegistration())?.waiting;
        if (!waiting) return location.reload();
        waiting.addEventListener("statechange", () => waiting.state === "activated" && location.reload());
        waiting.postMessage({ type: "SKIP_WAITING" });
      };
    },
    onRegisteredSW(_url, registration) {
      // The check fails while offline, and the next one makes up for it.
      setInterval(() => registration?.update().catch(() => {}), UPDATE_CHECK_MS);
    },
  });
}

/** The service worker stores what draws a chart as it passes through, and so missed what came before it took over. */
function storeLiveOutputCode(): void {
  for (const { name } of performance.getEntriesByType("resource")) {
    // What fails here is stored when it is next used.
    if (name.includes("/assets/live/")) fetch(name).catch(() => {});
  }
}
