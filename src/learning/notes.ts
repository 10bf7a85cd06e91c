import { languages } from "../languages.js";
import type { WheelRef } from "../storage/records.js";
import type { Means } from "./means.js";
import { NOTES, type Shelf } from "./shelf.js";

export interface WantedImage {
  /** In the order in which to import them. */
  modules: string[];
  wheels: WheelRef[];
}

/** What is still to be learned. It is stored, since a page often closes before it has been idle for long enough. */
export interface Notes {
  /** `archive` is a wheel's hash, or `STANDARD_ARCHIVE`. */
  sources: { archive: string; offsets: number[] }[];
  images: WantedImage[];
  /** The ids of images that this build could not or need not make. */
  declined: string[];
  /** The keys of the packs, oldest first. */
  packs: string[];
  build: string;
}

/** A guest decides what is noted, so each list keeps only its latest entries. */
const MOST_ENTRIES = 200;
const MOST_IMAGES = 8;

export async function readNotes(shelf: Shelf): Promise<Notes> {
  const { build } = languages.python;
  const stored = await shelf.notes<Notes>();
  return stored?.build === build
    ? stored
    : { sources: [], images: [], declined: [], packs: stored?.packs ?? [], build };
}

export function editNotes(shelf: Shelf, { locks, closing }: Means, edit: (notes: Notes) => void): Promise<void> {
  async function rewrite(): Promise<void> {
    const notes = await readNotes(shelf);
    edit(notes);
    for (const list of [notes.sources, notes.declined, notes.packs]) list.splice(0, list.length - MOST_ENTRIES);
    notes.images.splice(0, notes.images.length - MOST_IMAGES);
    const data = new Blob([JSON.stringify(notes)]);
    await (await shelf.place.create()).write(["assets"], (tx) => tx.put("assets", NOTES, data));
  }
  return locks.holding("learning notes", rewrite, closing);
}
