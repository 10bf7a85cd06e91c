// Another repository that objects are fetched from.

import { unavailable } from "../../../system/errors.js";
import { fatal, lines } from "../errors.js";
import { peel } from "../history/revisions.js";
import { absolutePath } from "../paths.js";
import { placeAt, Repository } from "../repository.js";
import type { Session } from "../session.js";
import { readCommit } from "../store/commits.js";
import { Disk } from "../store/disk.js";
import { TAGS } from "../store/refs.js";
import { openHttp } from "./http.js";
import type { Source } from "./types.js";

const OBJECT_FILE = /^([\da-f]{2}\/[\da-f]{38}|pack\/[\w-]+\.(pack|idx))$/;

export const isLocalPath = (address: string): boolean => !/^[^/]*:/.test(address);

/** An address as it is shown, without a password. */
export const publicAddress = (address: string): string =>
  address.replace(/^(\w+:\/\/)[^/]*@/, "$1").replace(/(\.git)?\/*$/, "");

async function openLocal(session: Session, path: string, address: string): Promise<Source> {
  const disk = new Disk(session.process.files, path);
  const place = (await placeAt(disk, path)) ?? (await placeAt(disk, `${path}.git`));
  if (!place) throw fatal(`repository '${address}' does not exist`);
  const other = await Repository.open(session, place);
  const [refs, head, peeled] = [await other.refs.list(), await other.refs.follow("HEAD"), new Map<string, string>()];
  for (const [name, id] of refs) if (name.startsWith(TAGS)) peeled.set(name, (await peel(other, id)) ?? id);
  if (head.id) refs.set("HEAD", head.id);

  /** As in git's local clones, the files of all the objects are copied. */
  async function download(repository: Repository, _wanted: string[], depth?: number): Promise<void> {
    if (depth) throw unavailable("a shallow copy of a local repository");
    const [from, to] = [`${other.folder}/objects`, `${repository.folder}/objects`];
    const present = new Set(await disk.filesBelow(to));
    const names = (await disk.filesBelow(from)).filter((name) => OBJECT_FILE.test(name) && !present.has(name));
    // A pack counts once it has an index, so that goes last.
    for (const name of names.sort((a, b) => Number(a.endsWith(".idx")) - Number(b.endsWith(".idx")))) {
      const bytes = await disk.read(`${from}/${name}`);
      if (bytes) await repository.disk.write(`${to}/${name}`, bytes);
    }
    repository.rescan();
    const cut = [...(await other.shallow())];
    const own = await repository.shallow();
    for (const id of cut) {
      const { parents } = readCommit(id, (await repository.objects.read(id, "commit")).bytes);
      for (const parent of parents) if (!(await repository.objects.isStored(parent))) own.add(id);
    }
    if (own.size > 0) await repository.writeState("shallow", lines(own));
  }
  return { refs, peeled, head: head.name === "HEAD" ? undefined : head.name, download };
}

/** A relative path starts from `folder`. */
export function openSource(session: Session, address: string, folder: string): Promise<Source> {
  if (/^https?:\/\//.test(address)) return openHttp(session.process, address);
  const path = address.replace(/^file:\/\//, "");
  if (!isLocalPath(path))
    throw unavailable(`a remote other than a path or an http(s) URL, such as '${publicAddress(address)}',`);
  return openLocal(session, absolutePath(folder, path), address);
}
