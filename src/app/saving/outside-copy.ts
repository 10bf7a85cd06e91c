// Whether some work exists only in a browser that may clear it.

import { computed } from "@preact/signals";
import { isFolderWorkspace } from "../../protocol/folders.js";
import { unwritten } from "../files/notebook-file.js";
import { canOpenFolders } from "../folders/folders.js";
import { notebooks } from "../notebook/library.js";
import { isPersistent } from "../offline/offline.js";
import type { NotebookRecord } from "../storage/database.js";
import { copyTimes } from "./copy-times.js";

/** An example, or a link's notebook, can be had again for as long as it is untouched. Those have ids of their own making. */
function isWork({ id, revision, workspace, inStep }: NotebookRecord): boolean {
  if (isFolderWorkspace(workspace)) return unwritten.value.has(id);
  return revision > 0 || (!inStep && /^[\da-f-]{36}$/.test(id));
}

export const lacksOutsideCopy = computed(() => {
  if (canOpenFolders() && isPersistent.value !== false) return false;
  const { copiedAt, filesChangedAt } = copyTimes.value;
  return filesChangedAt > copiedAt || notebooks.value.some((it) => it.updatedAt > copiedAt && isWork(it));
});
