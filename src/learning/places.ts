import { loadOnce } from "../async/load-once.js";
import { ignore, onAbort } from "../async/signals.js";
import { hasIndexedDb, openIndexedDb } from "../storage/indexed-db.js";
import { Store } from "../storage/store.js";
import { Locks } from "../tabs/locks.js";
import type { Means } from "./means.js";
import type { Place } from "./shelf.js";

/** What a sandbox learns lies beside all else that it has, in `store`, unless only the former is to last. */
export function placeFor(
  { name, persist, learn }: { name: string; persist: boolean; learn: boolean | "stored" },
  store: Store,
  locks: Locks,
  closing: AbortSignal,
): Pick<Means, "place" | "locks"> {
  if (persist || learn !== "stored")
    return { place: { lasts: persist, find: async () => store, create: async () => store }, locks };
  return { place: placeOfItsOwn(name, closing), locks: new Locks(`sandtab:${name}`, navigator.locks) };
}

/** The database of a sandbox that stores nothing else. It is made when there is first something to keep. */
function placeOfItsOwn(name: string, closing: AbortSignal): Place {
  const create = loadOnce(async () => {
    const store = new Store(await openIndexedDb(name, ignore));
    onAbort(closing, () => store.close());
    return store;
  });
  return {
    lasts: true,
    create,
    find: async () => (create.begun() || (await hasIndexedDb(name)) ? create() : undefined),
  };
}
