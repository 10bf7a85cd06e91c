import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { deflate, inflate } from "pako";
import { concatBytes, decode, encode } from "../../../system/text.js";
import { fatal } from "../errors.js";
import type { Disk } from "./disk.js";
import { type GitObject, type ObjectType, Pack } from "./pack.js";

export const NO_ID = "0".repeat(40);
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

const headerOf = ({ type, bytes }: GitObject) => encode(`${type} ${bytes.length}\0`);

export const idOf = (object: GitObject): string =>
  bytesToHex(sha1.create().update(headerOf(object)).update(object.bytes).digest());

/** As git guesses it. */
export const isBinary = (bytes: Uint8Array): boolean => bytes.subarray(0, 8000).includes(0);

/**
 * The objects of a repository. One that is only _offered_ can be read like any other, so the index, the work tree and
 * the outcome of a merge can all be compared as trees without writing anything.
 */
export class Objects {
  private readonly offers = new Map<string, () => Promise<GitObject>>();
  /** These are read only if the object is nowhere else, since a checkout may have replaced the file. */
  private readonly inFiles = new Map<string, () => Promise<GitObject>>();
  private readonly looseNames = new Map<string, Promise<Set<string>>>();
  private packs?: Promise<Pack[]>;

  constructor(
    private readonly disk: Disk,
    private readonly folder: string,
  ) {
    this.offer("tree", new Uint8Array());
    this.offer("blob", new Uint8Array());
  }

  /** With `reread`, the bytes are not kept in memory. */
  offer(type: ObjectType, bytes: Uint8Array, reread?: () => Promise<Uint8Array>): string {
    const id = idOf({ type, bytes });
    if (!reread) this.offers.set(id, held({ type, bytes }));
    else this.inFiles.set(id, fetched(id, type, reread));
    return id;
  }

  async write(type: ObjectType, bytes: Uint8Array): Promise<string> {
    const id = idOf({ type, bytes });
    if (!(await this.isStored(id))) await this.writeLoose(id, { type, bytes });
    return id;
  }

  /** Writes an object that may only have been offered. */
  async store(id: string): Promise<void> {
    if (!(await this.isStored(id))) await this.writeLoose(id, await this.read(id));
  }

  async isStored(id: string): Promise<boolean> {
    return (await this.allPacks()).some((pack) => pack.has(id)) || (await this.looseLike(id)).has(id);
  }

  async has(id: string): Promise<boolean> {
    return this.offers.has(id) || this.inFiles.has(id) || this.isStored(id);
  }

  async read(id: string, wanted?: ObjectType): Promise<GitObject> {
    const isOnlyInFile = this.inFiles.has(id) && !(await this.isStored(id));
    const offer = this.offers.get(id) ?? (isOnlyInFile ? this.inFiles.get(id) : undefined);
    const pack = offer ? undefined : (await this.allPacks()).find((it) => it.has(id));
    const object = await (offer?.() ?? pack?.read(id) ?? this.readLoose(id));
    if (wanted && object.type !== wanted) throw fatal(`object ${id} is a ${object.type}, not a ${wanted}`);
    return object;
  }

  async blob(id: string): Promise<Uint8Array> {
    return (await this.read(id, "blob")).bytes;
  }

  /** The prefix has at least two digits. */
  async idsStartingWith(prefix: string): Promise<string[]> {
    const packed = (await this.allPacks()).flatMap((pack) => pack.idsStartingWith(prefix));
    const loose = [...(await this.looseLike(prefix))].filter((id) => id.startsWith(prefix));
    return [...new Set([...packed, ...loose])];
  }

  /** The shortest beginning that no other object's id has. */
  async abbreviate(id: string, least = 7): Promise<string> {
    const others = (await this.idsStartingWith(id.slice(0, least))).filter((other) => other !== id);
    let length = least;
    while (others.some((other) => other.startsWith(id.slice(0, length)))) length++;
    return id.slice(0, length);
  }

  /** Call it after another process has added objects. */
  rescan(): void {
    this.packs = undefined;
    this.looseNames.clear();
  }

  private pathOf(id: string): string {
    return `${this.folder}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  private async readLoose(id: string): Promise<GitObject> {
    const packed = await this.disk.read(this.pathOf(id));
    if (!packed) throw fatal(`bad object ${id}`);
    try {
      const whole = inflate(packed);
      const start = whole.indexOf(0) + 1;
      const [type, size] = decode(whole.subarray(0, start - 1)).split(" ");
      if (Number(size) === whole.length - start) return { type: type as ObjectType, bytes: whole.subarray(start) };
    } catch {
      // Whatever is wrong with it, the message below is the one that helps.
    }
    throw fatal(`loose object ${id} (stored in ${this.pathOf(id)}) is corrupt`);
  }

  private async writeLoose(id: string, object: GitObject): Promise<void> {
    await this.disk.write(this.pathOf(id), deflate(concatBytes([headerOf(object), object.bytes]), { level: 1 }));
    (await this.looseLike(id)).add(id);
  }

  /** The loose objects whose first two digits are these. */
  private looseLike(id: string): Promise<Set<string>> {
    const digits = id.slice(0, 2);
    const ids =
      this.looseNames.get(digits) ??
      this.disk.list(`${this.folder}/${digits}`).then((found) => {
        return new Set(found.map(([name]) => digits + name).filter((it) => it.length === NO_ID.length));
      });
    this.looseNames.set(digits, ids);
    return ids;
  }

  private allPacks(): Promise<Pack[]> {
    this.packs ??= this.disk.list(`${this.folder}/pack`).then(async (found) => {
      const packs: Pack[] = [];
      for (const [name, { size }] of found.filter(([name]) => name.endsWith(".pack"))) {
        const path = `${this.folder}/pack/${name}`;
        const index = await this.disk.read(path.replace(/pack$/, "idx"));
        if (index) packs.push(new Pack(this.disk, path, size, index));
      }
      return packs;
    });
    return this.packs;
  }
}

const held = (object: GitObject) => async () => object;

const fetched = (id: string, type: ObjectType, reread: () => Promise<Uint8Array>) => async () => {
  const object = { type, bytes: await reread() };
  if (idOf(object) !== id) throw fatal("a file changed while git was reading it");
  return object;
};
