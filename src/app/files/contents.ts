import type { Files } from "sandtab";
import { type Entry, withoutImpliedFolders } from "../transfer/entries.js";

/** Every file and empty folder below `folder`. The data stays on disk until it is read. */
export async function contentsOf(files: Files, folder = ""): Promise<Entry[]> {
  const read = (await files.list(folder)).map(async ({ path, type }) => ({
    path,
    data: type === "file" ? await files.readBlob(path) : undefined,
  }));
  return withoutImpliedFolders(await Promise.all(read));
}
