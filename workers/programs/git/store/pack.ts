// Reads single objects out of a pack. The libraries load and hash a whole pack first, which every command would pay.

import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { inflate } from "pako";
import { unavailable } from "../../../system/errors.js";
import type { Stream } from "../../../system/process.js";
import { concatBytes } from "../../../system/text.js";
import { checkHeld } from "../../common/input.js";
import { fatal } from "../errors.js";
import type { Disk } from "./disk.js";

export type ObjectType = "commit" | "tree" | "blob" | "tag";

export interface GitObject {
  type: ObjectType;
  bytes: Uint8Array;
}

export const ID_BYTES = 20;
const TYPES = [undefined, "commit", "tree", "blob", "tag"] as const;
const [DELTA_BY_OFFSET, DELTA_BY_ID] = [6, 7];
export const [INDEX_MAGIC, IDS_START] = [0xff744f63, 8 + 256 * 4];
const PAGE_BYTES = 2 ** 18;
const CACHED_BYTES = 2 ** 25;

/** Reads git's numbers of varying length. */
export class Cursor {
  constructor(
    readonly bytes: Uint8Array,
    public at = 0,
  ) {}

  byte(): number {
    const byte = this.bytes[this.at++];
    if (byte === undefined) throw fatal("a file of the repository is cut short");
    return byte;
  }

