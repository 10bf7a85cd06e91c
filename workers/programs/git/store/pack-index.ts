// Checks a pack that has been downloaded, and stores it with the index that git would make for it.

import { crc32 } from "@exodus/bytes/crc.js";
import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import * as pako from "pako";
import { concatBytes, decode } from "../../../system/text.js";
import { fatal } from "../errors.js";
import type { Repository } from "../repository.js";
import { idOf } from "./objects.js";
import { applyDelta, Cursor, type GitObject, ID_BYTES, IDS_START, INDEX_MAGIC, readEntryHeader } from "./pack.js";

const HEADER_BYTES = 12;
const damaged = () => fatal("the pack that was sent is damaged or incomplete");

interface Entry {
  start: number;
  end: number;
  id?: string;
}

/** Inflates the entry at a place, to no more than the size that it states. */
function readEntry(pack: Uint8Array, start: number) {
  const cursor = new Cursor(pack, start);
  const header = readEntryHeader(cursor, start);
  const [stream, output] = [new pako.ZStream(), new Uint8Array(header.size + 1)];
  pako.zlibInflateInit(stream);
  Object.assign(stream, { input: pack, next_in: cursor.at, avail_in: pack.length - cursor.at });
  Object.assign(stream, { output, next_out: 0, avail_out: output.length });
  if (pako.zlibInflate(stream, pako.Z_FINISH) !== pako.Z_STREAM_END || stream.next_out !== header.size) throw damaged();
  return { ...header, bytes: output.subarray(0, header.size), end: stream.next_in };
}

/** Finds where each object lies, and then the ids of the deltas, each right after that of its base. */
async function readEntries({ process }: Repository, pack: Uint8Array, count: number): Promise<Required<Entry>[]> {
  const [entries, deltasOf] = [[] as Entry[], new Map<number | string | undefined, Entry[]>()];
  for (let start = HEADER_BYTES; entries.length < count; ) {
    if (process.mustPause()) await process.pause();
    const { type, base, bytes, end } = readEntry(pack, start);
    const entry = { start, end, id: type && idOf({ type, bytes }) };
    if (!type) deltasOf.get(base)?.push(entry) ?? deltasOf.set(base, [entry]);
    entries.push(entry);
    start = end;
  }
  const pending: [Entry, base?: GitObject][] = entries
    .filter((it) => it.id && (deltasOf.has(it.start) || deltasOf.has(it.id)))
    .map((it) => [it]);
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (process.mustPause()) await process.pause();
    const [entry, base] = next;
    const { type, bytes } = readEntry(pack, entry.start);
    const object = base ? { type: base.type, bytes: applyDelta(base.bytes, bytes) } : ({ type, bytes } as GitObject);
    entry.id ??= idOf(object);
    for (const key of [entry.start, entry.id]) {
      for (const delta of deltasOf.get(key) ?? []) pending.push([delta, object]);
      deltasOf.delete(key);
    }
  }
  if (deltasOf.size > 0) throw damaged();
  return entries as Required<Entry>[];
}

function indexOf(pack: Uint8Array, entries: Required<Entry>[]): Uint8Array {
  const sorted = entries.sort((a, b) => (a.id < b.id ? -1 : 1));
  const index = new Uint8Array(IDS_START + sorted.length * (ID_BYTES + 8) + ID_BYTES);
  const [view, sumsStart] = [new DataView(index.buffer), IDS_START + sorted.length * ID_BYTES];
  view.setUint32(0, INDEX_MAGIC);
  view.setUint32(4, 2);
  // For each first byte, how many ids begin with it or with a lower one.
  for (let [byte, count] = [0, 0]; byte < 256; byte++) {
    while (Number(`0x${sorted[count]?.id.slice(0, 2)}`) <= byte) count++;
    view.setUint32(8 + byte * 4, count);
  }
  for (const [place, { id, start, end }] of sorted.entries()) {
    index.set(hexToBytes(id), IDS_START + place * ID_BYTES);
    view.setUint32(sumsStart + place * 4, crc32(pack.subarray(start, end)));
    view.setUint32(sumsStart + (sorted.length + place) * 4, start);
  }
  index.set(pack.subarray(-ID_BYTES), index.length - ID_BYTES);
  return concatBytes([index, sha1(index)]);
}

export async function storePack(repository: Repository, pack: Uint8Array): Promise<void> {
  const name = bytesToHex(pack.subarray(-ID_BYTES));
  const isWhole = pack.length >= HEADER_BYTES + ID_BYTES && name === bytesToHex(sha1(pack.subarray(0, -ID_BYTES)));
  if (!isWhole || decode(pack.subarray(0, 4)) !== "PACK") throw damaged();
  const entries = await readEntries(repository, pack, new DataView(pack.buffer, pack.byteOffset).getUint32(8));
  if (entries.length === 0) return;
  const path = `${repository.folder}/objects/pack/pack-${name}`;
  await repository.disk.write(`${path}.pack`, pack);
  await repository.disk.write(`${path}.idx`, indexOf(pack, entries));
}
