// The index, which holds what the next commit will. Versions 2 to 4 are read, and the oldest that will do is written.

import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { unavailable } from "../../../system/errors.js";
import { concatBytes, decode, encode } from "../../../system/text.js";
import { fatal } from "../errors.js";
import { comparePaths, foldersAbove, isSafePath } from "../paths.js";
import { Cursor, ID_BYTES } from "./pack.js";
import type { Item } from "./trees.js";

/** How a file looked when it was known to match its entry. While it still looks so, it need not be read. */
export interface Stamp {
  mtime: number;
  size: number;
  serial: number;
}

export interface Entry extends Item {
  stamp?: Stamp;
  /** The bits of `flags` below. */
  flags?: number;
}

/** The versions of a path that a merge could not join. */
export type Stages = [base?: Item, ours?: Item, theirs?: Item];

/** An entry's two words of flags as one number, with the second word above the first. */
export const flags = { assumeUnchanged: 0x8000, intentToAdd: 0x2000_0000, skipWorktree: 0x4000_0000 };
export const isIntended = (entry: Entry | undefined): boolean => Boolean((entry?.flags ?? 0) & flags.intentToAdd);

const MAGIC = 0x44495243;
const at = { seconds: 8, nanos: 12, device: 16, serial: 20, mode: 24, size: 36, id: 40, flags: 60, name: 62 };
const [EXTENDED, LONGEST_NAME] = [0x4000, 0xfff];
/** Our stamps have this for their device. Those of another git mean nothing here. */
const OUR_DEVICE = 0x53544142;

const padded = (length: number) => (length + 8) & ~7;

export class Index {
  readonly entries = new Map<string, Entry>();
  readonly conflicts = new Map<string, Stages>();
  /** Every folder that holds a path, or did since it was read. */
  private folders?: Set<string>;

  constructor(bytes?: Uint8Array) {
    try {
      if (bytes) this.read(bytes);
    } catch (error) {
      throw error instanceof RangeError ? fatal("index file corrupt") : error;
    }
  }

  has(path: string): boolean {
    return this.entries.has(path) || this.conflicts.has(path);
  }

  paths(): string[] {
    return [...this.entries.keys(), ...this.conflicts.keys()].sort(comparePaths);
  }

  /** It may also be true of a folder whose last path has just been removed. */
  hasFolder(path: string): boolean {
    if (!this.folders) {
      this.folders = new Set();
      for (const paths of [this.entries.keys(), this.conflicts.keys()]) for (const it of paths) this.noteFolders(it);
    }
    return this.folders.has(path);
  }

  pathsBelow(folder: string): string[] {
    return this.hasFolder(folder) ? this.paths().filter((path) => path.startsWith(`${folder}/`)) : [];
  }

  /** This resolves a conflict, and drops whatever would make one name both a file and a folder. */
  set(path: string, entry: Entry | undefined): void {
    this.conflicts.delete(path);
    if (!entry) return void this.entries.delete(path);
    if (!isSafePath(path)) throw fatal(`invalid path '${path}'`);
    if (!this.entries.has(path))
      for (const it of [...foldersAbove(path), ...this.pathsBelow(path)]) this.set(it, undefined);
    this.entries.set(path, entry);
    this.noteFolders(path);
  }

  setConflict(path: string, stages: Stages): void {
    this.entries.delete(path);
    this.conflicts.set(path, stages);
    this.noteFolders(path);
  }

  /** In the order of the file. Stage 0 is an entry without a conflict. */
  rows(): [path: string, stage: number, entry: Entry][] {
    return this.paths().flatMap((path) =>
      [this.entries.get(path), ...(this.conflicts.get(path) ?? [])].flatMap((entry, stage) =>
        entry ? [[path, stage, entry] as [string, number, Entry]] : [],
      ),
    );
  }

