// The folders on disk that this browser remembers.

import { signal } from "@preact/signals";
import type { FolderInfo } from "sandtab";
import { navigate } from "../navigation/route.js";
import { sandbox } from "../sandbox/sandbox.js";
import { coalesce } from "../storage/coalesce.js";

declare const showDirectoryPicker: (options: { id: string; mode: "readwrite" }) => Promise<FileSystemDirectoryHandle>;

export const folders = signal<FolderInfo[]>([]);

export const canOpenFolders = () => "showDirectoryPicker" in window;
export const folderAt = (workspace: string) => folders.value.find((it) => it.workspace === workspace);

const refresh = coalesce(async () => {
  folders.value = await sandbox.folders.list();
});

/** `onBack` is called when a folder comes within reach again. */
export async function followFolders(onBack: (workspace: string) => void): Promise<void> {
  sandbox.on("folder", ({ workspace, status }) => {
    if (status === "open") onBack(workspace);
    refresh();
  });
  await refresh();
}

/** Only this, at a press of the person's, ever gives the playground a folder. */
export async function openFolder(): Promise<void> {
  const handle = await showDirectoryPicker({ id: "sandtab", mode: "readwrite" }).catch((error) => {
    if (error.name !== "AbortError") throw error;
  });
  if (!handle) return;
  const { workspace } = await sandbox.folders.open(handle);
  await refresh();
  navigate({ view: "files", workspace });
}
