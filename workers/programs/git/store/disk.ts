import { isSystemError } from "../../../system/errors.js";
import { type FileInfo, isFolder } from "../../../system/files.js";
import type { Files } from "../../../system/process.js";
import { decode, encode } from "../../../system/text.js";
import { readAll } from "../../common/input.js";
import { ifPossible } from "../../common/operands.js";
import { folderOf } from "../paths.js";

/** Any other failure must not pass for a missing file, since git would go on to record it as deleted. */
function ifPresent<T>(call: Promise<T>): Promise<T | undefined> {
  const isAbsence = (error: unknown) => ["ENOENT", "ENOTDIR", "EISDIR"].some((code) => isSystemError(error, code));
  return call.catch((error) => (isAbsence(error) ? undefined : Promise.reject(error)));
}

/** Whole files. Each is written under another name and then renamed, so a stop never leaves half of one. */
export class Disk {
  /** Drafts are written in `scratch`. */
  constructor(
    readonly files: Files,
    private readonly scratch: string,
  ) {}

  info(path: string): Promise<FileInfo | undefined> {
    return ifPresent(this.files.lstat(path));
  }

  async list(path: string): Promise<[name: string, info: FileInfo][]> {
    return (await ifPresent(this.files.list(path))) ?? [];
  }

  /** The paths of all that is below a folder, other than folders, from that folder. */
  async filesBelow(path: string): Promise<string[]> {
    const found = (await this.list(path)).map(async ([name, info]) =>
      isFolder(info) ? (await this.filesBelow(`${path}/${name}`)).map((inner) => `${name}/${inner}`) : [name],
    );
    return (await Promise.all(found)).flat();
  }

  async read(path: string): Promise<Uint8Array | undefined> {
    const stream = await ifPresent(this.files.open(path, "r"));
    return stream && readAll(stream).finally(() => stream.close());
  }

  async text(path: string): Promise<string | undefined> {
    const bytes = await this.read(path);
    return bytes && decode(bytes);
  }

  async write(path: string, contents: Uint8Array | string, permissions?: number): Promise<void> {
    const draft = `${this.scratch}/tmp_${Math.random().toString(36).slice(2)}`;
    const stream = await this.files.open(draft, "wx");
    try {
      await stream.write(typeof contents === "string" ? encode(contents) : contents);
      await stream.close();
      if (permissions) await this.files.chmod(draft, permissions);
      await this.inFolder(path, () => this.files.rename(draft, path));
    } catch (error) {
      await ifPossible(this.files.remove(draft));
      throw error;
    }
  }

  async append(path: string, text: string): Promise<void> {
    const stream = await this.inFolder(path, () => this.files.open(path, "a"));
    await stream.write(encode(text));
    await stream.close();
  }

  /** Makes something at a path, and the folders above it if they are missing. */
  inFolder<T>(path: string, make: () => Promise<T>): Promise<T> {
    return make().catch(async (error) => {
      if (!isSystemError(error, "ENOENT")) throw error;
      await this.makeFolder(folderOf(path));
      return make();
    });
  }

  async makeFolder(path: string): Promise<void> {
    await this.inFolder(path, () => this.files.makeFolder(path)).catch((error) => {
      if (!isSystemError(error, "EEXIST")) throw error;
    });
  }

  async remove(path: string): Promise<void> {
    await ifPresent(this.files.remove(path));
  }

  async removeAll(path: string): Promise<void> {
    const info = await this.info(path);
    if (info && isFolder(info)) for (const [name] of await this.list(path)) await this.removeAll(`${path}/${name}`);
    if (info) await this.remove(path);
  }

  /** Removes the folders above a path that are empty, as far as one that is to be kept. */
  async prune(path: string, ...kept: string[]): Promise<void> {
    for (let folder = folderOf(path); folder && !kept.includes(folder); folder = folderOf(folder)) {
      if (!(await ifPossible(this.files.remove(folder).then(() => true)))) return;
    }
  }
}

const AT_ONCE = 16;

/** Each call on a file is a message to another worker, so work on many files goes faster a few at a time. */
export async function inBatches<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + AT_ONCE).map(work))));
  return results;
}