  take(length: number): Uint8Array {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Seven bits to a byte, the lowest first. */
  size(): number {
    for (let [value, scale] = [0, 1]; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Seven bits to a byte, the highest first, and each further byte adds one. */
  distance(): number {
    for (let value = 0; ; value = (value + 1) * 128) {
      const byte = this.byte();
      value += byte & 127;
      if (byte < 128) return value;
    }
  }

  /** Has the bytes, from the lowest, whose bits are set in `present`. */
  sparse(present: number): number {
    let value = 0;
    for (let place = 0; present >> place; place++) if ((present >> place) & 1) value += this.byte() * 256 ** place;
    return value;
  }
}

export function applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
  const cursor = new Cursor(delta);
  const [baseSize, size] = [cursor.size(), cursor.size()];
  checkHeld(size, "an object");
  const result = new Uint8Array(size);
  let filled = 0;
  while (cursor.at < delta.length && baseSize === base.length) {
    const code = cursor.byte();
    const start = code > 127 ? cursor.sparse(code & 15) : 0;
    const piece =
      code > 127 ? base.subarray(start, start + (cursor.sparse((code >> 4) & 7) || 2 ** 16)) : cursor.take(code);
    if (filled + piece.length <= size) result.set(piece, filled);
    filled += piece.length;
  }
  if (filled !== size) throw fatal("a delta does not fit its base");
  return result;
}

/** A delta has no type, but a base: where that starts in the pack, or its id. */
export function readEntryHeader(
  cursor: Cursor,
  start: number,
): { type?: ObjectType; size: number; base?: number | string } {
  const first = cursor.byte();
  const [kind, size] = [(first >> 4) & 7, (first & 15) + (first > 127 ? cursor.size() * 16 : 0)];
  checkHeld(size, "an object");
  if (kind === DELTA_BY_OFFSET) return { size, base: start - cursor.distance() };
  return kind === DELTA_BY_ID ? { size, base: bytesToHex(cursor.take(ID_BYTES)) } : { size, type: TYPES[kind] };
}

export class Pack {
  private readonly view: DataView;
  private readonly count: number;
  /** Where each object starts, in rising order, which tells where the one before it ends. */
  private starts?: Uint32Array;
  private readonly pages = new Map<number, Promise<Uint8Array>>();
  private readonly cache = new Map<number, GitObject>();
  private cachedBytes = 0;

  constructor(
    private readonly disk: Disk,
    private readonly path: string,
    private readonly size: number,
    private readonly index: Uint8Array,
  ) {
    this.view = new DataView(index.buffer, index.byteOffset, index.length);
    if (index.length < IDS_START || this.view.getUint32(0) !== INDEX_MAGIC || size >= 2 ** 31)
      throw unavailable(`the format of ${path}`);
    this.count = this.view.getUint32(IDS_START - 4);
  }

  has(id: string): boolean {
    return this.idAt(this.placeOf(id)) === id;
  }

  idsStartingWith(prefix: string): string[] {
    const ids: string[] = [];
    for (let place = this.placeOf(prefix); this.idAt(place).startsWith(prefix); place++) ids.push(this.idAt(place));
    return ids;
  }

  async read(id: string): Promise<GitObject> {
    const deltas: [start: number, delta: Uint8Array][] = [];
    let start = this.startAt(this.placeOf(id));
    let object = this.cache.get(start);
    while (!object) {
      const cursor = new Cursor(await this.entryAt(start));
      const { type, base: named } = readEntryHeader(cursor, start);
      const base =
        typeof named === "string" ? (this.has(named) ? this.startAt(this.placeOf(named)) : undefined) : named;
      const bytes = inflate(cursor.bytes.subarray(cursor.at));
      if (type) object = this.keep(start, { type, bytes });
      else if (base === undefined || deltas.length > this.count) throw fatal(`packed object ${id} is corrupt`);
      else {
        deltas.push([start, bytes]);
        [start, object] = [base, this.cache.get(base)];
      }
    }
    for (const [at, delta] of deltas.reverse())
      object = this.keep(at, { type: object.type, bytes: applyDelta(object.bytes, delta) });
    return object;
  }

  private keep(start: number, object: GitObject): GitObject {
    this.hold(object.bytes.length);
    this.cache.set(start, object);
    return object;
  }

  private hold(bytes: number): void {
    this.cachedBytes += bytes;
    if (this.cachedBytes <= CACHED_BYTES) return;
    this.cache.clear();
    this.pages.clear();
    this.cachedBytes = bytes;
  }

  private idAt(place: number): string {
    const start = IDS_START + place * ID_BYTES;
    return place < this.count ? bytesToHex(this.index.subarray(start, start + ID_BYTES)) : "";
  }

  private startAt(place: number): number {
    return this.view.getUint32(IDS_START + this.count * (ID_BYTES + 4) + place * 4);
  }

  /** The place of the first id that is not below this one. */
  private placeOf(prefix: string): number {
    const wanted = hexToBytes(prefix.padEnd(ID_BYTES * 2, "0"));
    return firstWhere(this.count, (place) => {
      const start = IDS_START + place * ID_BYTES;
      const differs = wanted.findIndex((byte, at) => byte !== this.index[start + at]);
      return differs < 0 || (this.index[start + differs] as number) > (wanted[differs] as number);
    });
  }

  private async entryAt(start: number): Promise<Uint8Array> {
    this.starts ??= Uint32Array.from({ length: this.count }, (_, place) => this.startAt(place)).sort();
    const { starts } = this;
    const end = starts[firstWhere(this.count, (at) => (starts[at] as number) > start)] ?? this.size - ID_BYTES;
    const pieces: Uint8Array[] = [];
    for (let at = start - (start % PAGE_BYTES); at < end; at += PAGE_BYTES) {
      const page = this.pages.get(at) ?? this.readPage(at);
      this.pages.set(at, page);
      pieces.push((await page).subarray(Math.max(0, start - at), end - at));
    }
    return concatBytes(pieces);
  }

  private async readPage(start: number): Promise<Uint8Array> {
    this.hold(PAGE_BYTES);
    const stream: Stream = await this.disk.files.open(this.path, "r");
    await stream.skip(start);
    const pieces: Uint8Array[] = [];
    for (let left = Math.min(PAGE_BYTES, this.size - start); left > 0; ) {
      const bytes = await stream.read();
      if (!bytes) throw fatal(`${this.path} is cut short`);
      pieces.push(bytes.subarray(0, left));
      left -= bytes.length;
    }
    await stream.close();
    return concatBytes(pieces);
  }
}

/** The first number below `end` that passes a test which all later ones pass too, or else `end`. */
function firstWhere(end: number, passes: (at: number) => boolean): number {
  let [low, high] = [0, end];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
