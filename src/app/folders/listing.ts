import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { FolderListing } from "sandtab";
import { folderOf } from "../notebook/names.js";
import { sandbox } from "../sandbox/sandbox.js";
import { coalesce } from "../storage/coalesce.js";
import { folderAt } from "./folders.js";

/** One level of a folder on disk, kept up to date. It is undefined until it is read, and while that cannot be done. */
export function useListing(workspace: string, folder: string, limit: number): FolderListing | undefined {
  const listing = useSignal<FolderListing>();
  const isOpen = folderAt(workspace)?.status === "open";
  useEffect(() => {
    if (!isOpen) return;
    const refresh = coalesce(async () => {
      listing.value = await sandbox.folders.browse(workspace, { folder, limit }).catch((error) => {
        // A banner tells of a folder that is out of reach.
        if (!error.details) throw error;
        return undefined;
      });
    });
    refresh();
    return sandbox.on("files", (change) => {
      if (change.workspace === workspace && change.paths.some((path) => folderOf(path) === folder)) refresh();
    });
  }, [isOpen, limit]);
  return isOpen ? listing.value : undefined;
}
