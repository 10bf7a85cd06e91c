// Keeps what is learned within its caps.

import { languages } from "../languages.js";
import { limits } from "../protocol/limits.js";
import { basesInUse } from "../storage/images.js";
import { type LearnedImage, PACKS } from "../storage/records.js";
import { measureRoom } from "../storage/room.js";
import type { Store } from "../storage/store.js";
import type { Place } from "./shelf.js";

/** Users' data comes first, so nothing is learned on a disk that has less than this to spare. */
const SPARE_BYTES = 512 * 2 ** 20;

export async function hasRoom({ lasts }: Place): Promise<boolean> {
  return !lasts || ((await measureRoom(SPARE_BYTES, SPARE_BYTES)).free ?? SPARE_BYTES) >= SPARE_BYTES;
}

/** Older images make way, unless variables rest on them. Tells whether this one could be kept. */
export function keepImage(store: Store, image: LearnedImage, cap = limits.learnedImageBytes): Promise<boolean> {
  return store.write(["images", "checkpoints", "undoPoints"], async (tx) => {
    const inUse = await basesInUse(tx);
    const learned = (await tx.list("imageOutlines")).filter((it) => it.learned).sort((a, b) => b.savedAt - a.savedAt);
    let room = learned.reduce((left, { id, data }) => left - (inUse.has(id) ? data.size : 0), cap - image.data.size);
    if (room < 0) return false;
    for (const { id, build, data } of learned.filter((it) => !inUse.has(it.id))) {
      if (build === languages.python.build && data.size <= room) room -= data.size;
      else await tx.delete("images", id);
    }
    await tx.put("images", image.id, image);
    return true;
  });
}

/** `order` has the keys of the other packs, oldest first, which is how they make way. */
export function keepPack(store: Store, key: string, pack: Blob, order: string[], cap = limits.bytecodeBytes) {
  return store.write(["assets"], async (tx) => {
    let room = cap - pack.size;
    if (room < 0) return;
    const [keys, outlines] = await Promise.all([tx.keys("assetOutlines", PACKS), tx.list("assetOutlines", PACKS)]);
    for (const other of keys.toSorted((a, b) => order.indexOf(b) - order.indexOf(a))) {
      if (other !== key) room -= outlines[keys.indexOf(other)]?.size ?? 0;
      if (room < 0) await tx.delete("assets", other);
    }
    await tx.put("assets", key, pack);
  });
}
