import { signal } from "@preact/signals";
import { type ContextInfo, createSandbox, type Health, type Sandbox, type SandboxEvents, savesData } from "sandtab";
import { advice } from "../../protocol/advice.js";
import { hasCode } from "../../protocol/errors.js";
import { siteSettings } from "../../protocol/site-settings.js";
import { notify } from "../notices/notices.js";
import { plainAdvice } from "../notices/plain-words.js";
import { npmRegistry, pypiIndex } from "../settings/package-index.js";
import { coalesce } from "../storage/coalesce.js";
import { storageName } from "../storage/storage-name.js";
import { logFaults } from "./fault-log.js";
import { FAULT_REASONS } from "./faults.js";

/** Set before anything is rendered. */
export let sandbox: Sandbox;

export const contexts = signal<ContextInfo[]>([]);
export const health = signal<Health>();
/** The download under way. */
export const progress = signal<SandboxEvents["progress"]>();

export const refreshContexts = coalesce(async () => {
  contexts.value = await sandbox.listContexts();
});

export const refreshHealth = coalesce(async () => {
  health.value = await sandbox.health();
  logFaults(health.value, contexts.value);
});

export async function openSandbox(): Promise<void> {
  const { packagesPath } = siteSettings;
  Object.assign(advice, plainAdvice);
  sandbox = await createSandbox({
    name: storageName("playground"),
    packagesUrl: packagesPath && new URL(packagesPath, document.baseURI).href,
    indexes: { pypi: pypiIndex.active, npm: npmRegistry.active },
    preload: savesData() ? undefined : {},
    // A person may open one context to the network. Notebooks, sessions and agents start with none.
    maxNetwork: "*",
    keepDeleted: true,
    sessionTimeoutMs: Number.POSITIVE_INFINITY,
    health: { reasons: FAULT_REASONS },
  });
  const refresh = () => Promise.all([refreshContexts(), refreshHealth()]);
  sandbox.on("context", refresh);
  sandbox.on("alert", refreshHealth);
  sandbox.on("conflict", ({ conflicts: [first, ...others] }) => {
    const more = others.length > 0 ? ` The same happened to ${others.length} more.` : "";
    notify({ text: `${first?.message}${more}`, isLasting: true });
  });
  sandbox.on("progress", showProgress);
  refresh();
}

export function unlessMissing(error: unknown): undefined {
  if (!hasCode(error, "FILE_NOT_FOUND")) throw error;
}

/** A failed download sends no last event, so silence ends the display too. */
const SILENCE_MS = 4000;
let progressTimer: ReturnType<typeof setTimeout> | undefined;

export function showProgress(event: SandboxEvents["progress"]): void {
  const isDone = event.loaded >= (event.total ?? Number.POSITIVE_INFINITY);
  progress.value = event;
  clearTimeout(progressTimer);
  progressTimer = setTimeout(
    () => {
      progress.value = undefined;
    },
    isDone ? 200 : SILENCE_MS,
  );
}
