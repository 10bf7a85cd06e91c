import { signal } from "@preact/signals";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { storageName } from "../storage/storage-name.js";

const keyOf = (name: string) => storageName(`sandtab.${name}`);
const timeOf = (name: string) => Number(localStorage.getItem(keyOf(name))) || 0;
const read = () => ({ copiedAt: timeOf("copied-at"), filesChangedAt: timeOf("files-changed-at") });

/** When everything was last exported, and when a person or their code last changed a file. All tabs share them. */
export const copyTimes = signal(read());
addEventListener("storage", () => {
  copyTimes.value = read();
});

function note(name: string, time: number): void {
  localStorage.setItem(keyOf(name), String(time));
  copyTimes.value = read();
}

/** `time` is when the export began, since it may lack what came later. */
export function noteCopied(time: number): void {
  note("copied-at", time);
}

export function noteFilesChanged(workspace: string): void {
  if (!isFolderWorkspace(workspace)) note("files-changed-at", Date.now());
}
