import { fatal } from "../errors.js";
import type { Repository } from "../repository.js";
import { TAGS } from "../store/refs.js";
import type { Source } from "./types.js";

/** Brings those of the objects that are missing. With a depth it asks for all, as their history may have to grow. */
export async function download(repository: Repository, source: Source, ids: string[], depth?: number): Promise<void> {
  const wanted: string[] = [];
  for (const id of new Set(ids)) if (depth || !(await repository.objects.isStored(id))) wanted.push(id);
  if (wanted.length > 0) await source.download(repository, wanted, depth);
  for (const id of wanted)
    if (!(await repository.objects.isStored(id))) throw fatal(`the remote did not send the object ${id}`);
}

/** Brings the tags that we lack and that point into the history that we have. No ref is made. */
export async function followTags(repository: Repository, source: Source): Promise<[name: string, id: string][]> {
  const [own, tags] = [await repository.refs.list(TAGS), [] as [string, string][]];
  for (const [name, id] of source.refs)
    if (name.startsWith(TAGS) && !own.has(name) && (await repository.objects.isStored(source.peeled.get(name) ?? id)))
      tags.push([name, id]);
  await download(
    repository,
    source,
    tags.map(([, id]) => id),
  );
  return tags;
}
