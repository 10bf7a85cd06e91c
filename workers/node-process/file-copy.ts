import { joinData } from "../../src/protocol/file-data.js";
import { isWithin } from "../../src/protocol/paths.js";
import type { FileMirror } from "../javascript/files.js";
import { type Volumes, WORKSPACE } from "../javascript/volumes.js";
import type { FileEdit, FileState } from "../system/calls.js";
import { fileTypes, PERMISSION_BITS, TYPE_BITS } from "../system/files.js";
import { NODE_FOLDERS } from "../system/node-children.js";

type Changer = "makeFolder" | "putFile" | "makeLink" | "write" | "resize" | "setTime" | "setMode" | "remove" | "move";
/** Each is given a method's arguments before the method runs. */
type Describers = { [Name in Changer]: (...args: Parameters<FileMirror[Name]>) => FileEdit[] };

/** A process's copy of the context's files. It reports each change that the process makes, as the call that made it. */
export class FileCopy {
  /** Set while the changes are not the process's own, or are the steps of one that is being reported. */
  #isQuiet = false;

  constructor(
    private readonly volumes: Volumes,
    report: (edit: FileEdit) => void,
  ) {
    for (const volume of [volumes.workspace, volumes.outside]) {
      for (const [name, describe] of Object.entries(this.#describersOf(volume))) {
        const change = Reflect.get(volume, name);
        Reflect.set(volume, name, (...args: unknown[]) => {
          const edits: FileEdit[] = this.#isQuiet ? [] : Reflect.apply(describe, undefined, args);
          const result = this.#quietly(() => Reflect.apply(change, volume, args));
          for (const edit of edits) report(edit);
          return result;
        });
      }
    }
  }

  update(states: FileState[]): void {
    this.#quietly(() => {
      for (const state of states) if (NODE_FOLDERS.some((it) => isWithin(state.path, it))) this.#accept(state);
    });
  }

  #accept({ path: absolute, mode, mtime = 0, link, from, data }: FileState): void {
    const { volume, path, entry } = this.volumes.at(absolute);
    if (path === "") return;
    const type = mode === undefined ? undefined : link !== undefined ? "link" : data ? "file" : "folder";
    if (entry && (entry.type !== type || type === "link")) volume.remove(path);
    if (mode === undefined) return;
    const kept = from && entry?.type === "file" ? entry.contents.toData().slice(0, from) : undefined;
    if (link !== undefined) volume.makeLink(path, link);
    else if (data) volume.putFile(path, kept ? joinData(kept, data) : data);
    else if ((mode & TYPE_BITS) === fileTypes.folder) volume.makeFolder(path);
    Object.assign(volume.entries.get(path) ?? {}, { modifiedAt: mtime, permissions: mode & PERMISSION_BITS });
  }

  #quietly<T>(work: () => T): T {
    const before = this.#isQuiet;
    this.#isQuiet = true;
    try {
      return work();
    } finally {
      this.#isQuiet = before;
    }
  }

  #describersOf(volume: FileMirror): Describers {
    const absolute = (path: string, where = volume) => `${where === this.volumes.workspace ? WORKSPACE : ""}/${path}`;
    /** A file that was removed while open has no path any more. */
    const ifLinked = (entry: { path: string }, edit: (path: string) => FileEdit) =>
      volume.entries.get(entry.path) === entry ? [edit(absolute(entry.path))] : [];
    const set = (entry: { path: string }, attributes: object) =>
      ifLinked(entry, (path) => ({ type: "set", path, attributes }));
    const missing = (path: string): string[] =>
      path === "" || volume.entries.has(path) ? [] : [...missing(path.replace(/\/?[^/]*$/, "")), path];
    return {
      makeFolder: (path) =>
        missing(path).map((it) => ({ type: "make", path: absolute(it), mode: fileTypes.folder | 0o755 })),
      putFile(given, data) {
        const path = absolute(given);
        const bytes = data instanceof Blob ? new FileReaderSync().readAsArrayBuffer(data) : (data?.slice(0) ?? []);
        const edits: FileEdit[] = volume.entries.has(given)
          ? []
          : [{ type: "make", path, mode: fileTypes.file | 0o644 }];
        if (data) edits.push({ type: "set", path, attributes: { size: 0 } });
        const written = new Uint8Array(bytes);
        return written.length > 0
          ? [...edits, { type: "write", path, position: 0, append: false, bytes: written }]
          : edits;
      },
      makeLink: (path, target) => [{ type: "link", path: absolute(path), target }],
      write: (file, bytes, position) =>
        ifLinked(file, (path) => ({
          type: "write",
          path,
          position: position ?? file.contents.size,
          append: position === undefined,
          bytes: new Uint8Array(bytes),
        })),
      resize: (file, size) => set(file, { size }),
      setTime: (entry, mtime) => set(entry, { mtime }),
      setMode: (entry, mode) => set(entry, { mode }),
      remove: (path) =>
        volume
          .tree(path)
          .map((it): FileEdit => ({ type: "remove", path: absolute(it.path) }))
          .reverse(),
      move: (from, to, target) => [{ type: "rename", path: absolute(from), to: absolute(to, target) }],
    };
  }
}
