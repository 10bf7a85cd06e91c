// A JavaScript context's files, for the system: the workspace, and /tmp. They have no links.

import { limits } from "../../src/protocol/limits.js";
import { DATA_FOLDER } from "../../src/protocol/mount.js";
import { isWithin, parentOf } from "../../src/protocol/paths.js";
import type { Entry, FileEntry, FileMirror } from "../javascript/files.js";
import type { FileState } from "../system/calls.js";
import { SystemError } from "../system/errors.js";
import type { CopiedFiles } from "../system/file-copies.js";
import { type FileInfo, fileTypes, type OpenFile, type OpenMode } from "../system/files.js";

const WORKSPACE = "/workspace";
const PERMISSIONS = 0o7777;

interface Place {
  volume: FileMirror;
  path: string;
  entry: Entry | undefined;
}

export function hostFiles(workspace: FileMirror, outside: FileMirror): CopiedFiles {
  const roots = new Map([workspace, outside].map((it): [FileMirror, Entry] => [it, folderNamed("")]));
  /** What the stored format lacks. It lasts as long as the worker. */
  const extras = new WeakMap<Entry, { ino: number; permissions: number }>();
  let lastIno = 0;

  function extrasOf(entry: Entry) {
    const found = extras.get(entry) ?? { ino: ++lastIno, permissions: entry.type === "file" ? 0o644 : 0o755 };
    extras.set(entry, found);
    return found;
  }

  function infoOf(entry: Entry): FileInfo {
    const { ino, permissions } = extrasOf(entry);
    const size = entry.type === "file" ? entry.contents.size : 0;
    return { mode: fileTypes[entry.type] | permissions, size, mtime: entry.modifiedAt, ino };
  }

  function placeAt(absolute: string): Place {
    const volume = isWithin(absolute, WORKSPACE) ? workspace : outside;
    const path = absolute.slice(volume === workspace ? WORKSPACE.length + 1 : 1);
    return { volume, path, entry: path === "" ? roots.get(volume) : volume.entries.get(path) };
  }

  /** Every name but the last must be a folder. */
  function realpath(given: string): string {
    let absolute = "";
    for (const name of given.replace(/\/+$/, "").split("/")) {
      const { entry } = placeAt(absolute);
      if (entry?.type !== "folder") throw new SystemError(entry ? "ENOTDIR" : "ENOENT");
      if (name === "..") absolute = parentOf(absolute);
      else if (name !== "" && name !== ".") absolute = `${absolute}/${name}`;
      if (absolute === DATA_FOLDER) absolute = WORKSPACE;
    }
    if (given.endsWith("/") && placeAt(absolute).entry?.type === "file") throw new SystemError("ENOTDIR");
    return absolute || "/";
  }

  function existing(given: string): Place & { entry: Entry } {
    const { entry, ...place } = placeAt(realpath(given));
    if (!entry) throw new SystemError("ENOENT");
    return { ...place, entry };
  }

  function checkWritable<P extends Place>(place: P): P {
    if (place.volume === outside && !place.path.startsWith("tmp/")) throw new SystemError("EACCES");
    if (place.path === "") throw new SystemError("EBUSY");
    if (place.path.length > limits.pathChars) throw new SystemError("ENAMETOOLONG");
    return place;
  }

  function fileAt(given: string, mode: OpenMode): [FileMirror, FileEntry] {
    const place = mode === "r" ? existing(given) : placeAt(realpath(given));
    const { volume, path, entry } = place;
    if (entry && mode === "wx") throw new SystemError("EEXIST");
    if (entry?.type === "folder" || given.endsWith("/")) throw new SystemError("EISDIR");
    if (mode !== "r") checkWritable(place);
    if (entry && mode !== "w") return [volume, entry];
    return [volume, volume.putFile(path, mode === "a" ? undefined : new Uint8Array())];
  }

  function open(given: string, mode: OpenMode): OpenFile {
    const [volume, file] = fileAt(given, mode);
    return {
      read: (position, length) =>
        file.contents
          .bytes(Math.min(position, file.contents.size), Math.min(position + length, file.contents.size))
          .slice(),
      write(bytes, position) {
        checkSize((position ?? file.contents.size) + bytes.length);
        volume.write(file, bytes, position);
      },
      size: () => file.contents.size,
      close() {},
    };
  }

  function rename(from: string, to: string): void {
    const [source, target] = [checkWritable(existing(from)), checkWritable(placeAt(realpath(to)))];
    const { entry } = target;
    if (entry === source.entry) return;
    if (source.volume === target.volume && isWithin(target.path, source.path)) throw new SystemError("EINVAL");
    if (entry && entry.type !== source.entry.type) throw new SystemError(entry.type === "file" ? "ENOTDIR" : "EISDIR");
    if (!target.volume.isEmpty(target.path)) throw new SystemError("ENOTEMPTY");
    source.volume.move(source.path, target.path, target.volume);
  }

  function describe(path: string, right: number): FileState {
    const { entry } = placeAt(path);
    if (!entry) return { path };
    const { mode, mtime, size } = infoOf(entry);
    if (entry.type === "folder") return { path, mode, mtime };
    const from = Math.min(right, size);
    return { path, mode, mtime, from, data: from ? entry.contents.dataFrom(from) : entry.contents.toData() };
  }

  return {
    open,
    stat: (path) => infoOf(existing(path).entry),
    list(given) {
      const { volume, path, entry } = existing(given);
      if (entry.type !== "folder") throw new SystemError("ENOTDIR");
      const entries = volume.children(path).sort((a, b) => (a.path < b.path ? -1 : 1));
      return entries.map((it) => [nameOf(it), infoOf(it)]);
    },
    makeFolder(given) {
      const place = placeAt(realpath(given));
      if (place.entry) throw new SystemError("EEXIST");
      checkWritable(place).volume.makeFolder(place.path);
    },
    remove(given) {
      const { volume, path } = checkWritable(existing(given));
      if (!volume.isEmpty(path)) throw new SystemError("ENOTEMPTY");
      volume.remove(path);
    },
    rename,
    symlink() {
      throw new SystemError("EPERM", "The files of a JavaScript context cannot hold symbolic links");
    },
    readlink(path) {
      existing(path);
      throw new SystemError("EINVAL");
    },
    realpath: (path) => existing(path) && realpath(path),
    chmod(path, mode) {
      extrasOf(existing(path).entry).permissions = mode & PERMISSIONS;
    },
    truncate(path, size) {
      const [volume, file] = existing(path) && fileAt(path, "rw");
      volume.resize(file, checkSize(size));
    },
    touch(path, mtime) {
      const { volume, entry } = existing(path);
      if (entry.path !== "") volume.setTime(entry, mtime);
    },

    copiedFolders: [WORKSPACE, "/tmp"],
    describe,
    namesIn(absolute) {
      const { volume, path } = placeAt(absolute);
      return volume.children(path).map(nameOf);
    },
    watch(onEdit) {
      workspace.watcher = (path, size) => onEdit({ type: "set", path: `${WORKSPACE}/${path}`, attributes: { size } });
      outside.watcher = (path, size) => onEdit({ type: "set", path: `/${path}`, attributes: { size } });
    },
    withoutPermissions: (work) => work(),
  };
}

function folderNamed(path: string): Entry {
  return { type: "folder", path, modifiedAt: Date.now() };
}

function nameOf({ path }: Entry): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function checkSize(size: number): number {
  if (size > limits.fileBytes) throw new SystemError("EFBIG");
  return size;
}
