import { loadOnce } from "../async/load-once.js";
import { ignore, onAbort } from "../async/signals.js";
import { hasIndexedDb, openIndexedDb } from "../storage/indexed-db.js";
import { Store } from "../storage/store.js";
import type { Place } from "./shelf.js";

/** Beside all else that the sandbox has. */
export function placeIn(store: Store, lasts: boolean): Place {
  return { lasts, find: async () => store, create: async () => store };
}

/** The database of a sandbox that stores nothing else. It is made when there is first something to keep. */
export function placeOfItsOwn(name: string, closing: AbortSignal): Place {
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
