import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { decode, encode } from "../../../system/text.js";
import { fatal } from "../errors.js";
import { comparePaths, within } from "../paths.js";
import { EMPTY_TREE, type Objects } from "./objects.js";
import { ID_BYTES } from "./pack.js";

export const modes = { tree: 0o40000, file: 0o100644, program: 0o100755, link: 0o120000, submodule: 0o160000 };

/** What a path holds. */
export interface Item {
  mode: number;
  id: string;
}

/** A path that differs between two states. It lacks `old` if it was added, and `new` if it was deleted. */
export interface Change {
  path: string;
  old?: Item;
  new?: Item;
  /** For a rename, the old path and how much of the file is the same, in percent. */
  from?: string;
  similarity?: number;
  isUnmerged?: boolean;
}

/** Which paths are wanted. */
export interface Filter {
  matches(path: string): boolean;
  mayMatchBelow(folder: string): boolean;
}

export const isSame = (a: Item | undefined, b: Item | undefined): boolean => a?.id === b?.id && a?.mode === b?.mode;
export const kindOf = ({ mode }: Item): number => mode & 0o170000;
export const isRegular = (item: Item): boolean => kindOf(item) === kindOf({ mode: modes.file, id: "" });
export const octal = (item: Item | undefined): string => (item?.mode ?? 0).toString(8).padStart(6, "0");

/** A tree's entries in order. The name of a subtree ends in a slash, which is also how git sorts them. */
export async function readTree(objects: Objects, id: string): Promise<Map<string, Item>> {
  const { bytes } = await objects.read(id, "tree");
  const entries = new Map<string, Item>();
  for (let at = 0; at < bytes.length; ) {
    const end = bytes.indexOf(0, at) + 1;
    const [, digits, name] = /^([0-7]+) ([^/]+)\0$/.exec(decode(bytes.subarray(at, end))) ?? [];
    if (!digits || !name) throw fatal(`tree ${id} is corrupt`);
    const stated = Number.parseInt(digits, 8);
    const mode = isRegular({ mode: stated, id }) ? (stated & 0o100 ? modes.program : modes.file) : stated;
    at = end + ID_BYTES;
    entries.set(mode === modes.tree ? `${name}/` : name, { mode, id: bytesToHex(bytes.subarray(end, at)) });
  }
  return entries;
}

export async function itemAt(objects: Objects, tree: string, path: string): Promise<Item | undefined> {
  let item: Item | undefined = { mode: modes.tree, id: tree };
  for (const name of path.split("/").filter(Boolean)) {
    if (item?.mode !== modes.tree) return undefined;
    const entries: Map<string, Item> = await readTree(objects, item.id);
    item = entries.get(name) ?? entries.get(`${name}/`);
  }
  return item;
}

/** The files that differ, in order. Subtrees that are the same are not read. */
export async function compareTrees(
  objects: Objects,
  before: string,
  after: string,
  filter?: Filter,
  folder = "",
): Promise<Change[]> {
  if (before === after) return [];
  const [olds, news] = await Promise.all([readTree(objects, before), readTree(objects, after)]);
  const changes: Change[][] = [];
  for (const name of [...new Set([...olds.keys(), ...news.keys()])].sort(comparePaths)) {
    const [old, now, path] = [olds.get(name), news.get(name), within(folder, name.replace(/\/$/, ""))];
    if (isSame(old, now)) continue;
    if (!name.endsWith("/")) changes.push(filter?.matches(path) === false ? [] : [{ path, old, new: now }]);
    else if (filter?.mayMatchBelow(path) !== false)
      changes.push(await compareTrees(objects, old?.id ?? EMPTY_TREE, now?.id ?? EMPTY_TREE, filter, path));
  }
  return changes.flat();
}

export async function filesOf(objects: Objects, tree: string, filter?: Filter): Promise<Map<string, Item>> {
  const added = await compareTrees(objects, EMPTY_TREE, tree, filter);
  return new Map(added.map((change) => [change.path, change.new as Item]));
}

/** Offers the trees that hold these files, and gives the top one. */
export function offerTree(objects: Objects, files: Iterable<[path: string, item: Item]>): string {
  const sorted = [...files].sort(([a], [b]) => comparePaths(a, b));
  let next = 0;

  function offerFolder(prefix: string): string {
    const [labels, ids]: [string[], string[]] = [[], []];
    for (let file = sorted[next]; file?.[0].startsWith(prefix); file = sorted[next]) {
      const [path, item] = file;
      const slash = path.indexOf("/", prefix.length);
      if (slash < 0) next++;
      const mode = slash < 0 ? item.mode : modes.tree;
      labels.push(`${mode.toString(8)} ${path.slice(prefix.length, slash < 0 ? undefined : slash)}\0`);
      ids.push(slash < 0 ? item.id : offerFolder(path.slice(0, slash + 1)));
    }
    // One call for all the names and one for all the ids cost far less than two for each entry.
    const [text, raw] = [encode(labels.join("")), hexToBytes(ids.join(""))];
    const bytes = new Uint8Array(text.length + raw.length);
    let [filled, copied] = [0, 0];
    for (const byte of text) {
      bytes[filled++] = byte;
      if (byte === 0) for (let left = ID_BYTES; left > 0; left--) bytes[filled++] = raw[copied++] as number;
    }
    return objects.offer("tree", bytes);
  }

  return offerFolder("");
}

/** Writes whatever of a tree has only been offered. What a tree names is written before the tree is. */
export async function storeTree(objects: Objects, id: string): Promise<string> {
  if (await objects.isStored(id)) return id;
  for (const item of (await readTree(objects, id)).values()) {
    if (item.mode === modes.tree) await storeTree(objects, item.id);
    else if (item.mode !== modes.submodule) await objects.store(item.id);
  }
  await objects.store(id);
  return id;
}
