// Import this module with `import()`, so that zip.js loads only when it is used.

import {
  BlobReader,
  BlobWriter,
  configure,
  ERR_ENCRYPTED,
  ERR_ENCRYPTED_CENTRAL_DIRECTORY,
  ERR_SPLIT_ZIP_FILE,
  ERR_UNSUPPORTED_COMPRESSION,
  type Entry as ZipEntry,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-custom.js";
import { messageOf } from "../notices/notices.js";
import { count, formatBytes } from "../ui/format.js";
import { type Entry, ZIP_LIMITS } from "./entries.js";

// The browser's own compression streams do the work.
configure({ useWebWorkers: false });

const CAUSES = new Map([
  [ERR_ENCRYPTED, "it needs a password"],
  [ERR_ENCRYPTED_CENTRAL_DIRECTORY, "it needs a password"],
  [ERR_SPLIT_ZIP_FILE, "it is one piece of a split archive"],
  [ERR_UNSUPPORTED_COMPRESSION, "it is compressed by another method than Deflate"],
]);

class OverLimit extends Error {}

/** Gives every entry or none, under the untrusted name that the zip has for it. */
export async function readZip(zip: Blob, name: string): Promise<Entry[]> {
  try {
    const entries: Entry[] = [];
    for (const entry of await readDirectory(zip)) {
      const data = entry.directory ? undefined : await entry.getData<Blob>(new BlobWriter());
      entries.push({ path: entry.filename.replace(/\/$/, ""), data });
    }
    return entries;
  } catch (cause) {
    const why = cause instanceof OverLimit ? cause.message : CAUSES.get(messageOf(cause));
    throw new Error(`Could not unpack ${name}: ${why ?? "it is not a zip file, or is damaged"}.`, { cause });
  }
}

/** The limits are checked before anything is inflated, and zip.js holds each entry to the size that it declares. */
async function readDirectory(zip: Blob): Promise<ZipEntry[]> {
  const reader = new ZipReader(new BlobReader(zip), { checkCrc32: true, filenameValidation: "tolerant" });
  const entries: ZipEntry[] = [];
  let bytes = 0;
  for await (const entry of reader.getEntriesGenerator()) {
    bytes += entry.uncompressedSize;
    if (entries.push(entry) > ZIP_LIMITS.entries) {
      throw new OverLimit(`it holds more than ${count(ZIP_LIMITS.entries, "file")}`);
    }
    if (bytes > ZIP_LIMITS.bytes) throw new OverLimit(`it unpacks to more than ${formatBytes(ZIP_LIMITS.bytes)}`);
  }
  return entries;
}

export async function writeZip(entries: Entry[]): Promise<Blob> {
  const writer = new ZipWriter(new BlobWriter());
  for (const { path, data } of entries) await writer.add(path, data && new BlobReader(data), { directory: !data });
  return writer.close();
}
