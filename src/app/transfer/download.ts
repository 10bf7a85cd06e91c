import { download } from "../../render/local-files.js";
import { freePath } from "../notebook/names.js";
import { type Entry, zipNameOf } from "./entries.js";

export { download, pickFiles } from "../../render/local-files.js";

export async function downloadZip(name: string, entries: Entry[]): Promise<void> {
  const { writeZip } = await import("./zip.js");
  const taken = new Set<string>();
  const safe = entries.map((entry) => {
    const path = freePath(zipNameOf(entry.path), taken);
    taken.add(path);
    return { ...entry, path };
  });
  download(`${name}.zip`, await writeZip(safe));
}