  toBytes(): Uint8Array {
    const rows = this.rows().map(([path, stage, entry]) => ({ name: encode(path), stage, entry }));
    const bytes = new Uint8Array(rows.reduce((size, { name }) => size + padded(at.name + 2 + name.length), 12));
    const view = new DataView(bytes.buffer);
    let [start, version] = [12, 2];
    for (const { name, stage, entry } of rows) {
      const { mode, id, stamp, flags: bits = 0 } = entry;
      const put = (offset: number, value: number) => view.setUint32(start + offset, value);
      put(at.mode, mode);
      if (stamp && stage === 0) {
        put(at.seconds, Math.floor(stamp.mtime / 1e3));
        put(at.nanos, (stamp.mtime % 1e3) * 1e6);
        put(at.device, OUR_DEVICE);
        put(at.serial, stamp.serial);
        put(at.size, stamp.size);
      }
      bytes.set(hexToBytes(id), start + at.id);
      const more = bits >>> 16;
      view.setUint16(start + at.flags, bits | (more && EXTENDED) | (stage << 12) | Math.min(name.length, LONGEST_NAME));
      view.setUint16(start + at.name, more);
      const nameAt = at.name + (more && 2);
      bytes.set(name, start + nameAt);
      start += padded(nameAt + name.length);
      if (more) version = 3;
    }
    for (const [place, value] of [MAGIC, version, rows.length].entries()) view.setUint32(place * 4, value);
    return concatBytes([bytes.subarray(0, start), sha1(bytes.subarray(0, start))]);
  }

  private noteFolders(path: string): void {
    for (let end = path.lastIndexOf("/"); end > 0 && this.folders; end = path.lastIndexOf("/", end - 1)) {
      if (this.folders.has(path.slice(0, end))) return;
      this.folders.add(path.slice(0, end));
    }
  }

  private read(bytes: Uint8Array): void {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const version = view.getUint32(4);
    if (view.getUint32(0) !== MAGIC || version < 2 || version > 4) throw new RangeError();
    let [start, name]: [number, Uint8Array] = [12, new Uint8Array()];
    const get = (offset: number) => view.getUint32(start + offset);
    for (let left = view.getUint32(8); left > 0; left--) {
      const bits = view.getUint16(start + at.flags);
      const more = bits & EXTENDED ? view.getUint16(start + at.name) : 0;
      const cursor = new Cursor(bytes, start + at.name + (bits & EXTENDED && 2));
      // In version 4, a name begins with all but so many bytes of the one before.
      const shared = version === 4 ? name.subarray(0, name.length - cursor.distance()) : undefined;
      const end = bytes.indexOf(0, cursor.at);
      if (end < 0) throw new RangeError();
      name = shared ? concatBytes([shared, bytes.subarray(cursor.at, end)]) : bytes.subarray(cursor.at, end);
      const stamp = { mtime: get(at.seconds) * 1e3 + get(at.nanos) / 1e6, size: get(at.size), serial: get(at.serial) };
      const entry: Entry = {
        mode: get(at.mode),
        id: bytesToHex(bytes.subarray(start + at.id, start + at.flags)),
        stamp: get(at.device) === OUR_DEVICE ? stamp : undefined,
        flags: (bits & flags.assumeUnchanged) | (more << 16),
      };
      const [path, stage] = [decode(name), (bits >> 12) & 3];
      if (stage === 0) this.entries.set(path, entry);
      else this.conflicts.set(path, Object.assign(this.conflicts.get(path) ?? ([] as Stages), { [stage - 1]: entry }));
      start = shared ? end + 1 : start + padded(end - start);
    }
    // An extension whose name starts with a capital is only a cache, and may be dropped.
    for (; start < bytes.length - ID_BYTES; start += 8 + get(4)) {
      const extension = decode(bytes.subarray(start, start + 4));
      if (!/^[A-Z]/.test(extension)) throw unavailable(`a split or sparse index (with the extension '${extension}')`);
    }
    if (start !== bytes.length - ID_BYTES) throw new RangeError();
  }
}
