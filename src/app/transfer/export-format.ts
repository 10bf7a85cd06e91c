// How everything that a person has here lies in zips, which also make sense when unpacked by hand:
//
//   sandtab-export.json         the manifest
//   notebooks/<name>.ipynb
//   files/<workspace>/<path>
//   renamed/<number>-<name>     what a zip cannot safely hold under its own path (since version 2)

import { baseName, fileNameOf, freePath } from "../notebook/names.js";
import { type Entry, isSystemLitter, ZIP_LIMITS, zipNameOf } from "./entries.js";

const MANIFEST = "sandtab-export.json";

export interface KeptFile extends Entry {
  workspace: string;
}

export interface KeptNotebook {
  name: string;
  workspace: string;
  /** Its file in the workspace. */
  path?: string;
  /** Its .ipynb text. */
  data: Blob;
}

export interface Contents {
  notebooks: KeptNotebook[];
  files: KeptFile[];
}

/** Each `file` is a path in the zip. */
interface Manifest {
  version: 1 | 2;
  notebooks: { file: string; name: string; workspace: string; path?: string }[];
  renamed?: { file: string; workspace: string; path: string }[];
}

/** The entries of as many zips as the limits make necessary. Each can be imported by itself, in any order. */
export function packExport(contents: Contents, limits = ZIP_LIMITS): Entry[][] {
  const parts: Contents[] = [];
  let room = { entries: 0, bytes: 0 };
  for (const group of inseparableGroups(contents)) {
    const items = [...group.notebooks, ...group.files];
    const bytes = items.reduce((sum, item) => sum + mostBytesOf(item), 0);
    if (items.length > room.entries || bytes > room.bytes) {
      parts.push({ notebooks: [], files: [] });
      // The manifest is an entry too.
      room = { entries: limits.entries - 1, bytes: limits.bytes };
    }
    parts.at(-1)?.notebooks.push(...group.notebooks);
    parts.at(-1)?.files.push(...group.files);
    room = { entries: room.entries - items.length, bytes: room.bytes - bytes };
  }
  return (parts.length > 0 ? parts : [contents]).map(entriesOf);
}

/** The same for a notebook and its file. */
export function keyOf({ workspace, path }: { workspace: string; path?: string }): string {
  return JSON.stringify([workspace, path]);
}

/** A notebook travels with its file. */
function inseparableGroups({ notebooks, files }: Contents): Contents[] {
  const left = new Map(files.map((file) => [keyOf(file), file]));
  const pairs = notebooks.map((notebook) => {
    const file = left.get(keyOf(notebook));
    left.delete(keyOf(notebook));
    return { notebooks: [notebook], files: file ? [file] : [] };
  });
  return [...pairs, ...Array.from(left.values(), (file) => ({ notebooks: [], files: [file] }))];
}

/** Its data, and more than its lines of the manifest can take. */
function mostBytesOf({ data, ...described }: KeptNotebook | KeptFile): number {
  return (data?.size ?? 0) + 200 + 6 * JSON.stringify(described).length;
}

function entriesOf({ notebooks, files }: Contents): Entry[] {
  const manifest: Required<Manifest> = { version: 2, notebooks: [], renamed: [] };
  const entries: Entry[] = [];
  const taken = new Set<string>();
  for (const { data, ...described } of notebooks) {
    const file = freePath(`notebooks/${zipNameOf(fileNameOf(described.name, "ipynb"))}`, taken);
    taken.add(file);
    manifest.notebooks.push({ file, ...described });
    entries.push({ path: file, data });
  }
  for (const { workspace, path, data } of files) {
    let file = `files/${workspace}/${path}`;
    if (file !== zipNameOf(file) || !/^[\w-]+$/.test(workspace)) {
      file = `renamed/${manifest.renamed.length + 1}-${zipNameOf(baseName(path))}`;
      manifest.renamed.push({ file, workspace, path });
    }
    entries.push({ path: file, data });
  }
  return [...entries, { path: MANIFEST, data: new Blob([JSON.stringify(manifest, null, 2)]) }];
}

/** Undefined if the entries are not an export. One that was unpacked and zipped again may lie in a folder. */
export async function unpackExport(entries: Entry[]): Promise<Contents | undefined> {
  const found = entries.find(({ path }) => path.replace(/^[^\\/]+[\\/]/, "") === MANIFEST);
  if (!found) return undefined;
  const root = found.path.slice(0, -MANIFEST.length);
  const inside = entries.filter(({ path }) => path.startsWith(root));
  // A zip with other things beside that folder is an ordinary one, and must be unpacked whole.
  const isBeside = ({ path }: Entry) => !path.startsWith(root) && path !== root.slice(0, -1);
  if (entries.some((entry) => isBeside(entry) && !isSystemLitter(entry.path))) return undefined;

  // Where Windows made the zip, a backslash separates folders. Elsewhere it is part of a name, as in version 1.
  const nameOf = (path: string) => (path.includes("/") ? path : path.replaceAll("\\", "/"));
  const left = new Map(inside.map((entry) => [nameOf(entry.path.slice(root.length)), entry]));
  const damaged = new Error(`This export is damaged, or comes from a newer Sandtab: ${MANIFEST} does not describe it.`);
  const manifest: Partial<Manifest> | null = await new Response(found.data).json().catch(() => null);
  const { version, notebooks, renamed = [] } = manifest ?? {};
  if ((version !== 1 && version !== 2) || !Array.isArray(notebooks) || !Array.isArray(renamed)) throw damaged;

  /** Each is used once, or a small manifest could name one large file a million times. */
  function take(file: string, ...texts: unknown[]): Entry {
    const entry = left.get(file);
    if (!entry || texts.some((text) => typeof text !== "string")) throw damaged;
    left.delete(file);
    return entry;
  }

  const contents: Contents = { notebooks: [], files: [] };
  for (const described of notebooks) {
    const { file, name, workspace, path } = { ...described };
    const { data } = take(file, name, workspace, path ?? "");
    if (!data) throw damaged;
    contents.notebooks.push({ name, workspace, path, data });
  }
  for (const described of renamed) {
    const { file, workspace, path } = { ...described };
    contents.files.push({ workspace, path, data: take(file, workspace, path).data });
  }
  for (const [file, { data }] of left) {
    const [, workspace, path] = file.match(/^files\/([^/]+)\/(.+?)\/?$/s) ?? [];
    if (workspace && path) contents.files.push({ workspace, path, data: file.endsWith("/") ? undefined : data });
  }
  if (contents.files.some(({ path }) => path.split("/").some((segment) => /^\.{0,2}$/.test(segment)))) throw damaged;
  return contents;
}
