import { ignore } from "../async/signals.js";
import { languages } from "../languages.js";
import { basesInUse } from "../storage/images.js";
import { type LearnedImage, type Outline, PACKS, type SharedImage } from "../storage/records.js";
import type { Store } from "../storage/store.js";

/** Their key among the downloads. */
export const NOTES = "learning";

/** Bytecode belongs to the interpreter, and so outlasts an upgrade of Sandtab that keeps its Pyodide. */
export const packKey = (archive: string) =>
  `${PACKS}${languages.python.core.map(({ sha256 }) => sha256.slice(0, 8)).join("")}:${archive}`;

/** Where a sandbox keeps what it has learned. A place of its own is not created just to be read. */
export interface Place {
  /** Whether it is on disk. */
  lasts: boolean;
  find(): Promise<Store | undefined>;
  create(): Promise<Store>;
}

/** Reads what has been learned. Failing to costs only time, so nothing here rejects. */
export class Shelf {
  constructor(readonly place: Place) {}

  async packs(archives: string[]): Promise<Record<string, Blob>> {
    const found = await this.#read((store) =>
      store.read(["assets"], (tx) => Promise.all(archives.map((it) => tx.get("assets", packKey(it))))),
    );
    return Object.fromEntries(archives.flatMap((archive, index) => (found?.[index] ? [[archive, found[index]]] : [])));
  }

  async images(): Promise<Outline<LearnedImage>[]> {
    const outlines = (await this.#read((store) => store.list("imageOutlines"))) ?? [];
    return outlines.filter((it): it is Outline<LearnedImage> => !!it.learned && it.build === languages.python.build);
  }

  image(id: string): Promise<SharedImage | undefined> {
    return this.#read((store) => store.get("images", id));
  }

  /** No new context starts from it. Variables that rest on it keep their own chance to wake. */
  async withdraw({ learned: _, ...image }: SharedImage): Promise<void> {
    await this.#read((store) =>
      store.write(["images", "checkpoints", "undoPoints"], async (tx) => {
        if (!(await basesInUse(tx)).has(image.id)) return tx.delete("images", image.id);
        await tx.put("images", image.id, image);
      }),
    );
  }

  notes<Notes>(): Promise<Notes | undefined> {
    return this.#read(async (store) => {
      const data = await store.get("assets", NOTES);
      return data && JSON.parse(await data.text());
    });
  }

  #read<T>(read: (store: Store) => Promise<T>): Promise<T | undefined> {
    return this.place
      .find()
      .then((store) => store && read(store))
      .catch(ignore);
  }
}
