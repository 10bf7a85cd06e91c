import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../protocol/errors.js";

/** Reads one file of a package folder, which is on disk or at a URL. */
export async function readFrom(source: string, fileName: string): Promise<Buffer> {
  try {
    return await (/^https?:\/\//i.test(source) ? download(source, fileName) : readFile(join(source, fileName)));
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in `cause`.
    const reason = messageOf((error as Error).cause ?? error);
    throw new Error(`Could not read ${fileName} from ${source}: ${reason}`, { cause: error });
  }
}

async function download(source: string, fileName: string): Promise<Buffer> {
  const url = new URL(source);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/${fileName}`;
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
